// The carafe command. It is a program of its own, and no part of the VM.
#include "base/version.h"
#include "tools/command.h"

#include <stdio.h>

// The manual page and the shell's completion are made from what --help prints.
// clang-format off
static const struct {
    const char *name, *arguments, *purpose;
    int (*run)(Arena *arena, char **words);
} commands[] = {
    {"inspect",     "ARGUMENTS", "run java with these, and write a page that shows the run",      inspect_run},
    {"trace",       "ARGUMENTS", "run java with these, and print each step of the program",       inspect_trace},
    {"profile",     "ARGUMENTS", "run java with these, and write a flame graph of its time",      inspect_profile},
    {"layout",      "CLASS",     "print where an instance has its fields; -cp may come first",    inspect_layout},
    {"home",        "",          "print the folder to use as JAVA_HOME",                          home_print},
    {"renew",       "[JDK]",     "fit this home to its JDK after an update, or to another JDK 25", home_renew},
    {"cache list",  "",          "list the warm cache's programs, the most recently used first",  cache_list},
    {"cache why",   "[PROGRAM]", "say what stayed cold in the last run, and why",                 cache_why},
    {"cache build", "",          "finish storing all that the last runs have learned",            cache_build},
    {"cache clear", "[PROGRAM]", "remove everything from the warm cache, or one program",         cache_clear},
};
// clang-format on

static const char options_text[] =
    "Options:\n"
    "  -o FILE                 for inspect and profile: the page (run.html), which only you can read\n"
    "  --no-steps              for inspect: step nothing, so that the program keeps its speed\n"
    "  --slow-marking          for inspect: let a concurrent marker wait for the program's stores\n"
    "  --step PATTERN          for inspect and trace: step these methods, not the program's own classes\n"
    "  --steps COUNT           for inspect and trace: stop stepping after so many instructions (100000)\n"
    "  --source-path FOLDERS   for inspect and trace: where the source files are, separated by colons\n"
    "  --stacks FILE           for profile: the samples as collapsed stacks (run.collapsed)\n"
    "  --interval MS           for profile: a thread's processor time between its samples (4)\n"
    "  --dir FOLDER            for the cache: what -XX:WarmCacheDir was given\n"
    "  -h, --help              print this text\n"
    "  --version               print the version\n"
    "\n"
    "These options come before java's ARGUMENTS.\n"
    "PATTERN is p.Class or p.Class::method, with * for any text; --step may be repeated.\n"
    "PROGRAM is any part of a name that 'cache list' shows.\n";

static void print_usage(FILE *out) {
    enum { COLUMN = 22 };
    fputs("Usage: carafe COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %s %-*s  %s\n", commands[i].name, COLUMN - 1 - (int)strlen(commands[i].name),
                commands[i].arguments, commands[i].purpose);
    fprintf(out, "\n%s", options_text);
}

int refuse(const char *problem, const char *word) {
    fprintf(stderr, "carafe: %s%s\n\n", problem, word);
    print_usage(stderr);
    return 2;
}

static bool asks_for_help(const char *word) {
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

int main(int count, char **words) {
    if (count < 2) return refuse("a command is missing", "");
    if (strcmp(words[1], "--version") == 0) return puts("Carafe " CARAFE_VERSION) < 0;
    SCOPED_ARENA(arena);
    int length = count > 2 && strcmp(words[1], "cache") == 0 ? 2 : 1;
    const char *name = length == 2 ? arena_format(&arena, "%s %s", words[1], words[2]) : words[1];
    // Further on, it may be meant for a Java program.
    if (asks_for_help(words[length]) || asks_for_help(words[length + 1])) {
        print_usage(stdout);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0) return commands[i].run(&arena, words + 1 + length);
    return refuse("unknown command: ", name);
}
