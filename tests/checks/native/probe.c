// The agent of ToolInterface.java. Each native method answers with what it has noted.
#define _GNU_SOURCE
#include <jvmti.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(name, ...) (*jvmti)->name(jvmti, ##__VA_ARGS__)
#define NATIVE(name, ...) \
    JNIEXPORT jstring Java_ToolInterface_##name(JNIEnv *jni, jclass holder, ##__VA_ARGS__)

static JavaVM *machine;
static jvmtiEnv *jvmti;
static char notes[4096];
static atomic_int loaded, prepared, started, ended, contended, waited, freed, collections;

static void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes + strlen(notes), sizeof notes - strlen(notes), format, arguments);
    va_end(arguments);
}

static void note_error(const char *what, jvmtiError error) {
    char *name;
    CALL(GetErrorName, error, &name);
    note("%s %s; ", what, name + strlen("JVMTI_ERROR_"));
    CALL(Deallocate, (unsigned char *)name);
}

static jstring answer(JNIEnv *jni) {
    jstring text = (*jni)->NewStringUTF(jni, notes);
    notes[0] = 0;
    return text;
}

// ---- Events

static int is_late(jclass type) {
    char *name;
    CALL(GetClassSignature, type, &name, NULL);
    return strcmp(name, "LToolInterface$Late;") == 0;
}

static int is_probed(jthread thread) {
    jvmtiThreadInfo info;
    return CALL(GetThreadInfo, thread, &info) == JVMTI_ERROR_NONE && strcmp(info.name, "probed") == 0;
}

static void on_file(jvmtiEnv *_, JNIEnv *jni, jclass old, jobject loader, const char *name, jobject domain,
                    jint size, const unsigned char *file, jint *new_size, unsigned char **new_file) {
    if (!name || strcmp(name, "ToolInterface$Late") != 0) return;
    CALL(Allocate, *new_size = size, new_file);
    memcpy(memmem(memcpy(*new_file, file, size), size, "before", 6), "after!", 6);
}

static void on_load(jvmtiEnv *_, JNIEnv *jni, jthread thread, jclass type) { loaded += is_late(type); }
static void on_prepare(jvmtiEnv *_, JNIEnv *jni, jthread thread, jclass type) { prepared += is_late(type); }
static void on_start(jvmtiEnv *_, JNIEnv *jni, jthread thread) { started += is_probed(thread); }
static void on_end(jvmtiEnv *_, JNIEnv *jni, jthread thread) { ended += is_probed(thread); }
static void on_contention(jvmtiEnv *_, JNIEnv *jni, jthread thread, jobject object) {
    contended |= is_probed(thread);
}
static void on_waited(jvmtiEnv *_, JNIEnv *jni, jthread thread, jobject object, jboolean timed_out) {
    waited += is_probed(thread) && !timed_out;
}
static void on_free(jvmtiEnv *_, jlong tag) { freed += tag == 100; }
static void on_collection(jvmtiEnv *_) { collections = 1; }
static void on_death(jvmtiEnv *_, JNIEnv *jni) { puts("death"); }

static void note_phase(const char *when) {
    jvmtiPhase phase;
    CALL(GetPhase, &phase);
    note("%s in phase %d; ", when, phase);
}

