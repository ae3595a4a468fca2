// The VM's own counters, under HotSpot's names. Each update reports the same counters in the same order: the
// first adds them, and the later ones find them by their turn.
#include "diagnostics/counters.h"

#include "base/events.h"
#include "base/options.h"
#include "gc/collector.h"
#include "gc/sizing.h"
#include "jdk/properties.h"
#include "jit/history.h"
#include "jit/jit.h"
#include "loader/loader.h"
#include "runtime/java_thread.h"

#define CONSTANT_TEXT_LIMIT (4 * KIB)
#define TEXT_SIZE 160
#define NANOS_PER_MILLI 1000000

static void *places[128];
static size_t turn;

static void *next_place(const char *group, const char *name, CounterUnit unit, size_t text_size) {
    assert(turn < COUNT_OF(places));
    if (!places[turn]) {
        SCOPED_ARENA(arena);
        places[turn] = counter_add(text_of(arena_format(&arena, "%s.%s", group, name)), unit,
                                   COUNTER_VARIABLE, text_size);
    }
    return places[turn++];
}

static void report(const char *group, const char *name, CounterUnit unit, uint64_t value) {
    *(uint64_t *)next_place(group, name, unit, 0) = value;
}

static void report_text(const char *group, const char *name, const char *text) {
    snprintf(next_place(group, name, UNIT_STRING, TEXT_SIZE), TEXT_SIZE, "%s", text);
}

// ---- What never changes

static void add_number(const char *name, CounterUnit unit, int64_t value) {
    *(int64_t *)counter_add(text_of(name), unit, COUNTER_CONSTANT, 0) = value;
}

static void add_text(const char *name, const char *text) {
    size_t length = strnlen(text, CONSTANT_TEXT_LIMIT);
    memcpy(counter_add(text_of(name), UNIT_STRING, COUNTER_CONSTANT, length + 1), text, length);
}

static void add_constants(Thread *thread) {
    static const char properties[][32] = {"java.class.path",
                                          "java.home",
                                          "java.library.path",
                                          "java.vm.info",
                                          "java.vm.name",
                                          "java.vm.specification.name",
                                          "java.vm.specification.vendor",
                                          "java.vm.specification.version",
                                          "java.vm.vendor",
                                          "java.vm.version",
                                          "jdk.debug"};
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        add_text(arena_format(&arena, "java.property.%s", properties[i]),
                 initial_property(thread, &arena, properties[i]));
    const char *version = initial_property(thread, &arena, "java.vm.version");
    add_text("java.property.java.version", arena_copy_text(&arena, (Text){version, strcspn(version, "+-")}));
    add_text("java.rt.vmArgs", joined_vm_arguments(&arena));
    add_text("java.rt.vmFlags", "");
    add_text("sun.rt.javaCommand", initial_property(thread, &arena, "sun.java.command"));
    add_text("sun.rt.jvmCapabilities", arena_format(&arena, "%d%063d", !options.disable_attach, 0));
    add_number("sun.rt.createVmBeginTime", UNIT_NONE,
               (os_epoch_nanos() - os_uptime_nanos()) / NANOS_PER_MILLI);
    add_number("sun.os.hrt.frequency", UNIT_HERTZ, 1000000000);
    add_text("sun.gc.policy.name", collector == &g1_collector ? "GarbageFirst" : collector->name);
    add_number("sun.gc.policy.generations", UNIT_NONE, 2);
    add_number("sun.gc.policy.collectors", UNIT_NONE,
               2 + (collector->manager_names[MANAGER_CONCURRENT] != NULL));
    add_number("sun.gc.policy.maxTenuringThreshold", UNIT_NONE, options.max_tenuring_threshold);
    add_number("sun.gc.generation.0.spaces", UNIT_NONE, 3);
    add_number("sun.gc.generation.1.spaces", UNIT_NONE, 1);
}

// ---- Memory

static void report_capacity(const char *group, const char *name, const char *first, PoolUsage usage) {
    if (name) report_text(group, "name", name);
    report(group, first, UNIT_BYTES, usage.initial);
    report(group, "capacity", UNIT_BYTES, usage.committed);
    report(group, "maxCapacity", UNIT_BYTES, usage.limit);
}

static void report_space(const char *group, const char *name, PoolUsage usage) {
    report_capacity(group, name, name ? "initCapacity" : "minCapacity", usage);
    report(group, "used", UNIT_BYTES, usage.used);
}

