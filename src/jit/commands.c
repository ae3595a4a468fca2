#include "jit/commands.h"

#include "base/options.h"
#include "model/method_pattern.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static Arena arena;
static const MethodPattern *patterns[COMMAND_COUNT];

#define SEPARATORS ", \t\r\n"

static bool parse_command(Text line) {
    static const char *const words[] = {
#define AS_WORD(name, word) word,
        COMMANDS(AS_WORD)
#undef AS_WORD
    };
    char *rest = arena_copy_text(&arena, line);
    const char *word = strtok_r(rest, SEPARATORS, &rest);
    if (!word || *word == '#' || strcasecmp(word, "quiet") == 0) return true;
    char *pattern = strtok_r(NULL, SEPARATORS, &rest);
    const char *value = strtok_r(NULL, SEPARATORS, &rest);
    // Older files have a space between the class and the method.
    if (pattern && value && !strpbrk(pattern, ".:"))
        pattern = arena_format(&arena, "%s.%s", pattern, value);
    else if (value && strcmp(value, "false") == 0)
        return true;
    Command command = 0;
    while (command < COMMAND_COUNT && strcasecmp(word, words[command]) != 0) command++;
    if (pattern && command == COMMAND_COUNT) {
        fprintf(stderr, "Carafe: ignoring the compile command '%s'\n", word);
        return true;
    }
    if (pattern && method_pattern_add(&arena, &patterns[command], pattern)) return true;
    fprintf(stderr,
            "Improperly specified compile command '%.*s': expected a command and a method, as in "
            "exclude,java.lang.String::indexOf\n",
            (int)strcspn(line.bytes, "\r\n"), line.bytes);
    return false;
}

static bool parse_lines(const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        if (!parse_command((Text){text, length})) return false;
        text += length + (text[length] != '\0');
    }
    return true;
}

static bool parse_file(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) {
        // Launch scripts name files that their installation may not have.
        fprintf(stderr, "Carafe: ignoring the compile command file '%s': %s\n", path, strerror(errno));
        return true;
    }
    char *text;
    return options_read_text(file, path, &text) && parse_lines(text);
}

bool commands_initialize(void) {
    if (options.compile_only) {
        char *rest = arena_copy_text(&arena, text_of(options.compile_only));
        for (const char *each; (each = strtok_r(rest, SEPARATORS, &rest));)
            if (!parse_lines(arena_format(&arena, "compileonly,%s", each))) return false;
    }
    return (!options.compile_commands || parse_lines(options.compile_commands)) &&
           (!options.compile_command_file || parse_file(options.compile_command_file));
}

bool command_was_given(Command command) { return patterns[command] != NULL; }

bool command_applies(Command command, const Method *method) {
    return method_pattern_matches(patterns[command], method);
}

bool commands_allow_compiling(const Method *method) {
    return !command_applies(COMMAND_EXCLUDE, method) &&
           (!patterns[COMMAND_COMPILE_ONLY] || command_applies(COMMAND_COMPILE_ONLY, method));
}
