// The agent of DebuggerInterface.java.
#include <jvmti.h>

#define CALL(name, ...) (*jvmti)->name(jvmti, ##__VA_ARGS__)
#define NATIVE(name, ...) \
    JNIEXPORT jint Java_DebuggerInterface_##name(JNIEnv *jni, jclass holder, __VA_ARGS__)

static jvmtiEnv *jvmti;
static jint reads, stored, locations, dump_requests, virtual_entries;

static void on_read(jvmtiEnv *_, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
                    jclass type, jobject object, jfieldID field) {
    reads += object != NULL;
    locations += (jint)location;
}

static void on_write(jvmtiEnv *_, JNIEnv *jni, jthread thread, jmethodID method, jlocation location,
                     jclass type, jobject object, jfieldID field, char letter, jvalue value) {
    stored = value.i;
}

static void on_entry(jvmtiEnv *_, JNIEnv *jni, jthread thread, jmethodID method) {
    jvmtiThreadInfo info;
    if ((*jni)->IsVirtualThread(jni, thread) && !CALL(GetThreadInfo, thread, &info) && info.thread_group)
        virtual_entries++;
}

static void on_dump_request(jvmtiEnv *_) { dump_requests++; }

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_21);
    jvmtiCapabilities wanted = {.can_access_local_variables = 1,
                                .can_generate_field_access_events = 1,
                                .can_generate_field_modification_events = 1,
                                .can_generate_method_entry_events = 1,
                                .can_support_virtual_threads = 1,
                                .can_signal_thread = 1};
    jvmtiEventCallbacks callbacks = {.FieldAccess = on_read,
                                     .FieldModification = on_write,
                                     .MethodEntry = on_entry,
                                     .DataDumpRequest = on_dump_request};
    CALL(AddCapabilities, &wanted);
    CALL(SetEventCallbacks, &callbacks, sizeof callbacks);
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_FIELD_ACCESS, NULL);
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_FIELD_MODIFICATION, NULL);
    CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, NULL);
    return JNI_OK;
}

NATIVE(setCallersLocal, jint slot, jobject value) { return CALL(SetLocalObject, NULL, 1, slot, value); }

NATIVE(stop, jthread thread, jobject exception) { return CALL(StopThread, thread, exception); }

NATIVE(watchEntries, jboolean is_on) {
    CALL(SetEventNotificationMode, is_on ? JVMTI_ENABLE : JVMTI_DISABLE, JVMTI_EVENT_METHOD_ENTRY, NULL);
    return virtual_entries;
}

NATIVE(waitRaw, jlong milliseconds) {
    jrawMonitorID monitor;
    CALL(CreateRawMonitor, "alone", &monitor);
    CALL(RawMonitorEnter, monitor);
    jvmtiError error = CALL(RawMonitorWait, monitor, milliseconds);
    CALL(DestroyRawMonitor, monitor);
    return error;
}

NATIVE(countVariables, jobject method) {
    jint count;
    jvmtiError error = CALL(GetLocalVariableTable, (*jni)->FromReflectedMethod(jni, method), &count,
                            &(jvmtiLocalVariableEntry *){0});
    return error ? -(jint)error : count;
}

JNIEXPORT jint Java_DebuggerInterface_countDumpRequests(JNIEnv *jni, jclass holder) { return dump_requests; }

// Answers with what the events said, as decimal digits.
NATIVE(doubleWatchedField, jobject object) {
    jfieldID field = (*jni)->GetFieldID(jni, holder, "watched", "I");
    CALL(SetFieldAccessWatch, holder, field);
    CALL(SetFieldModificationWatch, holder, field);
    (*jni)->SetIntField(jni, object, field, 2 * (*jni)->GetIntField(jni, object, field));
    return reads * 1000 + stored * 10 + locations;
}
