// Patterns by which users name methods: java.lang.String::indexOf or java/lang/String.indexOf, with * for any
// text, and each with or without the start of a descriptor.
#pragma once

#include "model/method.h"

typedef struct MethodPattern MethodPattern;

// Adds one to a list, which starts as NULL. It changes the text and keeps it. False if that is no pattern.
[[nodiscard]] bool method_pattern_add(Arena *arena, const MethodPattern **list, char *text);
bool method_pattern_matches(const MethodPattern *list, const Method *method); // any of them
