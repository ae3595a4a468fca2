// JVM_GetManagement, and the beans' plain counters and switches.
#include "api/management.h"

#include "api/invocation.h"
#include "base/log.h"
#include "base/options.h"
#include "gc/logs.h"
#include "jit/jit.h"
#include "runtime/event_log.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"
#include "thread/throw.h"

#include <unistd.h>

#define MANAGEMENT_VERSION 0x20040000
#define NANOS_PER_MILLI 1000000

typedef enum {
    NUMBER_CLASSES_LOADED = 1,
    NUMBER_CLASSES_UNLOADED,
    NUMBER_THREADS_STARTED,
    NUMBER_THREADS_LIVE,
    NUMBER_THREADS_PEAK,
    NUMBER_DAEMONS,
    NUMBER_START_TIME,
    NUMBER_COMPILATION_TIME,
    NUMBER_COLLECTION_TIME,
    NUMBER_COLLECTIONS,
    NUMBER_UPTIME,
    NUMBER_CLASS_BYTES_LOADED = 101,
    NUMBER_CLASS_BYTES_UNLOADED,
    NUMBER_OPTIONS = 104,
    NUMBER_PAUSES,
    NUMBER_STOPPING_TIME,
    NUMBER_STOPPED_TIME,
    NUMBER_RUNNING_TIME,
    NUMBER_PROCESS_ID = 201,
    NUMBER_COLLECTION_ATTRIBUTES = 401,
} NumberAttribute;

typedef enum {
    FLAG_VERBOSE_GC = 21,
    FLAG_VERBOSE_CLASS,
    FLAG_CONTENTION_MONITORING,
    FLAG_CPU_TIME,
    FLAG_ALLOCATED_BYTES,
} FlagAttribute;

int64_t management_start_millis;

// Both are always measured. The library consults these before it asks.
static bool reports_cpu_time = true, reports_allocated_bytes = true;

static jint version(UNUSED JNIEnv *environment) { return MANAGEMENT_VERSION; }

// From the lowest bit: usage thresholds, compilation time, contention, this and other threads' processor
// time, locked monitors, locked synchronizers, allocated bytes, diagnostic commands.
static jint optional_support(UNUSED JNIEnv *environment, uint32_t *bits) {
    *bits = 0x1FF;
    return 0;
}

static jlong number(JNIEnv *environment, jobject bean, int attribute) {
    JNI_ENTER(environment);
    switch ((NumberAttribute)attribute) {
    case NUMBER_CLASSES_LOADED: return (jlong)loader_class_count();
    case NUMBER_CLASSES_UNLOADED: return (jlong)loader_unloaded_class_count();
    case NUMBER_THREADS_STARTED: return java_thread_counts().started;
    case NUMBER_THREADS_LIVE: return java_thread_counts().live;
    case NUMBER_THREADS_PEAK: return java_thread_counts().peak;
    case NUMBER_DAEMONS: return java_thread_counts().daemons;
    case NUMBER_START_TIME: return management_start_millis + vm_booting_nanos / NANOS_PER_MILLI;
    case NUMBER_COMPILATION_TIME: return jit_total_nanos() / NANOS_PER_MILLI;
    case NUMBER_COLLECTION_TIME: return management_collection_millis(jni_handle(bean));
    case NUMBER_COLLECTIONS: return management_collection_count(jni_handle(bean));
    case NUMBER_UPTIME: return os_uptime_nanos() / NANOS_PER_MILLI;
    case NUMBER_OPTIONS: return management_option_count();
    case NUMBER_CLASS_BYTES_LOADED: return (jlong)(metaspace_used() + metaspace_unloaded_bytes());
    case NUMBER_CLASS_BYTES_UNLOADED: return (jlong)metaspace_unloaded_bytes();
    case NUMBER_PAUSES: return safepoint_totals.count;
    case NUMBER_STOPPING_TIME: return safepoint_totals.stopping_nanos / NANOS_PER_MILLI;
    case NUMBER_STOPPED_TIME: return safepoint_totals.nanos / NANOS_PER_MILLI;
    case NUMBER_RUNNING_TIME: return (os_uptime_nanos() - safepoint_totals.nanos) / NANOS_PER_MILLI;
    case NUMBER_PROCESS_ID: return getpid();
    case NUMBER_COLLECTION_ATTRIBUTES: return COLLECTION_ATTRIBUTE_COUNT;
    }
    throw_new(thread, KNOWN_UnsupportedOperationException,
              "Carafe does not keep HotSpot's internal counter %d", attribute);
    return -1;
}

static bool *flag_variable(int attribute) {
    switch ((FlagAttribute)attribute) {
    case FLAG_VERBOSE_GC: return &options.print_gc;
    case FLAG_VERBOSE_CLASS: return &options.verbose_class;
    case FLAG_CONTENTION_MONITORING: return &java_thread_times_waits;
    case FLAG_CPU_TIME: return &reports_cpu_time;
    case FLAG_ALLOCATED_BYTES: return &reports_allocated_bytes;
    }
    fatal("there is no management flag %d", attribute);
}

static jboolean flag(UNUSED JNIEnv *environment, int attribute) {
    if (attribute == FLAG_VERBOSE_CLASS) return log_is_on_standard_output(LOG_CLASS_LOAD);
    return *flag_variable(attribute) || (attribute == FLAG_VERBOSE_GC && log_is_on_standard_output(LOG_GC));
}

static jboolean set_flag(JNIEnv *environment, int attribute, jboolean value) {
    JNI_ENTER(environment);
    safepoint_begin(thread);
    bool previous = flag(environment, attribute);
    if (attribute == FLAG_VERBOSE_GC && !value && log_is_on_standard_output(LOG_GC)) log_configure("gc=off");
    *flag_variable(attribute) = value;
    if (attribute == FLAG_VERBOSE_GC) classic_log_switch(value);
    if (attribute == FLAG_VERBOSE_CLASS) event_log_switch_classes(value);
    safepoint_end(thread);
    return previous;
}

static jboolean reset(JNIEnv *environment, jvalue subject, Statistic statistic) {
    JNI_ENTER(environment);
    switch (statistic) {
    case STATISTIC_PEAK_THREADS: java_threads_reset_peak(); break;
    case STATISTIC_CONTENTION_TIME: management_reset_wait_times(thread, subject.j); break;
    case STATISTIC_PEAK_POOL_USAGE: management_reset_peak_usage(jni_handle(subject.l)); break;
    default: return JNI_FALSE;
    }
    return JNI_TRUE;
}

static void *internal_thread_times(JNIEnv *environment) {
    JNI_ENTER(environment);
    throw_new(thread, KNOWN_UnsupportedOperationException,
              "Carafe does not report the times of its internal threads");
    return NULL;
}

static ManagementTable table;

static void initialize(void) {
    management_start_millis = (os_epoch_nanos() - os_uptime_nanos()) / NANOS_PER_MILLI;

    table = (ManagementTable){.version = version,
                              .optional_support = optional_support,
                              .number = number,
                              .flag = flag,
                              .set_flag = set_flag,
                              .reset = reset,
                              .internal_thread_times = internal_thread_times,
                              .dump_heap = management_dump_heap};
    management_add_diagnostics(&table);
    management_add_threads(&table);
    management_add_options(&table);
    management_add_memory(&table);
}

JNIEXPORT void *JVM_GetManagement(jint requested_version) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
    return requested_version == MANAGEMENT_VERSION ? &table : NULL;
}
