#include "jdk/boot.h"

#include "base/events.h"
#include "base/options.h"
#include "cache/image/boot_image.h"
#include "cache/warm_cache.h"
#include "cpu/x64/assembler.h"
#include "gc/heap.h"
#include "interp/interpreter.h"
#include "jdk/builtins.h"
#include "jdk/diagnostics.h"
#include "jdk/libraries.h"
#include "jit/jit.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "recorder/recorder.h"
#include "runtime/backtrace.h"
#include "runtime/crash_report.h"
#include "runtime/event_log.h"
#include "runtime/exceptions.h"
#include "runtime/faults.h"
#include "runtime/java_thread.h"
#include "runtime/jni_bridge.h"
#include "runtime/monitor.h"
#include "runtime/stubs.h"
#include "thread/throw.h"
#include "thread/upcall.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define FAILURE_HEADING "Error occurred during initialization of VM\n"

VmHooks vm_hooks;
static _Atomic bool has_ended;

// Failing to start. Like HotSpot, the VM reports on standard output and exits with status 1.

static _Noreturn void abandon_start(void) {
    fflush(NULL);
    if (vm_hooks.abort) vm_hooks.abort();
    _exit(1);
}

_Noreturn void vm_fail_to_start(const char *error, const char *message) {
    jio_fprintf(vm_output(), FAILURE_HEADING "%s%s%s\n", error, message ? ": " : "", message ? message : "");
    abandon_start();
}

static _Noreturn void fail(const char *reason) { vm_fail_to_start(reason, NULL); }

// Runs no Java code, since the library may not be able to print yet.
static _Noreturn void fail_with_exception(Thread *thread) {
    enum { CAUSE_LIMIT = 8 };
    SCOPED_ARENA(arena);
    jio_fprintf(vm_output(), FAILURE_HEADING);
    const Object *exception = exception_take(thread), *effect = NULL;
    for (int count = 0; exception && exception != effect && count < CAUSE_LIMIT; count++) {
        const Object *message = KNOWN_REFERENCE(exception, Throwable, detailMessage);
        jio_fprintf(vm_output(), "%s%s%s%s\n", effect ? "Caused by: " : "",
                    class_external_name(&arena, object_class(exception)), message ? ": " : "",
                    message ? string_text(&arena, message).bytes : "");
        const Object *backtrace = KNOWN_REFERENCE(exception, Throwable, backtrace);
        for (int32_t index = 0; backtrace && index < KNOWN_FIELD(int32_t, exception, Throwable, depth);
             index++)
            jio_fprintf(vm_output(), "\tat %s\n",
                        trace_frame_text(&arena, backtrace_frame(backtrace, index)));
        effect = exception;
        exception = KNOWN_REFERENCE(effect, Throwable, cause);
    }
    jio_fprintf(vm_output(), "\n");
    abandon_start();
}

// The VM's own parts.

static void bind_natives(void) {
#define AS_CALL(name) name##_add_builtins();
    BUILTIN_FILES(AS_CALL)
#undef AS_CALL
    java_library = library_open_from_jdk("java");
    if (!java_library) fail(dlerror());
}

// The boot image knows its JDK. Without one, the JDK may have been removed or replaced since the home was
// made.
static void check_jdk(void) {
    SCOPED_ARENA(arena);
    size_t size;
    const char *home = options.java_home;
    const void *release = read_whole_file(&arena, arena_format(&arena, "%s/release", home), &size);
    const char *version =
        release ? strstr(arena_copy_text(&arena, (Text){release, size}), "JAVA_VERSION=\"25") : NULL;
    if (!version || access(arena_format(&arena, "%s/lib/modules", home), R_OK) != 0)
        fail(arena_format(&arena,
                          "The JDK that %s was made over is gone, or is no JDK 25 any more.\n"
                          "Install a JDK 25, and run: %s/bin/carafe renew ITS/HOME",
                          home, home));
}

// The image's classes count as loaded from the start, so a transformer would never be shown them.
static void choose_boot_image(bool has_transformers) {
    if (options.sharing == SHARING_OFF || has_transformers) return;
    if (options.sharing == SHARING_DUMP) return boot_image_begin();
    SCOPED_ARENA(arena);
    const char *fault = boot_image_map(&arena);
    if (fault && options.sharing == SHARING_ON) vm_fail_to_start("-Xshare:on", fault);
}

static Thread *start_machinery(void) {
    if (options.sharing != SHARING_DUMP) forerunner_start();
    cpu_detect_features();
    if (!address_map_reserve())
        fail("The addresses between 1.25 and 2 GiB, which the VM needs, are not free");
    choose_boot_image(options.agents.count && options.sharing != SHARING_DUMP && agents_load());
    if (!boot_image_is_used()) check_jdk();
    if (!code_space_initialize()) fail("Could not reserve the code space");
    event_log_initialize();
    if (!heap_initialize()) abandon_start();
    options_print();
    Thread *thread = thread_attach();
    thread->jni_functions = &jni_function_table;
    crash_abort_hook = vm_hooks.abort;
    faults_initialize();
    if (options.sharing == SHARING_DUMP) boot_image_define_core(thread);
    interpreter_initialize();
    upcall_initialize();
    stubs_initialize();
    if (!jit_initialize()) abandon_start();
    warm_cache_initialize();
    bind_natives();
    if (!loader_initialize(thread)) abandon_start();
    strings_initialize();
    monitors_initialize();
    boot_image_activate(thread);
    if (options.profile && !profiler_initialize(thread)) abandon_start();
    if (!recorder_initialize(thread)) abandon_start();
    return thread;
}

