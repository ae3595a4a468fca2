#include "tools/launch.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const CommandOption *find_option(const CommandOption *table, const char *word) {
    for (; word && table->name; table++)
        if (strcmp(table->name, word) == 0) return table;
    return NULL;
}

int launch_java(Arena *arena, Words vm_options, const CommandOption *table, char **words) {
    const char *java = arena_format(arena, "%s/bin/java", own_home(arena));
    Words command = {0};
    VECTOR_PUSH(arena, &command, java);
    for (uint32_t i = 0; i < vm_options.count; i++) VECTOR_PUSH(arena, &command, vm_options.items[i]);
    for (const CommandOption *option; (option = find_option(table, *words)); words++) {
        if (option->takes_value && (!*++words || !**words))
            return refuse("a value must follow ", option->name);
        VECTOR_PUSH(arena, &command,
                    arena_format(arena, "%s%s", option->vm_option, option->takes_value ? *words : ""));
    }
    if (!*words) return refuse("java's arguments are missing", "");
    do VECTOR_PUSH(arena, &command, *words);
    while (*words++);
    execv(java, (char **)command.items);
    fprintf(stderr, "carafe: cannot run %s: %s\n", java, strerror(errno));
    return 1;
}
