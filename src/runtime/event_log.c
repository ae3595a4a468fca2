#include "runtime/event_log.h"

#include "base/events.h"
#include "base/log.h"
#include "base/options.h"
#include "model/method.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

// Lines go out unbuffered, each in one write, so they keep their order with the program's own output and
// survive a crash.

static int perf_map = -1;

static int64_t uptime_millis(void) { return os_uptime_nanos() / 1000000; }

static void log_loaded_class(const void *payload) {
    const ClassLoadedEvent *event = payload;
    SCOPED_ARENA(arena);
    log_print(LOG_CLASS_LOAD, LEVEL_INFO, "%s source: %s", class_external_name(&arena, event->type),
              event->source ? event->source : "__JVM_DefineClass__");
}

static void log_initialized_class(const void *payload) {
    const ClassInitializedEvent *event = payload;
    log_print(LOG_CLASS_INIT, LEVEL_INFO, "%s '%s'", event->failed ? "Failed to initialize" : "Initialized",
              event->type->name.bytes);
}

static void log_unloaded_class(const void *payload) {
    const ClassUnloadedEvent *event = payload;
    SCOPED_ARENA(arena);
    log_print(LOG_CLASS_UNLOAD, LEVEL_INFO, "unloading class %s 0x%016x",
              class_external_name(&arena, event->type), narrow_pointer(event->type));
}

static void log_bound_native(const void *payload) {
    const NativeBoundEvent *event = payload;
    SCOPED_ARENA(arena);
    log_print(LOG_JNI_RESOLVE, LEVEL_DEBUG, "[Dynamic-linking native method %s ... %s]",
              method_log_name(&arena, event->method, "."), event->how);
}

// HotSpot's columns: milliseconds, number, % for an entry into a loop, tier, method.
static void print_compilation(const Method *method, uint32_t id, int gear, int entry_bci, const char *remark,
                              const char *reason) {
    SCOPED_ARENA(arena);
    const MethodBody *body = method->body;
    dprintf(fileno(vm_output()), "%7" PRId64 " %4u %c     %d       %s%s (%u bytes)%s%s\n", uptime_millis(),
            id, entry_bci < 0 ? ' ' : '%', gear, method_log_name(&arena, method, "::"),
            entry_bci < 0 ? "" : arena_format(&arena, " @ %d", entry_bci), body ? body->bytecode.length : 0U,
            reason ? remark : "", reason ? reason : "");
}

static void log_compilation(const void *payload) {
    const MethodCompiledEvent *event = payload;
    print_compilation(event->method, event->id, event->gear, event->entry_bci,
                      "   COMPILE SKIPPED: ", event->failure);
}

static void log_invalidation(const void *payload) {
    const CodeInvalidatedEvent *event = payload;
    print_compilation(event->method, event->id, event->gear, event->entry_bci,
                      "   made not entrant: ", event->reason);
}

static void map_code(uintptr_t start, size_t size, const char *name) {
    dprintf(perf_map, "%" PRIxPTR " %zx %s\n", start, size, name);
}

static void map_generated_code(const void *payload) {
    const CodeGeneratedEvent *event = payload;
    map_code(event->start, event->size, event->name);
}

static void map_compiled_method(const void *payload) {
    const MethodCompiledEvent *event = payload;
    if (event->failure) return;
    SCOPED_ARENA(arena);
    static const char *const tiers[] = {[2] = "cached", [3] = "quick", [4] = "full"};
    map_code(event->start, event->size,
             arena_format(&arena, "%s [%s]",
                          arena_printable(&arena, method_external_name(&arena, event->method)),
                          tiers[event->gear]));
}

// perf looks for exactly this path. Anybody may write in its folder, so the file is made anew rather than
// opened through whatever lies there.
static void start_perf_map(void) {
    SCOPED_ARENA(arena);
    const char *path = arena_format(&arena, "/tmp/perf-%d.map", getpid());
    unlink(path);
    perf_map = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0644);
    if (perf_map < 0) {
        fprintf(stderr, "Carafe: cannot write %s: %s\n", path, strerror(errno));
        return;
    }
    event_listen(EVENT_CodeGenerated, map_generated_code);
    event_listen(EVENT_MethodCompiled, map_compiled_method);
}

static void follow_classes(void) {
    static bool follows_loading, follows_unloading;
    if (!follows_loading && (follows_loading = log_is_enabled(LOG_CLASS_LOAD, LEVEL_INFO)))
        event_listen(EVENT_ClassLoaded, log_loaded_class);
    if (!follows_unloading && (follows_unloading = log_is_enabled(LOG_CLASS_UNLOAD, LEVEL_INFO)))
        event_listen(EVENT_ClassUnloaded, log_unloaded_class);
}

void event_log_switch_classes(bool is_on) {
    log_configure(is_on ? "class+load,class+unload" : "class+load=off,class+unload=off");
    options.verbose_class = is_on;
    follow_classes();
}

void event_log_initialize(void) {
    follow_classes();
    if (log_is_enabled(LOG_CLASS_INIT, LEVEL_INFO))
        event_listen(EVENT_ClassInitialized, log_initialized_class);
    if (log_is_enabled(LOG_JNI_RESOLVE, LEVEL_DEBUG)) event_listen(EVENT_NativeBound, log_bound_native);
    if (options.print_compilation) {
        event_listen(EVENT_MethodCompiled, log_compilation);
        event_listen(EVENT_CodeInvalidated, log_invalidation);
    }
    if (options.preserve_frame_pointer && !option_was_given(&options.perf_map)) options.perf_map = true;
    if (options.perf_map) start_perf_map();
}
