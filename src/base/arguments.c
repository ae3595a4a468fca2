// The options that are not spelled -XX, and the order in which the command line takes effect.
#include "base/log.h"
#include "base/option_parsing.h"
#include "base/stress.h"
#include "base/table.h"
#include "base/version.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#define SMALLEST_STACK_KIB 136

typedef struct Form Form;

// An argument that matched a form. `value` is what follows the form's fixed part.
typedef struct {
    const Form *form;
    const char *value;
    Argument argument;
} Match;

struct Form {
    const char *spellings; // separated by spaces; "<" starts a value and "[" an optional one
    bool (*apply)(Match match);
    const char *detail;      // for `apply`
    const char *explanation; // NULL leaves it out of the help
};

// Each item is a position in options.properties, plus one.
static Table property_positions;

static bool position_has_key(const void *position, const void *key) {
    return strcmp(options.properties.items[(uintptr_t)position - 1].key, key) == 0;
}

static Property *find_property(const char *key) {
    void *position = table_find(&property_positions, text_hash(text_of(key)), position_has_key, key);
    return position ? &options.properties.items[(uintptr_t)position - 1] : NULL;
}

const char *options_property(const char *key) {
    const Property *property = find_property(key);
    return property ? property->value : NULL;
}

static bool set_property(const char *key, const char *value) {
    Property *property = find_property(key);
    if (property) {
        property->value = value;
    } else {
        VECTOR_PUSH(&option_arena, &options.properties, (Property){key, value});
        table_insert(&property_positions, text_hash(text_of(key)),
                     (void *)(uintptr_t)options.properties.count);
    }
    return true;
}

void options_set_property(const char *key, const char *value) {
    set_property(arena_copy_text(&option_arena, text_of(key)),
                 arena_copy_text(&option_arena, text_of(value)));
}

static bool is_reserved_property(const char *key);
static bool apply_argument(Argument argument);

static bool define_property(Match match) {
    const char *equals = strchrnul(match.value, '='), *value = *equals ? equals + 1 : "";
    const char *key = arena_copy_text(&option_arena, (Text){match.value, (size_t)(equals - match.value)});
    bool is_empty = !*value || strcmp(value, "\"\"") == 0;
    if (!is_empty && (strcmp(key, "java.ext.dirs") == 0 || strcmp(key, "java.endorsed.dirs") == 0))
        return option_refuse(vm_output(), "%s is not supported.  Use -classpath instead.",
                             match.argument.text);
    if (after_prefix(key, "com.sun.management") && !options.starts_management_agent) {
        options.starts_management_agent = true;
        apply_argument((Argument){.text = "--add-modules=jdk.management.agent"});
    }
    if (!is_reserved_property(key)) return set_property(key, value);
    hotspot_option_note(FATE_RESERVED_PROPERTY, match.argument.text);
    return true;
}

static bool set_detail_property(Match match) { return set_property(match.form->detail, match.value); }

static bool add_numbered_property(Match match);

static bool patch_module(Match match) {
    static bool
        has_patched_base; // the library checks the other modules, but this one is patched before it runs
    if (after_prefix(match.value, "java.base=")) {
        if (has_patched_base)
            return option_refuse(vm_output(), "Cannot specify java.base more than once to --patch-module");
        has_patched_base = true;
    }
    return strchr(match.value, '=')
               ? add_numbered_property(match)
               : option_refuse(vm_output(), "Missing '=' in --patch-module specification");
}

static bool set_unsafe_access(Match match) {
    static const char *const modes[] = {"allow", "warn", "debug", "deny"};
    for (size_t index = 0; index < COUNT_OF(modes); index++)
        if (strcmp(match.value, modes[index]) == 0) return set_detail_property(match);
    return option_refuse(stderr, "Value specified to --sun-misc-unsafe-memory-access not recognized: '%s'",
                         match.value);
}

static bool apply_setting(Match match) { return option_apply_setting(match.value, match.argument); }

// The detail lists the -XX settings that the form stands for; one that ends in "=" takes its value.
static bool apply_alias(Match match) {
    char *settings = arena_copy_text(&option_arena, text_of(match.form->detail));
    for (const char *setting; (setting = strsep(&settings, " "));) {
        if (strchr(setting, '=')) setting = arena_format(&option_arena, "%s%s", setting, match.value);
        if (!option_apply_setting(setting, match.argument)) return false;
    }
    return true;
}