// The library's boot. Each step ends the process if it throws.

static void check(Thread *thread) {
    if (exception_pending(thread)) fail_with_exception(thread);
}

static Class *initialize(Thread *thread, KnownClass known) {
    Class *type = known_class(thread, known);
    if (type) class_initialize(thread, type);
    check(thread);
    return type;
}

// For static finals that the library leaves to the VM: their initializers store only placeholders.
static void overwrite_static(const Class *type, const char *name, int32_t value) {
    const Field *field = class_find_field(type, text_of(name), (Text){0});
    value_store((char *)class_mirror(type) + field->offset, field->kind, value_int(value));
}

static void describe_machine(const Class *constants) {
    overwrite_static(constants, "ADDRESS_SIZE0", sizeof(void *));
    overwrite_static(constants, "PAGE_SIZE", getpagesize());
    overwrite_static(constants, "UNALIGNED_ACCESS", true);
}

static void create_main_thread(Thread *thread) {
    Class *group_class = initialize(thread, KNOWN_ThreadGroup);
    Handle system_group = handle_new(thread, invoke_new(thread, group_class, "()V"));
    check(thread);
    Handle name = handle_new(thread, string_new(thread, TEXT("main")));
    check(thread);
    Handle main_group =
        handle_new(thread, invoke_new(thread, group_class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
                                      system_group, name));
    check(thread);
    initialize(thread, KNOWN_Thread);
    java_thread_attach(thread, main_group, "main", false);
    check(thread);
}

static _Noreturn void halt(Thread *thread, int status);

static void boot_library(Thread *thread) {
    HANDLE_SCOPE(thread);
    check(thread);
    overwrite_static(initialize(thread, KNOWN_String), "COMPACT_STRINGS", true);
    initialize(thread, KNOWN_System);
    initialize(thread, KNOWN_Class);
    create_main_thread(thread);
    initialize(thread, KNOWN_Module);
    describe_machine(initialize(thread, KNOWN_UnsafeConstants));
    initialize(thread, KNOWN_ReflectMethod);
    initialize(thread, KNOWN_Finalizer);

    invoke_static(thread, KNOWN_System, "initPhase1", "()V");
    check(thread);
    exceptions_initialize(thread);
    check(thread);
    // Until this is initialized, the library takes method handles to be unusable.
    initialize(thread, KNOWN_MethodHandleNatives);

    // The module system, which prints its own errors.
    bool failed = invoke_static(thread, KNOWN_System, "initPhase2", "(ZZ)I", false, false).as_int != 0;
    check(thread);
    if (failed) abandon_start();
    if (options.sharing == SHARING_DUMP) {
        boot_image_write(thread);
        halt(thread, 0);
    }

    if (options.agents.count) agents_start(thread);
    invoke_static(thread, KNOWN_System, "initPhase3", "()V");
    check(thread);
    diagnostics_admit_java();
    agents_initialize(thread);
}

// It prints its own errors, and exits.
static void start_management_agent(Thread *thread) {
    invoke_static(thread, KNOWN_ManagementAgent, "startAgent", "()V");
    check(thread);
}

Thread *vm_create(void) {
    Thread *thread = start_machinery();
    boot_library(thread);
    if (options.print_layout) halt(thread, !recorder_print_layout(thread, options.print_layout));
    signals_start_dispatcher(); // under -Xrs the library has not asked for it
    if (options.starts_management_agent) start_management_agent(thread);
    return thread;
}

// Ending. The world is stopped and never resumed, so that no thread runs Java code while the C library
// takes the process apart. A second thread that tries to end the VM waits here for ever.

static void stop_for_good(Thread *thread, int status, bool is_halt) {
    safepoint_begin(thread);
    has_ended = true;
    EVENT(VmExiting, .status = status, .is_halt = is_halt);
}

bool vm_has_ended(void) { return has_ended; }

void vm_destroy(Thread *thread) {
    java_threads_wait_for_non_daemons(thread);
    invoke_static(thread, KNOWN_Shutdown, "shutdown", "()V");
    exception_take(thread);
    agents_end(thread);
    java_thread_exit(thread);
    stop_for_good(thread, 0, false);
    current_thread = NULL;
}

// With no shutdown hooks.
static _Noreturn void halt(Thread *thread, int status) {
    agents_end(thread);
    stop_for_good(thread, status, true);
    if (vm_hooks.exit) vm_hooks.exit(status);
    exit(status);
}

// HotSpot's flight recorder writes its last events here.
JNIEXPORT void JVM_BeforeHalt(void) {}

JNIEXPORT void JVM_Halt(jint status) { halt(jni_enter(jni_environment(current_thread)), status); }