static void on_vm_start(jvmtiEnv *_, JNIEnv *jni) { note_phase("start"); }
static void on_init(jvmtiEnv *_, JNIEnv *jni, jthread thread) { note_phase("init"); }

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    machine = vm;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21);
    note_phase(options);
    note_error("too early", CALL(GetAllThreads, &(jint){0}, &(jthread *){0}));
    note_error("too new", (*vm)->GetEnv(vm, &(void *){0}, JVMTI_VERSION + 0x10000) == JNI_EVERSION ? 0 : 113);
    note_error("fixed", CALL(SetSystemProperty, "java.vm.specification.name", "other"));
    CALL(SetSystemProperty, "probe", "changed");
    jvmtiCapabilities wanted = {.can_tag_objects = 1,
                                .can_generate_object_free_events = 1,
                                .can_generate_garbage_collection_events = 1,
                                .can_generate_monitor_events = 1,
                                .can_get_monitor_info = 1,
                                .can_get_line_numbers = 1,
                                .can_get_source_file_name = 1,
                                .can_maintain_original_method_order = 1};
    jvmtiEventCallbacks callbacks = {.VMStart = on_vm_start,
                                     .VMInit = on_init,
                                     .VMDeath = on_death,
                                     .ClassFileLoadHook = on_file,
                                     .ClassLoad = on_load,
                                     .ClassPrepare = on_prepare,
                                     .ThreadStart = on_start,
                                     .ThreadEnd = on_end,
                                     .MonitorContendedEnter = on_contention,
                                     .MonitorWaited = on_waited,
                                     .ObjectFree = on_free,
                                     .GarbageCollectionFinish = on_collection};
    CALL(AddCapabilities, &wanted);
    CALL(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t number = 0; number < sizeof callbacks / sizeof(void *); number++)
        if (((void **)&callbacks)[number])
            CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_MIN_EVENT_TYPE_VAL + number, NULL);
    return JNI_OK;
}

JNIEXPORT void Agent_OnUnload(JavaVM *vm) { puts("unloaded"); }

NATIVE(start) { return answer(jni); }

NATIVE(events) {
    note("loaded %d, prepared %d, started %d, ended %d, contended %d, waited %d, freed %d, collected %d",
         loaded, prepared, started, ended, contended, waited, freed, collections);
    return answer(jni);
}

// ---- Questions

NATIVE(describe, jclass type) {
    char *name, *descriptor, *signature;
    jint status, modifiers, count;
    CALL(GetClassSignature, type, &descriptor, &signature);
    CALL(GetClassStatus, type, &status);
    CALL(GetClassModifiers, type, &modifiers);
    note("%s %s status %d modifiers %x; ", descriptor, signature, status, modifiers);
    note_error("source", CALL(GetSourceFileName, type, &name));
    jfieldID *fields;
    jmethodID *methods;
    if (CALL(GetClassFields, type, &count, &fields) != JVMTI_ERROR_NONE) return answer(jni);
    for (jint i = 0; i < count; i++) {
        CALL(GetFieldName, type, fields[i], &name, &descriptor, &signature);
        note("%s %s %s; ", name, descriptor, signature);
    }
    CALL(GetClassMethods, type, &count, &methods);
    for (jint i = 0; i < count; i++) {
        jint slots, line_count;
        jlocation first, last;
        jvmtiLineNumberEntry *lines;
        CALL(GetMethodName, methods[i], &name, &descriptor, &signature);
        CALL(GetArgumentsSize, methods[i], &slots);
        CALL(GetMethodLocation, methods[i], &first, &last);
        CALL(GetLineNumberTable, methods[i], &line_count, &lines);
        note("%s%s %s %d slots, up to %ld, line %d; ", name, descriptor, signature, slots, last,
             lines[0].line_number);
    }
    return answer(jni);
}

NATIVE(frames, jthread thread) {
    jvmtiFrameInfo frames[3];
    jint count = 0, state;
    CALL(GetThreadState, thread, &state);
    note("state %x; ", state & ~JVMTI_THREAD_STATE_IN_NATIVE);
    note_error("trace", CALL(GetStackTrace, thread, 0, 3, frames, &count));
    for (jint i = 0; i < count; i++) {
        char *name;
        CALL(GetMethodName, frames[i].method, &name, NULL, NULL);
        note("%s@%ld ", name, frames[i].location);
    }
    return answer(jni);
}

NATIVE(monitor, jobject object) {
    jvmtiMonitorUsage usage;
    CALL(GetObjectMonitorUsage, object, &usage);
    note("owned %d times, %d entering, %d waiting", usage.entry_count, usage.waiter_count,
         usage.notify_waiter_count);
    return answer(jni);
}

