// Notifications of collections and of crossed thresholds. A pause can run no Java code, so its listener
// queues a copy of it for a thread that starts when the program first asks for any.
#include "api/management_memory.h"

#include "base/events.h"
#include "base/options.h"
#include "jdk/reflection.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/java_thread.h"
#include "thread/throw.h"

// The oldest are dropped if the program's listeners fall this far behind.
#define QUEUE_SIZE 256

// The types of threshold are 901 to 904: high and low for usage, then the same for usage after a collection.
#define FIRST_THRESHOLD_TYPE 901
enum { WATCH_USAGE, WATCH_COLLECTIONS, WATCH_COUNT };
enum { LEVEL_HIGH, LEVEL_LOW, LEVEL_COUNT };

typedef struct {
    Ref *_Atomic sensor;
    _Atomic size_t levels[LEVEL_COUNT]; // a high one of zero turns it off
    _Atomic bool is_on;
} Watch;

typedef struct {
    Pause pause;
    uint64_t number; // among its manager's
} Notice;

static Watch watches[ALL_POOL_COUNT][WATCH_COUNT];
static _Atomic bool wants_notifications[MANAGER_COUNT];
static _Atomic uint32_t changes;

// Written in pauses and read by a RUNNING thread, so never both at once.
static Notice *queue;
static uint64_t queued, taken;

static void wake_notifier(void) {
    changes++;
    futex_wake(&changes, 1);
}

static void note_pause(const void *payload) {
    const Pause *pause = ((const PauseEndedEvent *)payload)->pause;
    if (queued - taken == QUEUE_SIZE) taken++;
    queue[queued++ % QUEUE_SIZE] =
        (Notice){*pause, statistics_of_manager(statistics_manager_of(pause)).count};
    wake_notifier();
}

// Metadata and code grow without any pause.
static void note_growth(UNUSED const void *payload) {
    for (int pool = POOL_COUNT; pool < ALL_POOL_COUNT; pool++) {
        const Watch *watch = &watches[pool][WATCH_USAGE];
        size_t high = watch->levels[LEVEL_HIGH];
        if (high > 0 && !watch->is_on && management_pool_statistics(pool).now.used >= high) wake_notifier();
    }
}

static void check_watch(Thread *thread, int pool, int kind, PoolUsage usage) {
    Watch *watch = &watches[pool][kind];
    size_t high = watch->levels[LEVEL_HIGH];
    bool is_high = high > 0 && usage.used >= high, was_on = watch->is_on;
    if (!watch->sensor) return;
    HANDLE_SCOPE(thread);
    if (is_high && (!was_on || kind == WATCH_COLLECTIONS)) {
        watch->is_on = true;
        Handle figures = handle_new(thread, management_new_usage(thread, usage));
        if (handle_get(figures))
            invoke_virtual(thread, (Handle){watch->sensor}, "trigger",
                           "(ILjava/lang/management/MemoryUsage;)V", 1, figures);
    } else if (was_on && (high == 0 || usage.used < watch->levels[LEVEL_LOW])) {
        watch->is_on = false;
        invoke_virtual(thread, (Handle){watch->sensor}, "clear", "(I)V", 0);
    }
    exception_take(thread);
}

// Each does nothing once an exception is pending.

static Handle new_text(Thread *thread, const char *text) {
    return handle_new(thread, exception_pending(thread) ? NULL : string_new(thread, text_of(text)));
}

static Handle new_usages(Thread *thread, const HeapUsage *usage) {
    if (exception_pending(thread)) return NULL_HANDLE;
    Handle array = reflection_allocate_array(thread, KNOWN_MemoryUsage, ALL_POOL_COUNT);
    management_fill_usages(thread, array, usage);
    return array;
}

static Handle new_attributes(Thread *thread) {
    if (exception_pending(thread)) return NULL_HANDLE;
    Handle array = reflection_allocate_array(thread, KNOWN_Object, COLLECTION_ATTRIBUTE_COUNT);
    Object *workers =
        array.slot ? invoke_box(thread, KIND_INT, value_int((int32_t)options.parallel_gc_threads)) : NULL;
    if (workers) array_set_reference(handle_get(array), 0, workers);
    return array;
}