static bool set_size(Match match, const char *what) {
    size_t size;
    return option_parse_size(match.value, &size)
               ? apply_alias(match)
               : option_refuse(stderr, "Invalid %s size: %s", what, match.argument.text);
}

static bool set_initial_heap(Match match) { return set_size(match, "initial heap"); }
static bool set_maximum_heap(Match match) { return set_size(match, "maximum heap"); }
static bool set_young_generation(Match match) { return set_size(match, "initial young generation"); }

static bool set_stack(Match match) {
    size_t size = 0;
    if (!option_parse_size(match.value, &size) || size > GIB)
        return option_refuse(stderr, "Invalid thread stack size: %s%s", match.argument.text,
                             size > GIB ? "\nThe specified size exceeds the maximum representable size."
                                        : "");
    match.value = arena_format(&option_arena, "%zu", align_up(size, KIB) / KIB);
    return size == 0 || apply_alias(match);
}

static bool set_assertions(Match match) {
    bool enabled = match.argument.text[1] == 'e';
    if (!*match.value) {
        options.user_assertions = enabled;
        return true;
    }
    Text name = text_of(match.value + 1);
    bool is_package = name.length >= 3 && strcmp(name.bytes + name.length - 3, "...") == 0;
    if (is_package) name.length -= 3;
    VECTOR_PUSH(&option_arena, &options.assertion_rules,
                (AssertionRule){arena_copy_text(&option_arena, name), is_package, enabled});
    return true;
}

static bool set_system_assertions(Match match) {
    options.system_assertions = match.argument.text[1] == 'e';
    return true;
}

static bool configure_log(const char *request, Argument argument) {
    LogRequestOutcome outcome = log_configure(request);
    if (outcome == LOG_REQUEST_EMPTY) hotspot_option_note(FATE_IGNORED, argument.text);
    return outcome != LOG_REQUEST_INVALID ||
           option_refuse(stderr, "Invalid -Xlog option '%s'.", argument.text);
}

static bool request_log(Match match) {
    return configure_log(match.value + (*match.value == ':'), match.argument);
}

static bool explain_log(UNUSED Match match) {
    log_print_help();
    exit(0);
}

static bool print_version(UNUSED Match match) {
    puts("Carafe " CARAFE_VERSION " for linux-amd64, built by the C compiler " __VERSION__);
    exit(0);
}

static bool set_gc_log_path(Match match) {
    options.gc_log_path = match.value;
    return true;
}

static bool set_verbose(Match match) {
    if (!*match.value || strcmp(match.value, ":class") == 0) {
        options.verbose_class = true;
        return configure_log("class+load,class+unload", match.argument);
    }
    if (strcmp(match.value, ":jni") == 0) return configure_log("jni+resolve=debug", match.argument);
    if (strcmp(match.value, ":gc") == 0) return options.verbose_gc = true;
    hotspot_option_note(FATE_IGNORED, match.argument.text);
    return true;
}

static bool set_finalization(Match match) {
    options.finalization = strcmp(match.value, "enabled") == 0;
    return options.finalization || strcmp(match.value, "disabled") == 0 ||
           option_refuse(stderr, "Invalid finalization value '%s', must be 'disabled' or 'enabled'.",
                         match.value);
}

static bool set_sharing(Match match) {
    static const char *const modes[] = {
        [SHARING_AUTO] = "auto", [SHARING_ON] = "on", [SHARING_OFF] = "off", [SHARING_DUMP] = "dump"};
    for (options.sharing = 0; options.sharing < COUNT_OF(modes); options.sharing++)
        if (strcmp(match.value, modes[options.sharing]) == 0) return true;
    options.sharing = SHARING_AUTO;
    return options.ignore_unrecognized ||
           option_refuse(stderr, "Unrecognized option: %s\nThe modes are auto, on, off and dump.",
                         match.argument.text);
}

static bool enable_preview(UNUSED Match match) { return options.enable_preview = true; }

void options_append_boot_class_path(const char *path) {
    const char *earlier = options.boot_class_path;
    options.boot_class_path =
        arena_format(&option_arena, "%s%s%s", earlier ? earlier : "", earlier ? ":" : "", path);
}

static bool append_boot_class_path(Match match) {
    options_append_boot_class_path(match.value);
    return true;
}

