// MemoryMXBean, and the beans of memory pools, memory managers and collectors.
#include "api/management_memory.h"

#include "base/options.h"
#include "gc/heap.h"
#include "jdk/reflection.h"
#include "model/code.h"
#include "objects/objects.h"
#include "objects/strings.h"

#define UNDEFINED ((size_t)-1)

struct ExtraAttribute {
    const char *name;
    char type;
    const char *description;
};

struct CollectionReport {
    jlong count, start_millis, end_millis;
    jobjectArray usages_before, usages_after;
    jint attribute_capacity;
    jvalue *attributes;
    jint attribute_count;
};

static Ref *_Atomic pool_beans[ALL_POOL_COUNT], *_Atomic manager_beans[ALL_MANAGER_COUNT];
static PoolUsage peaks[ALL_POOL_COUNT];

// Figures

static PoolUsage metaspace_usage(Usage usage) {
    size_t limit =
        options.max_metaspace_size ? MAXIMUM(options.max_metaspace_size, usage.capacity) : UNDEFINED;
    return (PoolUsage){0, usage.used, MAXIMUM(usage.used, usage.capacity), limit};
}

static PoolUsage code_usage(void) {
    size_t used = code_space_used();
    return (PoolUsage){0, used, align_up(used, 4 * KIB), METASPACE_START - CODE_SPACE_START};
}

// The peak of a pool outside the heap is the most that was seen of it.
PoolStatistics management_pool_statistics(int pool) {
    if (pool < POOL_COUNT) return statistics_of_pool(pool);
    PoolUsage now =
        pool == POOL_CODE ? code_usage() : metaspace_usage((Usage){metaspace_used(), metaspace_committed()});
    if (now.used > peaks[pool].used) peaks[pool] = now;
    return (PoolStatistics){
        .name = pool == POOL_CODE ? "CodeCache" : "Metaspace", .now = now, .peak = peaks[pool]};
}

static const char *manager_name(int manager) {
    if (manager < MANAGER_COUNT) return statistics_of_manager(manager).name;
    return manager == MANAGER_CODE ? "CodeCacheManager" : "Metaspace Manager";
}

static bool manages(int manager, int pool) {
    if (manager >= MANAGER_COUNT) return pool == (manager == MANAGER_CODE ? POOL_CODE : POOL_METASPACE);
    if (!manager_name(manager) || pool >= POOL_COUNT) return false;
    if (manager == MANAGER_YOUNG) return pool != POOL_OLD || options.use_g1_gc; // in its mixed collections
    return manager == MANAGER_FULL || pool == POOL_OLD;
}

Object *management_new_usage(Thread *thread, PoolUsage usage) {
    return invoke_new(thread, known_class(thread, KNOWN_MemoryUsage), "(JJJJ)V", usage.initial, usage.used,
                      usage.committed, usage.limit);
}

void management_fill_usages(Thread *thread, Handle array, const HeapUsage *usage) {
    for (int pool = 0; pool < ALL_POOL_COUNT && !exception_pending(thread); pool++) {
        Object *figures =
            management_new_usage(thread, pool < POOL_COUNT   ? statistics_pool_usage(usage, pool)
                                         : pool == POOL_CODE ? code_usage()
                                                             : metaspace_usage(usage->metaspace));
        array_set_reference(handle_get(array), pool, figures);
    }
}

// Beans

static int number_of(Ref *_Atomic *beans, int count, Handle bean) {
    for (int number = 0; number < count; number++)
        if (handle_get((Handle){beans[number]}) == handle_get(bean)) return number;
    fatal("a management bean that the VM did not make");
}

int management_pool_number(Handle bean) { return number_of(pool_beans, ALL_POOL_COUNT, bean); }
int management_manager_number(Handle bean) { return number_of(manager_beans, ALL_MANAGER_COUNT, bean); }

// Of racing threads, the first wins.
static Handle keep(Ref *_Atomic *place, Object *bean) {
    if (!bean) return NULL_HANDLE;
    Ref *slot = roots_add(&vm_roots, bean), *empty = NULL;
    if (!atomic_compare_exchange_strong(place, &empty, slot)) roots_remove(&vm_roots, slot);
    return (Handle){*place};
}

static Handle pool_bean(Thread *thread, int pool) {
    if (pool_beans[pool]) return (Handle){pool_beans[pool]};
    Handle name = handle_new(thread, string_new(thread, text_of(management_pool_statistics(pool).name)));
    if (!handle_get(name)) return NULL_HANDLE;
    // A threshold of -1 is not supported. Young pools fill up by design.
    int64_t usage_threshold = pool == POOL_OLD || pool >= POOL_COUNT ? 0 : -1,
            collection_threshold = pool < POOL_COUNT ? 0 : -1;
    return keep(&pool_beans[pool],
                invoke_new(thread, known_class(thread, KNOWN_MemoryPoolImpl), "(Ljava/lang/String;ZJJ)V",
                           name, pool < POOL_COUNT, usage_threshold, collection_threshold));
}

static Class *manager_class(Thread *thread, int manager) {
    if (manager >= MANAGER_COUNT) return known_class(thread, KNOWN_MemoryManagerImpl);
    // Only with the module jdk.management.
    Class *extended =
        loader_find_boot_class(thread, TEXT("com/sun/management/internal/GarbageCollectorExtImpl"));
    return extended || exception_pending(thread) ? extended : known_class(thread, KNOWN_GarbageCollectorImpl);
}

