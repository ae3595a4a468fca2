#include "api/invocation.h"

#include "api/checked/checks.h"
#include "api/jvmti/agents.h"
#include "base/options.h"
#include "jdk/boot.h"
#include "jdk/libraries.h"
#include "runtime/java_thread.h"
#include "runtime/jni_bridge.h"
#include "runtime/local_references.h"

typedef enum { VM_ABSENT, VM_STARTING, VM_STARTED, VM_DESTROYED } VmState;

static _Atomic VmState vm_state;

static bool vm_is_alive(void) { return vm_state != VM_ABSENT && !vm_has_ended(); }

static jint attach(void **environment, const JavaVMAttachArgs *request, bool is_daemon) {
    *environment = NULL;
    if (!vm_is_alive()) return JNI_ERR;
    Thread *thread = current_thread;
    if (!thread) {
        if (request && !jni_version_is_supported(request->version)) request = NULL;
        thread = thread_attach();
        bool attached;
        {
            HANDLE_SCOPE(thread);
            Object *group = request ? jni_object(request->group) : NULL;
            attached =
                java_thread_attach(thread, handle_new(thread, group ? group : java_thread_main_group()),
                                   request ? request->name : NULL, is_daemon);
        }
        if (!attached) {
            thread_detach(thread);
            return JNI_ERR;
        }
        thread_become_safe(thread);
    }
    *environment = jni_environment(thread);
    return JNI_OK;
}

static jint attach_current_thread(UNUSED JavaVM *vm, void **environment, void *request) {
    return attach(environment, request, false);
}

static jint attach_current_thread_as_daemon(UNUSED JavaVM *vm, void **environment, void *request) {
    return attach(environment, request, true);
}

static jint detach_current_thread(UNUSED JavaVM *vm) {
    Thread *thread = current_thread;
    if (vm_has_ended()) return JNI_ERR;
    if (!thread) return JNI_OK;
    if (thread->java_sp) return JNI_ERR;
    thread_become_running(thread);
    java_thread_exit(thread);
    local_frames_release(thread);
    thread_detach(thread);
    return JNI_OK;
}

static jint destroy_java_vm(UNUSED JavaVM *vm) {
    if (current_thread && current_thread->java_sp) return JNI_ERR;
    JNIEnv *environment;
    JavaVMAttachArgs request = {.version = JNI_VERSION_24, .name = "DestroyJavaVM"};
    jint status = attach((void **)&environment, &request, false);
    if (status != JNI_OK) return status;
    vm_destroy(jni_enter(environment));
    vm_state = VM_DESTROYED;
    return JNI_OK;
}

static jint get_environment(UNUSED JavaVM *vm, void **environment, jint version) {
    *environment = NULL;
    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI)
        return jvmti_create_environment((jvmtiEnv **)environment, version);
    // A debugger's agent would take that for an error, and change the exit status; its next call never
    // returns.
    if ((!vm_is_alive() && !options.is_debuggable) || !current_thread) return JNI_EDETACHED;
    if (version != JNI_VERSION_1_1 && !jni_version_is_supported(version)) return JNI_EVERSION;
    *environment = jni_environment(current_thread);
    return JNI_OK;
}

static const struct JNIInvokeInterface_ invocation_functions = {
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_environment,
    .AttachCurrentThreadAsDaemon = attach_current_thread_as_daemon,
};

JavaVM java_vm = &invocation_functions;
int64_t vm_booting_nanos;

// Takes the hooks out of the options, and parses the rest.
static bool apply_options(const JavaVMInitArgs *request) {
    SCOPED_ARENA(arena);
    VECTOR(const char *) arguments = {0};
    for (int index = 0; index < request->nOptions; index++) {
        const JavaVMOption *option = &request->options[index];
        if (strcmp(option->optionString, "vfprintf") == 0)
            vm_hooks.print = option->extraInfo;
        else if (strcmp(option->optionString, "exit") == 0)
            vm_hooks.exit = option->extraInfo;
        else if (strcmp(option->optionString, "abort") == 0)
            vm_hooks.abort = option->extraInfo;
        else
            VECTOR_PUSH(&arena, &arguments, option->optionString);
    }
    return options_parse((int)arguments.count, arguments.items, request->ignoreUnrecognized);
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **environment, void *arguments) {
    const JavaVMInitArgs *request = arguments;
    *vm = NULL;
    *environment = NULL;
    if (!jni_version_is_supported(request->version)) return JNI_EVERSION;
    VmState expected = VM_ABSENT;
    if (!atomic_compare_exchange_strong(&vm_state, &expected, VM_STARTING))
        return expected == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
    if (!apply_options(request)) {
        vm_state = VM_ABSENT;
        return JNI_EINVAL;
    }
    if (options.check_jni) jni_use_checked_functions();
    Thread *thread = vm_create();
    vm_state = VM_STARTED;
    vm_booting_nanos = os_uptime_nanos();
    thread_become_safe(thread);
    *vm = &java_vm;
    *environment = jni_environment(thread);
    return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
    bool exists = vm_state == VM_STARTED;
    if (count) *count = exists;
    if (exists && capacity > 0) vms[0] = &java_vm;
    return JNI_OK;
}

// The launcher learns the default stack size from the structure of JNI 1.1, which is otherwise unsupported.
typedef struct {
    jint version;
    char **properties;
    jint check_source, native_stack_size, java_stack_size;
} FirstInitArguments;

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    FirstInitArguments *first = arguments;
    if (first->version == JNI_VERSION_1_1) {
        first->version = JNI_VERSION_1_2;
        first->java_stack_size = (jint)(options.thread_stack_kib * (int64_t)KIB);
        return JNI_ERR;
    }
    return jni_version_is_supported(first->version) ? JNI_OK : JNI_ERR;
}
