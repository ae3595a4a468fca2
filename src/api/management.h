// The table through which the JDK's libmanagement and libmanagement_ext serve the platform's MXBeans.
// Its layout, and the numbers and structures here, are those libraries' binary interface (version 4).
// Each file fills in its part. The entries are called like JNI functions.
#pragma once

#include "base/options.h"
#include "loader/invoke.h"
#include "runtime/jni_bridge.h"

typedef struct OptionReport OptionReport;
typedef struct CollectionReport CollectionReport;
typedef struct ExtraAttribute ExtraAttribute;
typedef struct CommandReport CommandReport;
typedef struct ParameterReport ParameterReport;

// What `reset` is asked to reset.
typedef enum {
    STATISTIC_PEAK_THREADS = 801,
    STATISTIC_CONTENTION_TIME = 803,
    STATISTIC_PEAK_POOL_USAGE = 805,
} Statistic;

// Entries that neither library calls are `unused`.
typedef struct {
    void *unused_0[2];
    jint (*version)(JNIEnv *);
    jint (*optional_support)(JNIEnv *, uint32_t *bits);
    jint (*thread_info)(JNIEnv *, jlongArray ids, jint depth, jobjectArray results);
    jobjectArray (*pools)(JNIEnv *, jobject manager);
    jobjectArray (*managers)(JNIEnv *, jobject pool);
    jobject (*pool_usage)(JNIEnv *, jobject pool);
    jobject (*pool_peak_usage)(JNIEnv *, jobject pool);
    jlong (*total_allocated_bytes)(JNIEnv *);
    jlong (*allocated_bytes)(JNIEnv *, jlong id);
    void (*allocated_bytes_of_each)(JNIEnv *, jlongArray ids, jlongArray results);
    jobject (*memory_usage)(JNIEnv *, jboolean of_heap);
    jlong (*number)(JNIEnv *, jobject bean, int attribute);
    jboolean (*flag)(JNIEnv *, int attribute);
    jboolean (*set_flag)(JNIEnv *, int attribute, jboolean value);
    void *unused_1;
    jobjectArray (*monitor_deadlocks)(JNIEnv *);
    void *unused_2;
    jobjectArray (*option_names)(JNIEnv *);
    jint (*options)(JNIEnv *, jobjectArray names, OptionReport *results, jint count);
    void *internal_thread_times;
    jboolean (*reset)(JNIEnv *, jvalue subject, Statistic statistic);
    void (*set_pool_sensor)(JNIEnv *, jobject pool, int threshold_type, jobject sensor);
    jlong (*set_pool_threshold)(JNIEnv *, jobject pool, int threshold_type, jlong threshold);
    jobject (*pool_collection_usage)(JNIEnv *, jobject pool);
    jint (*collection_attributes)(JNIEnv *, jobject collector, ExtraAttribute *results, jint count);
    void (*last_collection)(JNIEnv *, jobject collector, CollectionReport *result);
    jlong (*cpu_time)(JNIEnv *, jlong id, jboolean with_system_time);
    void (*cpu_time_of_each)(JNIEnv *, jlongArray ids, jlongArray results, jboolean with_system_time);
    jint (*dump_heap)(JNIEnv *, jstring path, jboolean only_live);
    jobjectArray (*deadlocks)(JNIEnv *, jboolean only_monitors);
    void (*set_option)(JNIEnv *, jstring name, jvalue value);
    void *unused_3;
    jobjectArray (*dump_threads)(JNIEnv *, jlongArray ids, jboolean monitors, jboolean synchronizers,
                                 jint depth);
    void (*notify_of_collections)(JNIEnv *, jobject collector, jboolean enabled);
    jobjectArray (*command_names)(JNIEnv *);
    void (*describe_commands)(JNIEnv *, jobjectArray names, CommandReport *results);
    void (*describe_parameters)(JNIEnv *, jstring command, ParameterReport *results, jint count);
    jstring (*run_command)(JNIEnv *, jstring line);
    void (*notify_of_commands)(JNIEnv *, jboolean enabled);
} ManagementTable;

static_assert(sizeof(ManagementTable) == 41 * sizeof(void *));

extern int64_t management_start_millis; // since the epoch

// management_threads.c
void management_add_threads(ManagementTable *table);
void management_reset_wait_times(Thread *thread, int64_t id); // 0 is every thread

// management_options.c
void management_add_options(ManagementTable *table);
int32_t management_option_count(void);
const OptionRow *management_option_named(Text name); // or NULL

// Implemented in diagnostics/.
void management_add_diagnostics(ManagementTable *table);
jint management_dump_heap(JNIEnv *environment, jstring path, jboolean only_live);

// management_memory.c
void management_add_memory(ManagementTable *table);
void management_reset_peak_usage(Handle bean);
int64_t management_collection_count(Handle collector);
int64_t management_collection_millis(Handle collector);
#define COLLECTION_ATTRIBUTE_COUNT 1