static void announce_collection(Thread *thread, HeapManager manager, const Notice *notice) {
    static const char *const actions[MANAGER_COUNT] = {"end of minor GC", "end of major GC",
                                                       "end of concurrent GC pause"};
    HANDLE_SCOPE(thread);
    const Pause *pause = &notice->pause;
    Handle bean = management_manager_bean(thread, manager);
    Value made =
        invoke_virtual(thread, bean, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
    Handle builder = handle_new(thread, value_get_object(made)), attributes = new_attributes(thread);
    Handle before = new_usages(thread, &pause->before), after = new_usages(thread, &pause->after);
    Handle name = new_text(thread, statistics_of_manager(manager).name);
    Handle action = new_text(thread, actions[manager]), cause = new_text(thread, pause->cause);
    if (exception_pending(thread)) return;
    int64_t end_millis = (pause->start.real + pause->spent.real) / 1000000;
    Object *info = invoke_new(
        thread, known_class(thread, KNOWN_GcInfo),
        "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
        "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
        builder, notice->number, pause->start.real / 1000000, end_millis, before, after, attributes);
    if (info)
        invoke_virtual(
            thread, bean, "createGCNotification",
            "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
            management_start_millis + end_millis, name, action, cause, handle_new(thread, info));
}

static void deliver(Thread *thread, Notice notice) {
    for (HeapPool pool = 0; pool < POOL_COUNT; pool++) {
        PoolUsage after = statistics_pool_usage(&notice.pause.after, pool);
        check_watch(thread, pool, WATCH_USAGE, after);
        if (statistics_pause_collects(&notice.pause, pool))
            check_watch(thread, pool, WATCH_COLLECTIONS, after);
    }
    HeapManager manager = statistics_manager_of(&notice.pause);
    if (wants_notifications[manager]) announce_collection(thread, manager, &notice);
    exception_take(thread); // a listener's failure is its own affair
}

static void run_notifier(Thread *thread, UNUSED void *argument) {
    if (!java_thread_attach(thread, handle_new(thread, java_thread_system_group()), "Notification Thread",
                            true))
        return;
    for (;;) {
        uint32_t seen = changes;
        while (taken < queued) deliver(thread, queue[taken++ % QUEUE_SIZE]);
        check_watch(thread, POOL_OLD, WATCH_USAGE, statistics_of_pool(POOL_OLD).now);
        for (int pool = POOL_COUNT; pool < ALL_POOL_COUNT; pool++)
            check_watch(thread, pool, WATCH_USAGE, management_pool_statistics(pool).now);
        thread_become_safe(thread);
        futex_wait(&changes, seen, NO_DEADLINE);
        thread_become_running(thread);
    }
}

static void start_notifier(Thread *thread) {
    static atomic_flag is_started;
    if (atomic_flag_test_and_set(&is_started)) return;
    if (!thread_start(thread, "Notification Thread", 0, run_notifier, NULL)) {
        atomic_flag_clear(&is_started);
        throw_out_of_memory(thread, "unable to create the thread for memory notifications");
        return;
    }
    queue = os_allocate(QUEUE_SIZE * sizeof *queue);
    event_listen(EVENT_PauseEnded, note_pause);
}

static Watch *watch_of(jobject pool, int threshold_type) {
    return &watches[management_pool_number(jni_handle(pool))]
                   [(threshold_type - FIRST_THRESHOLD_TYPE) / LEVEL_COUNT];
}

// Once for each watch.
static void set_pool_sensor(JNIEnv *environment, jobject pool, int threshold_type, jobject sensor) {
    JNI_ENTER(environment);
    watch_of(pool, threshold_type)->sensor = roots_add(&vm_roots, jni_object(sensor));
    int number = management_pool_number(jni_handle(pool));
    if (number >= POOL_COUNT)
        event_listen(number == POOL_CODE ? EVENT_MethodCompiled : EVENT_ClassLoaded, note_growth);
    start_notifier(thread);
}

static jlong set_pool_threshold(JNIEnv *environment, jobject pool, int threshold_type, jlong threshold) {
    JNI_ENTER(environment);
    _Atomic size_t *level =
        &watch_of(pool, threshold_type)->levels[(threshold_type - FIRST_THRESHOLD_TYPE) % LEVEL_COUNT];
    size_t previous = atomic_exchange(level, (size_t)threshold);
    wake_notifier();
    return (jlong)previous;
}

static void notify_of_collections(JNIEnv *environment, jobject collector, jboolean enabled) {
    JNI_ENTER(environment);
    wants_notifications[management_manager_number(jni_handle(collector))] = enabled;
    start_notifier(thread);
}

void management_add_notifications(ManagementTable *table) {
    table->set_pool_sensor = set_pool_sensor;
    table->set_pool_threshold = set_pool_threshold;
    table->notify_of_collections = notify_of_collections;
}