// The detail is what ends the library's name.
static bool add_native_agent(Match match) {
    const char *end = strchrnul(match.value, *match.form->detail);
    AgentOption agent = {.library =
                             arena_copy_text(&option_arena, (Text){match.value, (size_t)(end - match.value)}),
                         .options = *end ? end + 1 : NULL,
                         .is_path = after_prefix(match.argument.text, "-agentpath") != NULL,
                         .is_xrun = *match.form->detail == ':'};
    VECTOR_PUSH(&option_arena, &options.agents, agent);
    return true;
}

static bool add_java_agent(Match match) {
    VECTOR_PUSH(&option_arena, &options.agents,
                (AgentOption){.library = "instrument", .options = match.value});
    return apply_argument((Argument){.text = "--add-modules=java.instrument"});
}

static bool accept(UNUSED Match match) { return true; }

static bool ignore(Match match) {
    hotspot_option_note(FATE_IGNORED, match.argument.text);
    return true;
}

static bool refuse_as_removed(Match match) {
    return option_refuse(vm_output(), "%s is no longer a supported option.", match.form->detail);
}

// The first form that matches wins.
// clang-format off
static const Form forms[] = {
    {"-D<name>=<value>",                        define_property,        NULL,                                   "Set a system property"},
    {"-Xms<size>",                              set_initial_heap,       "InitialHeapSize=",                     "The heap's first size"},
    {"-Xmx<size>",                              set_maximum_heap,       "MaxHeapSize=",                         "The heap's limit"},
    {"-Xmn<size>",                              set_young_generation,   "NewSize= MaxNewSize=",                 "The young generation's size"},
    {"-Xss<size>",                              set_stack,              "ThreadStackSize=",                     "A thread's stack"},
    {"-Xint",                                   apply_alias,            "-UseCompiler +UseInterpreter",         "Only interpret"},
    {"-Xcomp",                                  apply_alias,            "+UseCompiler -UseInterpreter -BackgroundCompilation", "Compile each method at its first call"},
    {"-Xmixed",                                 apply_alias,            "+UseCompiler +UseInterpreter",         "Interpret, and compile what is hot (the default)"},
    {"-Xbatch",                                 apply_alias,            "-BackgroundCompilation",               "Wait for each compilation"},
    {"-ea[:<name>] -enableassertions[:<name>]", set_assertions,         NULL,                                   "Enable assertions: in all but system classes, in one class, or in `package...`"},
    {"-da[:<name>] -disableassertions[:<name>]", set_assertions,        NULL,                                   "Disable them likewise"},
    {"-esa -enablesystemassertions",            set_system_assertions,  NULL,                                   "Enable assertions in system classes"},
    {"-dsa -disablesystemassertions",           set_system_assertions,  NULL,                                   "Disable them"},
    {"-verbose[:<topic>]",                      set_verbose,            NULL,                                   "Log each loaded or unloaded `class` (the default), each `gc`, or each native method bound by `jni`"},
    {"-Xloggc:<file>",                          set_gc_log_path,        NULL,                                   "Write the classic log of collections to a file, with time stamps"},
    {"-Xlog:help",                              explain_log,            NULL,                                   "List the unified log's tags, levels and decorators, and exit"},
    {"-Xlog[:<what>:<where>:<decorators>:<rotation>]", request_log,     NULL,                                   "The unified log, as in `-Xlog:gc*:file=gc.log`: see garbage-collection.md"},
    {"--module-path=<path>",                    set_detail_property,    "jdk.module.path",                      "Where to find modules"},
    {"--upgrade-module-path=<path>",            set_detail_property,    "jdk.module.upgrade.path",              "Modules that replace the JDK's upgradeable ones"},
    {"--limit-modules=<modules>",               set_detail_property,    "jdk.module.limitmods",                 "Limit the observable modules"},
    {"--add-modules=<modules>",                 add_numbered_property,  "jdk.module.addmods",                   "More root modules"},
    {"--add-reads=<module>=<modules>",          add_numbered_property,  "jdk.module.addreads",                  "Let a module read others"},
    {"--add-exports=<module>/<package>=<modules>", add_numbered_property, "jdk.module.addexports",              "Export a package"},
    {"--add-opens=<module>/<package>=<modules>", add_numbered_property, "jdk.module.addopens",                  "Open a package to reflection"},
    {"--patch-module=<module>=<path>",          patch_module,           "jdk.module.patch",                     "Override or add to a module's classes"},
    {"--enable-native-access=<modules>",        add_numbered_property,  "jdk.module.enable.native.access",      "Let modules call restricted methods"},
    {"--illegal-native-access=<mode>",          set_detail_property,    "jdk.module.illegal.native.access",     "For other modules: `allow`, `warn` or `deny`"},
    {"--sun-misc-unsafe-memory-access=<mode>",  set_unsafe_access,      "sun.misc.unsafe.memory.access",        "`allow`, `warn`, `debug` or `deny`"},
    {"--enable-preview",                        enable_preview,         NULL,                                   "Run classes that use preview features"},
    {"--finalization=<mode>",                   set_finalization,       NULL,                                   "`enabled` (the default) or `disabled`"},
    {"-Xbootclasspath/a:<path>",                append_boot_class_path, NULL,                                   "More folders and jars for the boot loader"},
    {"-javaagent:<jar>[=<options>]",            add_java_agent,         NULL,                                   "Run a `java.lang.instrument` agent: see agents.md"},
    {"-agentlib:<name>[=<options>] -agentpath:<file>[=<options>]", add_native_agent, "=",                       "Load a JVMTI agent, such as the debugger's `jdwp`"},
    {"-Xrun<name>[:<options>]",                 add_native_agent,       ":",                                    "The same in its oldest spelling"},
    {"-Xrs",                                    apply_alias,            "+ReduceSignalUsage",                   "Leave SIGHUP, SIGINT, SIGQUIT and SIGTERM alone"},
    {"-Xverify:none",                           apply_alias,            "-BytecodeVerificationRemote -BytecodeVerificationLocal", NULL},
    {"-Xverify:remote",                         apply_alias,            "+BytecodeVerificationRemote -BytecodeVerificationLocal", NULL},
    {"-Xverify -Xverify:all",                   apply_alias,            "+BytecodeVerificationRemote +BytecodeVerificationLocal", NULL},
    {"-Xmaxjitcodesize<size>",                  apply_alias,            "ReservedCodeCacheSize=",               NULL},
    {"-Xinternalversion",                       print_version,          NULL,                                   "Print Carafe's own version and exit"},
    {"-Xnoclassgc",                             apply_alias,            "-ClassUnloading",                      NULL},
    {"-Xcheck:jni",                             apply_alias,            "+CheckJNICalls",                       NULL},
    {"-XX:VMOptionsFile=<file>",                accept,                 NULL,                                   "Read more options from a file, at this place"},
    {"-XX:Flags=<file>",                        accept,                 NULL,                                   "Read -XX options without that prefix from a file, before all others"},
    {"-XX:<setting>",                           apply_setting,          NULL,                                   NULL},
    {"-Xshare:<mode>",                          set_sharing,            NULL,                                   "Use the boot image if possible (`auto`, the default), or else fail (`on`), or never (`off`); `dump` makes it"},
    {"vfprintf exit abort",                     accept,                 NULL,                                   NULL},
    {"-Xdebug -Xnoagent -Xfuture -Xprof -Xincgc -Xminf<n> -Xmaxf<n> --illegal-access=<mode>", ignore, NULL, "Accepted and ignored, with a notice"},
    {"-Xbootclasspath:<path>",                  refuse_as_removed,      "-Xbootclasspath",                      NULL},
    {"-Xbootclasspath/p:<path>",                refuse_as_removed,      "-Xbootclasspath/p",                    NULL},
};
// clang-format on

