// Where options come from: the environment, the launcher's arguments, and the files that those name.
#include "base/option_parsing.h"

#include <ctype.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// Splits at white space, in place. Quotes keep spaces in a word; in files, # starts a comment.
static bool split_words(Arguments *words, char *text, OptionOrigin origin, const char *source) {
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
        } else if (*text == '#' && origin == ORIGIN_FILE) {
            text += strcspn(text, "\r\n");
        } else {
            VECTOR_PUSH(&option_arena, words, (Argument){text, origin});
            char *end = text, quote = 0;
            for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
                if (quote ? *text == quote : *text == '"' || *text == '\'')
                    quote ^= *text;
                else
                    *end++ = *text;
            }
            if (quote) return option_refuse(stderr, "Unmatched quote in %s", source);
            if (*text) text++;
            *end = '\0';
        }
    }
    return true;
}

bool options_read_text(FILE *file, const char *path, char **text) {
    char *content = NULL;
    ssize_t length = getdelim(&content, &(size_t){0}, '\0', file);
    bool failed = ferror(file), is_text = length <= 0 || content[length - 1] != '\0';
    fclose(file);
    *text = arena_copy_text(&option_arena, (Text){content, (size_t)MAXIMUM(length, 0)});
    free(content);
    if (after_prefix(*text, BYTE_ORDER_MARK)) *text += strlen(BYTE_ORDER_MARK);
    if (failed) return option_refuse(stderr, "Could not read '%s'", path);
    return is_text || option_refuse(stderr, "The file '%s' has a zero byte; save it as UTF-8.", path);
}

static bool read_words(Arguments *words, const char *path, const char *failure) {
    FILE *file = fopen(path, "re");
    if (!file) return option_refuse(stderr, "%s", failure);
    char *text;
    return options_read_text(file, path, &text) && split_words(words, text, ORIGIN_FILE, path);
}

static bool add_variable(Arguments *words, const char *name) {
    const char *value = secure_getenv(name);
    if (!value || !*value) return true;
    fprintf(stderr, "Picked up %s: %s\n", name, value);
    return split_words(words, arena_copy_text(&option_arena, text_of(value)), ORIGIN_ENVIRONMENT, name);
}

static bool add_options_file(Arguments *all, const char *path) {
    uint32_t first = all->count;
    if (!read_words(all, path, arena_format(&option_arena, "Could not open options file '%s'", path)))
        return false;
    for (uint32_t index = first; index < all->count; index++)
        if (after_prefix(all->items[index].text, "-XX:VMOptionsFile="))
            return option_refuse(stderr, "A VM options file may not refer to a VM options file: %s", path);
    return true;
}

// A settings file holds -XX options without their prefix.
static bool add_settings_file(Arguments *all, const char *path) {
    uint32_t first = all->count;
    if (!read_words(all, path, arena_format(&option_arena, "Could not open settings file %s", path)))
        return false;
    for (uint32_t index = first; index < all->count; index++)
        all->items[index].text = arena_format(&option_arena, "-XX:%s", all->items[index].text);
    return true;
}

bool option_gather(Arguments *all, int count, const char *const *given) {
    Arguments words = {0}, spliced = {0};
    if (!add_variable(&words, "JAVA_TOOL_OPTIONS")) return false;
    for (int index = 0; index < count; index++) {
        const char *copy = arena_copy_text(&option_arena, text_of(given[index]));
        VECTOR_PUSH(&option_arena, &words, (Argument){copy, ORIGIN_COMMAND_LINE});
    }
    if (!add_variable(&words, "_JAVA_OPTIONS")) return false;

    for (uint32_t index = 0; index < words.count; index++) {
        const char *path = after_prefix(words.items[index].text, "-XX:VMOptionsFile=");
        if (!path) VECTOR_PUSH(&option_arena, &spliced, words.items[index]);
        if (path && !add_options_file(&spliced, path)) return false;
    }
    for (uint32_t index = 0; index < spliced.count; index++) {
        const char *path = after_prefix(spliced.items[index].text, "-XX:Flags=");
        if (path && !add_settings_file(all, path)) return false;
    }
    for (uint32_t index = 0; index < spliced.count; index++)
        VECTOR_PUSH(&option_arena, all, spliced.items[index]);
    return true;
}
