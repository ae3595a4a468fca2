#include "cache/warm_cache.h"

#include "base/checksum.h"
#include "base/log.h"
#include "base/options.h"
#include "base/stress.h"
#include "cache/identity.h"
#include "cache/records.h"
#include "gc/heap.h"
#include "loader/fingerprint.h"
#include "thread/safepoint.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define JDK_STORE "lib/server/warm.cache"
// A store's time says when it was last used, to within so many seconds.
#define USE_PRECISION 60
// How many of the JDK's methods must have reached their third call. Starting the VM takes about half of that.
#define METHODS_OF_A_SHORT_RUN 700

Program program;

static Arena arena;               // for the rest of the run
static const char *chosen_folder; // or NULL
static Store jdk_store;
static _Atomic bool has_program_store;
static _Atomic uint32_t jdk_opened_at; // class_clock; zero until then
static uint64_t code_variant;

// ---- Records

uint64_t record_key(RecordKind kind, uint64_t fingerprint, uint32_t number) {
    uint64_t parts[] = {fingerprint, (uint64_t)kind << 32 | number};
    return checksum(parts, sizeof parts, kind == RECORD_CODE ? code_variant : 0);
}

Record record_read(Arena *copies, uint64_t key) {
    if (stress_strikes(STRESS_CACHE, 4)) return (Record){.is_damaged = true};
    Record record = has_program_store ? store_read(&program.store, copies, key) : (Record){0};
    return record.bytes || record.is_damaged || !jdk_opened_at ? record : store_read(&jdk_store, copies, key);
}

// All that code depends on besides the build, its classes and the needs in its own record.
static uint64_t describe_code_variant(void) {
    bool traits[] = {options.finalization,          options.restrict_contended,   options.verify_remote,
                     options.verify_local,          stress_enabled[STRESS_DEOPT], options.is_debuggable,
                     options.preserve_frame_pointer};
    return checksum(traits, sizeof traits, checksum(&cpu_features, sizeof cpu_features, 0));
}

// ---- Stores

static Store adopt_store(int file, const char *name) {
    Store store = {0};
    if (file < 0) return store;
    if (!store_open(&store, file)) {
        log_print(LOG_CACHE, LEVEL_INFO, "%s is damaged", name);
    } else if (store.header.build != build_identity()) {
        log_print(LOG_CACHE, LEVEL_INFO, "%s is another build's", name);
        store_close(&store);
    } else {
        log_print(LOG_CACHE, LEVEL_INFO, "%s has %u records", name, store.header.record_count);
    }
    return store;
}

static void open_jdk_store(void) {
    SCOPED_ARENA(paths);
    const char *path = arena_format(&paths, "%s/" JDK_STORE, options.java_home);
    jdk_store = adopt_store(open(path, O_RDONLY | O_CLOEXEC), path);
}

bool is_too_early_for(const MethodBody *body) {
    static _Atomic uint32_t count;
    if (jdk_opened_at || !body->method->holder->is_in_image) return false;
    if (body->recall_count > 0 || ++count != METHODS_OF_A_SHORT_RUN) return true;
    open_jdk_store();
    jdk_opened_at = ++class_clock;
    return false;
}

bool got_hot_too_early(const MethodBody *body) {
    return body->method->holder->is_in_image && (!jdk_opened_at || body->history->hot_at < jdk_opened_at);
}

static Folder open_folder(void) {
    return folder_open(&arena, chosen_folder,
                       arena_format(&arena, "%s/lib/server/libjvm.so", options.java_home));
}

static Store program_store_in(const Folder *folder) {
    FileName name = file_name(program.id, STORE_SUFFIX);
    struct stat status;
    int file = folder_open_file(folder, name, O_RDONLY, &status);
    if (file >= 0 && time(NULL) - status.st_mtime > USE_PRECISION) futimens(file, NULL);
    return adopt_store(file, name.text);
}

void reopen_stores(const Folder *folder) {
    if (jdk_opened_at) open_jdk_store();
    program.store = program_store_in(folder);
    has_program_store = true;
}