static bool add_numbered_property(Match match) {
    static uint32_t counts[COUNT_OF(forms)];
    uint32_t number = counts[match.form - forms]++;
    return set_property(arena_format(&option_arena, "%s.%u", match.form->detail, number), match.value);
}

// The library trusts that only the module options set these.
static bool is_reserved_property(const char *key) {
    if (!after_prefix(key, "jdk.module.")) return false;
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        const char *rest = form->detail ? after_prefix(key, form->detail) : NULL;
        if (rest && (!*rest || *rest == '.')) return true;
    }
    return false;
}

// Gives the fixed part of the spelling at the cursor, and steps to the next spelling or to NULL.
static Text next_spelling(const char **cursor) {
    Text fixed = {*cursor, strcspn(*cursor, "<[ ")};
    const char *space = strchr(*cursor, ' ');
    *cursor = space ? space + 1 : NULL;
    return fixed;
}

static bool refuse_unknown(const char *text) {
    Spelling spelling = {0};
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        for (const char *cursor = form->spellings; cursor && form->explanation;) {
            Text fixed = next_spelling(&cursor);
            spelling.typed = (Text){text, strcspn(text, "0123456789")};
            if (strchr(":=", fixed.bytes[fixed.length - 1]) && strpbrk(text, ":="))
                spelling.typed.length = strcspn(text, ":=") + 1;
            spelling_consider(&spelling, fixed);
        }
    }
    option_refuse(stderr, "Unrecognized option: %s", text);
    return spelling.nearest.bytes &&
           option_refuse(stderr, "Did you mean '%.*s'?", TEXT_ARGUMENTS(spelling.nearest));
}

