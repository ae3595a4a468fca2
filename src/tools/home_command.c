// carafe home and carafe renew.
#include "tools/command.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *own_home(Arena *arena) {
    char *path = arena_allocate_raw(arena, PATH_MAX);
    if (!realpath("/proc/self/exe", path)) fatal("cannot find this program: %s", strerror(errno));
    return dirname(dirname(path));
}

int home_print(Arena *arena, char **words) {
    return *words ? refuse("unexpected argument: ", *words) : puts(own_home(arena)) < 0;
}

int home_renew(Arena *arena, char **words) {
    if (words[0] && words[1]) return refuse("unexpected argument: ", words[1]);
    const char *home = own_home(arena), *script = arena_format(arena, "%s/lib/carafe/renew-home", home);
    execl(script, script, home, words[0], NULL);
    fprintf(stderr, "carafe: cannot run %s: %s\n", script, strerror(errno));
    return 1;
}