// Survivors are a set of regions, not two spaces: as under HotSpot's G1, the first of those stays empty.
static void report_memory(void) {
    HeapUsage usage = heap_usage();
    PoolUsage eden = statistics_pool_usage(&usage, POOL_EDEN), old = statistics_pool_usage(&usage, POOL_OLD),
              survivor = statistics_pool_usage(&usage, POOL_SURVIVOR);
    report_capacity("sun.gc.generation.0", "new", "minCapacity",
                    (PoolUsage){eden.initial + survivor.initial, 0, eden.committed + survivor.committed,
                                eden.limit + survivor.limit});
    report_space("sun.gc.generation.0.space.0", "eden", eden);
    report_space("sun.gc.generation.0.space.1", "s0", (PoolUsage){0});
    report_space("sun.gc.generation.0.space.2", "s1", survivor);
    report_capacity("sun.gc.generation.1", "old", "minCapacity", old);
    report_space("sun.gc.generation.1.space.0", "old", old);
    size_t limit = options.max_metaspace_size ? options.max_metaspace_size : METASPACE_END - METASPACE_START;
    report_space("sun.gc.metaspace", NULL,
                 (PoolUsage){0, usage.metaspace.used, usage.metaspace.capacity, limit});
    report_space("sun.gc.compressedclassspace", NULL, (PoolUsage){0});
    report("sun.gc.policy", "tenuringThreshold", UNIT_NONE, sizing.tenuring_threshold);
    report("sun.gc.policy", "desiredSurvivorSize", UNIT_BYTES,
           survivor.committed * options.target_survivor_ratio / 100);
}

static void report_collections(void) {
    static const char groups[MANAGER_COUNT][20] = {"sun.gc.collector.0", "sun.gc.collector.1",
                                                   "sun.gc.collector.2"};
    Pause latest = {.cause = "No GC"};
    for (HeapManager each = 0; each < MANAGER_COUNT; each++) {
        ManagerStatistics manager = statistics_of_manager(each);
        if (!manager.name) continue;
        report_text(groups[each], "name", manager.name);
        report(groups[each], "invocations", UNIT_EVENTS, manager.count);
        report(groups[each], "time", UNIT_TICKS, manager.nanos);
        report(groups[each], "lastEntryTime", UNIT_TICKS, manager.last.start.real);
        report(groups[each], "lastExitTime", UNIT_TICKS, manager.last.start.real + manager.last.spent.real);
        if (manager.last.cause && manager.last.start.real > latest.start.real) latest = manager.last;
    }
    report_text("sun.gc", "lastCause", latest.cause);
    report_text("sun.gc", "cause", "No GC"); // this thread does not run in a pause
}

// ---- Classes, code and threads

typedef struct {
    char method[TEXT_SIZE];
    uint32_t type, size; // HotSpot's types are 1, or 2 for an entry into a loop
} LastCompilation;

static Mutex compilations_lock;
static LastCompilation last_compiled, last_failed;

static void note_compilation(const void *payload) {
    const MethodCompiledEvent *event = payload;
    const MethodBody *body = event->method->body;
    LastCompilation *last = event->failure ? &last_failed : &last_compiled;
    mutex_lock(&compilations_lock);
    snprintf(last->method, TEXT_SIZE, "%s %.*s", event->method->holder->name.bytes,
             TEXT_ARGUMENTS(method_name(event->method)));
    last->type = event->entry_bci == ORDINARY_ENTRY ? 1 : 2;
    last->size = body ? body->bytecode.length : 0;
    mutex_unlock(&compilations_lock);
}

static void report_compiler(void) {
    JitCounts counts = jit_counts();
    report("sun.ci", "totalCompiles", UNIT_EVENTS, counts.begun);
    report("sun.ci", "totalBailouts", UNIT_EVENTS, counts.abandoned);
    report("sun.ci", "totalInvalidates", UNIT_EVENTS, counts.outdated);
    report("java.ci", "totalTime", UNIT_TICKS, jit_total_nanos());
    mutex_lock(&compilations_lock);
    report_text("sun.ci", "lastMethod", last_compiled.method);
    report("sun.ci", "lastType", UNIT_NONE, last_compiled.type);
    report("sun.ci", "lastSize", UNIT_BYTES, last_compiled.size);
    report_text("sun.ci", "lastFailedMethod", last_failed.method);
    report("sun.ci", "lastFailedType", UNIT_NONE, last_failed.type);
    mutex_unlock(&compilations_lock);
}

// Readers add the shared figures to the others, which here have the boot image's classes too.
static void report_classes(void) {
    report("java.cls", "loadedClasses", UNIT_EVENTS, loader_class_count());
    report("java.cls", "unloadedClasses", UNIT_EVENTS, loader_unloaded_class_count());
    report("sun.cls", "loadedBytes", UNIT_BYTES, metaspace_used() + metaspace_unloaded_bytes());
    report("sun.cls", "unloadedBytes", UNIT_BYTES, metaspace_unloaded_bytes());
    report("java.cls", "sharedLoadedClasses", UNIT_EVENTS, 0);
    report("java.cls", "sharedUnloadedClasses", UNIT_EVENTS, 0);
    report("sun.cls", "sharedLoadedBytes", UNIT_BYTES, 0);
    report("sun.cls", "sharedUnloadedBytes", UNIT_BYTES, 0);
}

static void report_threads(void) {
    JavaThreadCounts counts = java_thread_counts();
    report("java.threads", "started", UNIT_EVENTS, counts.started);
    report("java.threads", "live", UNIT_NONE, counts.live);
    report("java.threads", "livePeak", UNIT_NONE, counts.peak);
    report("java.threads", "daemon", UNIT_NONE, counts.daemons);
}

void vm_counters_update(Thread *thread) {
    if (!places[0]) {
        add_constants(thread);
        event_listen(EVENT_MethodCompiled, note_compilation);
    }
    turn = 0;
    report_memory();
    report_collections();
    report_compiler();
    report_classes();
    report_threads();
}
