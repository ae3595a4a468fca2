// The carafe command. It is a program of its own, and no part of the VM.
#include "tools/cache_command.h"

#include <stdio.h>

static const char usage[] =
    "Usage: carafe cache COMMAND [--dir FOLDER]\n"
    "\n"
    "  list             the programs in the warm cache, the most recently used first\n"
    "  why [PROGRAM]    what stayed cold in the last run, and why\n"
    "  build            wait until all that the last runs have learned is stored\n"
    "  clear [PROGRAM]  remove everything, or one program\n"
    "\n"
    "PROGRAM is any part of a name that 'list' shows. FOLDER is what -XX:WarmCacheDir was given.\n";

static const struct {
    const char *name;
    int (*run)(const CacheRequest *request);
    bool takes_program;
} commands[] = {{"list", cache_list, false},
                {"why", cache_why, true},
                {"build", cache_build, false},
                {"clear", cache_clear, true}};

static int refuse(const char *problem, const char *word) {
    fprintf(stderr, "carafe: %s%s\n\n%s", problem, word, usage);
    return 2;
}

int main(int count, char **words) {
    for (int i = 1; i < count; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) return fputs(usage, stdout) < 0;
    if (count > 1 && strcmp(words[1], "cache") != 0) return refuse("unknown command: ", words[1]);
    if (count < 3) return refuse("a command is missing", "");
    size_t chosen = 0;
    while (strcmp(commands[chosen].name, words[2]) != 0)
        if (++chosen == COUNT_OF(commands)) return refuse("unknown command: ", words[2]);
    SCOPED_ARENA(arena);
    CacheRequest request = {.arena = &arena};
    const char *path = NULL;
    for (int i = 3; i < count; i++) {
        if (strcmp(words[i], "--dir") == 0) {
            if (++i == count) return refuse("a folder must follow ", "--dir");
            path = words[i];
        } else if (commands[chosen].takes_program && !request.program && words[i][0] != '-') {
            request.program = words[i];
        } else {
            return refuse("unexpected argument: ", words[i]);
        }
    }
    request.folder = folder_open(&arena, path, "/proc/self/exe");
    if (request.folder.descriptor < 0 && !request.folder.is_missing) {
        fprintf(stderr, "carafe: %s is not used: %s\n",
                request.folder.path ? request.folder.path : "the cache", request.folder.trouble);
        return 1;
    }
    return commands[chosen].run(&request);
}