Handle management_manager_bean(Thread *thread, int manager) {
    if (manager_beans[manager]) return (Handle){manager_beans[manager]};
    Handle name = handle_new(thread, string_new(thread, text_of(manager_name(manager))));
    if (!handle_get(name)) return NULL_HANDLE;
    return keep(&manager_beans[manager],
                invoke_new(thread, manager_class(thread, manager), "(Ljava/lang/String;)V", name));
}

static jobjectArray bean_array(Thread *thread, KnownClass type, const Handle *beans, int count) {
    Handle array = exception_pending(thread) ? NULL_HANDLE : reflection_allocate_array(thread, type, count);
    for (int i = 0; array.slot && i < count; i++)
        array_set_reference(handle_get(array), i, handle_get(beans[i]));
    return (jobjectArray)array.slot;
}

// All, or those of one manager.
static jobjectArray pools(JNIEnv *environment, jobject manager) {
    JNI_ENTER(environment);
    Handle beans[ALL_POOL_COUNT];
    int count = 0;
    for (int pool = 0; pool < ALL_POOL_COUNT && !exception_pending(thread); pool++)
        if (!manager || manages(management_manager_number(jni_handle(manager)), pool))
            beans[count++] = pool_bean(thread, pool);
    return bean_array(thread, KNOWN_MemoryPoolMXBean, beans, count);
}

static jobjectArray managers(JNIEnv *environment, jobject pool) {
    JNI_ENTER(environment);
    Handle beans[ALL_MANAGER_COUNT];
    int count = 0;
    for (int manager = 0; manager < ALL_MANAGER_COUNT && !exception_pending(thread); manager++)
        if (pool ? manages(manager, management_pool_number(jni_handle(pool))) : manager_name(manager) != NULL)
            beans[count++] = management_manager_bean(thread, manager);
    return bean_array(thread, KNOWN_MemoryManagerMXBean, beans, count);
}

// Usage

static PoolStatistics statistics_of_bean(jobject pool) {
    return management_pool_statistics(management_pool_number(jni_handle(pool)));
}

static jobject pool_usage(JNIEnv *environment, jobject pool) {
    JNI_ENTER(environment);
    return jni_local(thread, management_new_usage(thread, statistics_of_bean(pool).now));
}

static jobject pool_peak_usage(JNIEnv *environment, jobject pool) {
    JNI_ENTER(environment);
    return jni_local(thread, management_new_usage(thread, statistics_of_bean(pool).peak));
}

static jobject pool_collection_usage(JNIEnv *environment, jobject pool) {
    JNI_ENTER(environment);
    if (management_pool_number(jni_handle(pool)) >= POOL_COUNT) return NULL;
    return jni_local(thread, management_new_usage(thread, statistics_of_bean(pool).after_collection));
}

void management_reset_peak_usage(Handle bean) {
    int pool = management_pool_number(bean);
    if (pool < POOL_COUNT)
        statistics_reset_peak(pool);
    else
        peaks[pool].used = 0;
}

static jobject memory_usage(JNIEnv *environment, jboolean of_heap) {
    JNI_ENTER(environment);
    PoolUsage total = {.initial = of_heap ? options.initial_heap_size : 0};
    for (int pool = of_heap ? 0 : POOL_COUNT; pool < (of_heap ? POOL_COUNT : ALL_POOL_COUNT); pool++) {
        PoolUsage now = management_pool_statistics(pool).now;
        total.used += now.used;
        total.committed += now.committed;
        if (__builtin_add_overflow(total.limit, now.limit, &total.limit)) total.limit = UNDEFINED;
    }
    if (of_heap) total.limit = MAXIMUM(heap_limit(), total.committed); // the pools' limits overlap
    return jni_local(thread, management_new_usage(thread, total));
}

// Collections

int64_t management_collection_count(Handle collector) {
    return (int64_t)statistics_of_manager(management_manager_number(collector)).count;
}

int64_t management_collection_millis(Handle collector) {
    return statistics_of_manager(management_manager_number(collector)).nanos / 1000000;
}

static jint collection_attributes(UNUSED JNIEnv *environment, UNUSED jobject collector,
                                  ExtraAttribute *results, UNUSED jint count) {
    results[0] = (ExtraAttribute){"GcThreadCount", 'I', "Number of GC threads"};
    return COLLECTION_ATTRIBUTE_COUNT;
}

static void last_collection(JNIEnv *environment, jobject collector, CollectionReport *result) {
    JNI_ENTER(environment);
    ManagerStatistics statistics = statistics_of_manager(management_manager_number(jni_handle(collector)));
    result->count = (jlong)statistics.count;
    if (statistics.count == 0) return;
    result->start_millis = statistics.last.start.real / 1000000;
    result->end_millis = (statistics.last.start.real + statistics.last.spent.real) / 1000000;
    result->attributes[0].i = (jint)options.parallel_gc_threads;
    result->attribute_count = COLLECTION_ATTRIBUTE_COUNT;
    management_fill_usages(thread, jni_handle(result->usages_before), &statistics.last.before);
    management_fill_usages(thread, jni_handle(result->usages_after), &statistics.last.after);
}

void management_add_memory(ManagementTable *table) {
    table->pools = pools;
    table->managers = managers;
    table->pool_usage = pool_usage;
    table->pool_peak_usage = pool_peak_usage;
    table->pool_collection_usage = pool_collection_usage;
    table->memory_usage = memory_usage;
    table->collection_attributes = collection_attributes;
    table->last_collection = last_collection;
    management_add_notifications(table);
}
