#include "model/method_pattern.h"

#include <fnmatch.h>

struct MethodPattern {
    const char *holder, *name; // the holder in internal form
    const char *descriptor;    // how it starts
    const MethodPattern *next;
};

bool method_pattern_add(Arena *arena, const MethodPattern **list, char *text) {
    char *parenthesis = strchrnul(text, '(');
    const char *descriptor = arena_copy_text(arena, text_of(parenthesis));
    *parenthesis = '\0';
    char *colons = strstr(text, "::"), *end = colons ? colons : strrchr(text, '.');
    const char *name = !end ? "*" : end + (colons ? 2 : 1);
    if (end == text || !*name) return false;
    if (end) *end = '\0';
    for (char *dot = text; (dot = strchr(dot, '.'));) *dot = '/';
    MethodPattern *pattern = ARENA_NEW(arena, MethodPattern, 1);
    *pattern = (MethodPattern){text, name, descriptor, *list};
    *list = pattern;
    return true;
}

bool method_pattern_matches(const MethodPattern *list, const Method *method) {
    if (!list) return false;
    SCOPED_ARENA(scratch);
    const char *name = arena_copy_text(&scratch, method_name(method));
    for (const MethodPattern *pattern = list; pattern; pattern = pattern->next)
        if (fnmatch(pattern->holder, method->holder->name.bytes, 0) == 0 &&
            fnmatch(pattern->name, name, 0) == 0 &&
            text_starts_with(method_descriptor(method), text_of(pattern->descriptor)))
            return true;
    return false;
}