NATIVE(refusals) {
    jobject text = (*jni)->NewStringUTF(jni, "no class");
    note_error("capability", CALL(SuspendThread, NULL));
    note_error("event", CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL));
    note_error("no event", CALL(SetEventNotificationMode, JVMTI_ENABLE, 1, NULL));
    note_error("late", CALL(AddCapabilities, &(jvmtiCapabilities){.can_generate_breakpoint_events = 1}));
    note_error("class", CALL(GetClassStatus, text, &(jint){0}));
    note_error("thread", CALL(GetFrameCount, text, &(jint){0}));
    note_error("result", CALL(GetClassStatus, holder, NULL));
    note_error("depth", CALL(GetFrameLocation, NULL, 1000, &(jmethodID){0}, &(jlocation){0}));
    note_error("jar", CALL(AddToBootstrapClassLoaderSearch, "/nowhere.jar"));
    note_error("property", CALL(GetSystemProperty, "nothing", &(char *){0}));
    return answer(jni);
}

static jrawMonitorID raw;
static int turn;

static void *take_turns(void *own) {
    CALL(RawMonitorEnter, raw);
    for (; turn < 1000; CALL(RawMonitorNotifyAll, raw))
        if (turn % 2 == (long)own)
            turn++;
        else
            CALL(RawMonitorWait, raw, 0);
    CALL(RawMonitorExit, raw);
    return NULL;
}

static void *attach_and_take_turns(void *own) {
    (*machine)->AttachCurrentThread(machine, &(void *){0}, NULL);
    take_turns(own);
    (*machine)->DetachCurrentThread(machine);
    return NULL;
}

NATIVE(rawMonitors) {
    pthread_t stranger;
    CALL(CreateRawMonitor, "turns", &raw);
    note_error("not owned", CALL(RawMonitorNotify, raw));
    pthread_create(&stranger, NULL, attach_and_take_turns, (void *)1);
    CALL(RawMonitorEnter, raw);
    take_turns(0);
    note_error("timed", CALL(RawMonitorWait, raw, 1));
    CALL(RawMonitorExit, raw);
    pthread_join(stranger, NULL);
    note("%d turns", turn);
    return answer(jni);
}

// ---- The heap

JNIEXPORT void Java_ToolInterface_tag(JNIEnv *jni, jclass holder, jobject object, jlong tag) {
    CALL(SetTag, object, tag);
}

static long edges, primitives, instances; // sums, since the order is open

static jint on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                         jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length,
                         void *data) {
    // Carafe shows the constants of classes as roots instead.
    if (*tag && kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
        edges +=
            (kind * 1000 + (info ? info->field.index * 100 : 0) + *referrer_tag * 10 + *tag) * *referrer_tag;
    return *tag ? JVMTI_VISIT_OBJECTS : 0;
}

static jint on_primitive(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                         jlong *tag, jvalue value, jvmtiPrimitiveType type, void *data) {
    primitives += info->field.index * 100 + value.i;
    return 0;
}

static jvmtiIterationControl on_instance(jlong class_tag, jlong size, jlong *tag, void *data) {
    instances++;
    *tag += 10;
    return JVMTI_ITERATION_CONTINUE;
}

NATIVE(walk, jobject from, jclass counted) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference,
                                    .primitive_field_callback = on_primitive};
    jint found;
    CALL(FollowReferences, 0, NULL, from, &callbacks, NULL);
    CALL(IterateOverInstancesOfClass, counted, JVMTI_HEAP_OBJECT_EITHER, on_instance, NULL);
    CALL(GetObjectsWithTags, 2, ((jlong[]){11, 12}), &found, NULL, NULL);
    note("edges %ld, primitives %ld, %ld instances, %d tagged anew", edges, primitives, instances, found);
    return answer(jni);
}
