// What the files that parse options share. Nothing outside base/ includes this.
#pragma once

#include "base/options.h"

#include <stdio.h>

// One word of the command line, of an environment variable or of an options file.
typedef struct {
    const char *text;
    OptionOrigin origin;
} Argument;

typedef VECTOR(Argument) Arguments;

// Holds all that `options` points to.
extern Arena option_arena;

// What follows the prefix, or NULL if the text does not start with it.
static inline const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

// Prints a line where HotSpot prints the same complaint, and returns false.
bool option_refuse(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// option_sources.c: lists the arguments of all sources, weakest first, with options files spliced in.
[[nodiscard]] bool option_gather(Arguments *all, int count, const char *const *given);

// options.c: applies "+Name", "-Name" or "Name=value". `argument` is what the user wrote for it.
[[nodiscard]] bool option_apply_setting(const char *setting, Argument argument);
[[nodiscard]] bool option_parse_size(const char *text, size_t *size);
void option_print_table_help(void);

// log.c: the answer to -Xlog:help.
void log_print_help(void);

// hotspot_options.c: options that are accepted and do nothing.
typedef enum {
    FATE_SILENT,
    FATE_IGNORED,
    FATE_NOT_BUILT,
    FATE_OTHER_COLLECTOR,
    FATE_RESERVED_PROPERTY,
    FATE_UNKNOWN
} OptionFate;

OptionFate hotspot_option_fate(const char *name, bool by_family);
void hotspot_option_note(OptionFate fate, const char *argument);
void hotspot_options_print_notice(void);
void hotspot_options_print_help(void);

// spelling.c: finds the known name that is nearest to a mistyped one. Start with only `typed` set.
typedef struct {
    Text typed;
    Text nearest; // absent while nothing is near enough
    size_t distance;
} Spelling;

void spelling_consider(Spelling *spelling, Text candidate);
void hotspot_options_consider(Spelling *spelling);