// The folder is not kept open, since a program may close descriptors that are not its own.
static void open_program_store(const char *name) {
    program = (Program){.name = name, .id = checksum(name, strlen(name), build_identity())};
    Folder folder = open_folder();
    if (folder.descriptor < 0) {
        log_print(LOG_CACHE, LEVEL_INFO, "Nothing is read from %s: %s",
                  folder.path ? folder.path : "a folder", folder.trouble);
        return;
    }
    log_print(LOG_CACHE, LEVEL_INFO, "The folder is %s", folder.path);
    program.store = program_store_in(&folder);
    has_program_store = true;
    close(folder.descriptor);
}

// ---- Which program this is. Programs of one name share a store, which costs at most some room.

static void name_program_by_first_class(const void *payload) {
    static atomic_flag is_named;
    const Class *type = ((const ClassLinkedEvent *)payload)->type;
    if (type->is_in_image || type->is_hidden || type->loader == boot_loader ||
        atomic_flag_test_and_set(&is_named))
        return;
    open_program_store(class_external_name(&arena, type));
}

// With -jar the command starts with the jar's path, which may change, and not with the main class.
static void name_program(void) {
    const char *command = options_property("sun.java.command"), *path = options_property("java.class.path");
    size_t path_length = path ? strlen(path) : 0;
    if (!command || (path_length && strncmp(command, path, path_length) == 0))
        event_listen(EVENT_ClassLinked, name_program_by_first_class);
    else
        open_program_store(arena_copy_text(&arena, (Text){command, strcspn(command, " ")}));
}

// ---- Starting and ending

static void pass_on_news(Thread *thread, bool run_goes_on) {
    SCOPED_ARENA(scratch);
    ColdMethods methods = cold_methods(&scratch);
    if (!run_goes_on) log_summary(&methods);
    // A process that only hosts the VM would have to know of a child.
    if (!program.name || !options_property("sun.java.launcher")) return;
    static uint32_t passed_on;
    uint32_t news = count_news(&methods);
    bool wants_build = news >= passed_on + news_for_a_build();
    if (!wants_build && (run_goes_on || !program.store.size)) return;
    Folder folder = open_folder();
    if (wants_build && fork_builder(thread, &folder, &methods, run_goes_on))
        passed_on = news;
    else
        write_report(&folder, &methods);
    close(folder.descriptor);
}

static void end_run(UNUSED const void *event) { pass_on_news(current_thread, false); }

// A server may never exit, but only be killed. It has ever less to learn, and so is asked ever more seldom.
static void use_quiet_moment(Thread *thread) {
    static int64_t next_chance;
    int adopts_orphans = getpid() == 1; // then the builder would be the program's child after all
    if (!adopts_orphans) prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    if (adopts_orphans || os_uptime_nanos() < next_chance) return;
    next_chance = 2 * os_uptime_nanos();
    safepoint_begin(thread);
    pass_on_news(thread, true);
    safepoint_end(thread);
}

// Whoever steers or watches the compiler wants to see it at work.
static bool compiler_is_left_alone(void) {
    return options.use_compiler && options.use_interpreter && options.top_tier >= 4 &&
           !options.compile_commands && !options.compile_command_file && !options.compile_only &&
           !options.print_inlining && !options.print_ir && !options.print_assembly && !options.profile;
}

void warm_cache_initialize(void) {
    // The compiler knows some of the JDK's classes without asking, so they must be the build's own.
    if (!options.warm_cache || !compiler_is_left_alone() || options_property("jdk.module.patch.0")) {
        log_print(LOG_CACHE, LEVEL_INFO, "The options turn the cache off");
        return;
    }
    chosen_folder = absolute_path(&arena, options.warm_cache_folder);
    code_variant = describe_code_variant();
    name_program();
    misses_initialize();
    classes_initialize();
    policy_recall_with(recall_code);
    event_listen(EVENT_VmExiting, end_run);
    if (options.warm_cache_in_background) heap_idle_hook = use_quiet_moment;
}