static bool apply_argument(Argument argument) {
    Text text = text_of(argument.text);
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        for (const char *cursor = form->spellings; cursor;) {
            Text fixed = next_spelling(&cursor);
            if (!text_starts_with(text, fixed)) continue;
            const char *value = text.bytes + fixed.length;
            char opener = fixed.bytes[fixed.length];
            if (!*value || opener == '<' || (opener == '[' && *value == ':'))
                return form->apply((Match){form, value, argument});
        }
    }
    return options.ignore_unrecognized || refuse_unknown(argument.text);
}

static void print_help(void) {
    puts(
        "# Options\n\n"
        "This page is the output of `java -XX:+Help`; `make docs` writes it.\n\n"
        "Options come from `JAVA_TOOL_OPTIONS`, then the command line, then `_JAVA_OPTIONS`, and the last "
        "one\n"
        "wins. The launcher itself handles `-cp`, `-jar`, `-m`, `@files` and `JDK_JAVA_OPTIONS`. A misspelt\n"
        "option or a bad value stops the launch with the cause and the nearest option.\n\n"
        "## Standard and -X options\n\n| Option | Meaning |\n| --- | --- |");
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++)
        if (form->explanation) printf("| `%s` | %s |\n", form->spellings, form->explanation);
    option_print_table_help();
    hotspot_options_print_help();
}

// This library is HOME/lib/server/libjvm.so.
static bool find_java_home(void) {
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(&options, &library) || !realpath(library.dli_fname, path))
        return option_refuse(stderr, "Carafe cannot find the file that it was loaded from.");
    options.java_home = arena_copy_text(&option_arena, text_of(dirname(dirname(dirname(path)))));
    return true;
}

static bool enable_stress(void) {
    char *kinds = options.stress ? arena_copy_text(&option_arena, text_of(options.stress)) : NULL;
    for (const char *kind; (kind = strsep(&kinds, ","));)
        if (!stress_enable(text_of(kind)))
            return option_refuse(stderr,
                                 "Improperly specified VM option 'Stress=%s': there is no stress '%s'",
                                 options.stress, kind);
    return true;
}

static bool check_consistency(void) {
    if (options.thread_stack_kib && options.thread_stack_kib < SMALLEST_STACK_KIB)
        return option_refuse(vm_output(),
                             "\nThe Java thread stack size specified is too small. Specify at least %dk",
                             SMALLEST_STACK_KIB);
    if (!options.use_compiler && !options.use_interpreter)
        return option_refuse(stderr,
                             "-XX:-UseCompiler and -XX:-UseInterpreter leave nothing to run code with.");
    return true;
}

// What the launcher adds on its own is not among the arguments that a program can ask for.
static bool is_from_launcher(const char *text) {
    return after_prefix(text, "-Djava.class.path=") || after_prefix(text, "-Dsun.java.command=") ||
           after_prefix(text, "-Dsun.java.launcher") || *text != '-';
}

bool options_parse(int count, const char *const *arguments, bool ignore_unrecognized) {
    Arguments all = {0};
    if (!find_java_home() || !option_gather(&all, count, arguments)) return false;
    // This flag also covers the options before it.
    options.ignore_unrecognized = ignore_unrecognized;
    for (uint32_t index = 0; index < all.count; index++)
        options.ignore_unrecognized |= strcmp(all.items[index].text, "-XX:+IgnoreUnrecognizedVMOptions") == 0;
    for (uint32_t index = 0; index < all.count; index++) {
        Argument each = all.items[index];
        if (!apply_argument(each)) return false;
        if (!is_from_launcher(each.text)) VECTOR_PUSH(&option_arena, &options.arguments, each.text);
    }
    if (options.print_help) {
        print_help();
        exit(0);
    }
    if (!enable_stress() || !check_consistency()) return false;
    bool has_pause_goal = !options.use_serial_gc && !options.use_parallel_gc && !options.use_cms_gc;
    if (!has_pause_goal && option_was_given(&options.max_pause_millis))
        hotspot_option_note(FATE_IGNORED, "-XX:MaxGCPauseMillis");
    if (options.print_warnings) hotspot_options_print_notice();
    return true;
}
