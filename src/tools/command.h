// What the parts of the carafe command share. A command gets the words after its name, which end with NULL,
// and returns the exit status.
#pragma once

#include "base/arena.h"

// Prints the problem, the word and the usage. Returns the status for that.
int refuse(const char *problem, const char *word);
// The JDK home that this program is part of.
const char *own_home(Arena *arena);

// ---- cache_command.c

int cache_list(Arena *arena, char **words);
int cache_why(Arena *arena, char **words);
int cache_build(Arena *arena, char **words);
int cache_clear(Arena *arena, char **words);

// ---- inspect_command.c

int inspect_run(Arena *arena, char **words);
int inspect_trace(Arena *arena, char **words);
int inspect_profile(Arena *arena, char **words);
int inspect_layout(Arena *arena, char **words);

// ---- home_command.c

int home_print(Arena *arena, char **words);
int home_renew(Arena *arena, char **words);
