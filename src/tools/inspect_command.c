// carafe inspect, trace, profile and layout. The VM does the work: see docs/recording.md.
#include "tools/launch.h"

// Tracing takes all but the first three.
static const CommandOption options[] = {
    {"-o", "-XX:Inspect=", true},
    {"--no-steps", "-XX:InspectSteps=0", false},
    {"--slow-marking", "-XX:InspectMarkingDelay=50", false},
    {"--step", "-XX:InspectMethods=", true},
    {"--steps", "-XX:InspectSteps=", true},
    {"--source-path", "-XX:InspectSourcePath=", true},
    {0},
};

static Words one_word(Arena *arena, const char *word) {
    Words words = {0};
    VECTOR_PUSH(arena, &words, word);
    return words;
}

int inspect_run(Arena *arena, char **words) {
    return launch_java(arena, one_word(arena, "-XX:Inspect=run.html"), options, words);
}

int inspect_trace(Arena *arena, char **words) {
    return launch_java(arena, one_word(arena, "-XX:+TraceBytecodes"), options + 3, words);
}

int inspect_profile(Arena *arena, char **words) {
    static const CommandOption sampling[] = {{"-o", "-XX:Inspect=", true},
                                             {"--stacks", "-XX:Profile=", true},
                                             {"--interval", "-XX:ProfileInterval=", true},
                                             {0}};
    Words vm_options = one_word(arena, "-XX:Inspect=run.html");
    VECTOR_PUSH(arena, &vm_options, "-XX:InspectSteps=0");
    VECTOR_PUSH(arena, &vm_options, "-XX:Profile=run.collapsed");
    return launch_java(arena, vm_options, sampling, words);
}

// The launcher would take the class for one to run, so it becomes an option.
int inspect_layout(Arena *arena, char **words) {
    char **last = words;
    while (*last && last[1]) last++;
    if (!*last || !**last || **last == '-') return refuse("a class is missing", "");
    *last = arena_format(arena, "-XX:PrintLayout=%s", *last);
    return launch_java(arena, (Words){0}, &(CommandOption){0}, words);
}
