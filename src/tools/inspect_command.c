// carafe inspect, trace, profile and layout. They become this home's java, so streams, signals and the exit
// status are the program's, and the VM does the work: see docs/recording.md.
#include "tools/command.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

typedef enum { INSPECT = 1, TRACE = 2, PROFILE = 4, LAYOUT = 8 } Launch;

// Each stands for one of the VM's options, to which its value is appended. Those without a name are always
// given, and first, so that the user's prevail.
// clang-format off
static const struct {
    int launches;
    const char *name, *vm_option;
} options[] = {
    {INSPECT | PROFILE, NULL,             "-XX:Inspect=run.html"},
    {TRACE,             NULL,             "-XX:+TraceBytecodes"},
    {PROFILE,           NULL,             "-XX:InspectSteps=0"},
    {PROFILE,           NULL,             "-XX:Profile=run.collapsed"},
    {INSPECT | PROFILE, "-o",             "-XX:Inspect="},
    {INSPECT,           "--no-steps",     "-XX:InspectSteps=0"},
    {INSPECT,           "--slow-marking", "-XX:InspectMarkingDelay=50"},
    {INSPECT | TRACE,   "--step",         "-XX:InspectMethods="},
    {INSPECT | TRACE,   "--steps",        "-XX:InspectSteps="},
    {INSPECT | TRACE,   "--source-path",  "-XX:InspectSourcePath="},
    {PROFILE,           "--stacks",       "-XX:Profile="},
    {PROFILE,           "--interval",     "-XX:ProfileInterval="},
};
// clang-format on

static const char *vm_option_for(Launch launch, const char *word) {
    for (size_t i = 0; word && i < COUNT_OF(options); i++)
        if (options[i].launches & launch && options[i].name && strcmp(options[i].name, word) == 0)
            return options[i].vm_option;
    return NULL;
}

// Translates the options at the start of `words`, and passes the rest on. Returns only if it fails.
static int become_java(Arena *arena, Launch launch, char **words) {
    const char *java = arena_format(arena, "%s/bin/java", own_home(arena));
    VECTOR(const char *) command = {0};
    VECTOR_PUSH(arena, &command, java);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].launches & launch && !options[i].name)
            VECTOR_PUSH(arena, &command, options[i].vm_option);
    for (const char *option; (option = vm_option_for(launch, *words)); words++) {
        bool takes_value = option[strlen(option) - 1] == '=';
        if (takes_value && (!words[1] || !*words[1])) return refuse("a value must follow ", *words);
        VECTOR_PUSH(arena, &command, takes_value ? arena_format(arena, "%s%s", option, *++words) : option);
    }
    if (!*words) return refuse("java's arguments are missing", "");
    do VECTOR_PUSH(arena, &command, *words);
    while (*words++);
    execv(java, (char **)command.items);
    fprintf(stderr, "carafe: cannot run %s: %s\n", java, strerror(errno));
    return 1;
}

int inspect_run(Arena *arena, char **words) { return become_java(arena, INSPECT, words); }
int inspect_trace(Arena *arena, char **words) { return become_java(arena, TRACE, words); }
int inspect_profile(Arena *arena, char **words) { return become_java(arena, PROFILE, words); }

// The launcher would take the class for one to run, so it becomes an option.
int inspect_layout(Arena *arena, char **words) {
    char **last = words;
    while (*last && last[1]) last++;
    if (!*last || !**last || **last == '-') return refuse("a class is missing", "");
    *last = arena_format(arena, "-XX:PrintLayout=%s", *last);
    return become_java(arena, LAYOUT, words);
}
