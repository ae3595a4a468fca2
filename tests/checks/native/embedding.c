// Arguments: what to try, the path of libjvm.so, and the class path option.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static JavaVM *vm;
static jint (*create_vm)(JavaVM **, void **, void *);
static jint (*created_vms)(JavaVM **, jsize, jsize *);

static void call(JNIEnv *env, const char *name) {
    jclass type = (*env)->FindClass(env, "Embedding");
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, name, "()V"));
}

static void report(const char *when) {
    JavaVM *found = NULL;
    jsize count = -1;
    void *env;
    created_vms(&found, 1, &count);
    printf("%s: %d VMs", when, count);
    if (vm) printf(", GetEnv %d", (*vm)->GetEnv(vm, &env, JNI_VERSION_24));
    puts(count && found != vm ? ", but another" : "");
}

static void *visit(void *name) {
    JNIEnv *env, *again;
    JavaVMAttachArgs request = {JNI_VERSION_1_8, name, NULL};
    report("before attaching");
    jint status = name ? (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &request)
                       : (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    (*vm)->AttachCurrentThread(vm, (void **)&again, NULL);
    printf("attached: %d, %s\n", status, env == again ? "once" : "twice");
    call(env, "describeThread");
    printf("detached: %d\n", (*vm)->DetachCurrentThread(vm));
    printf("detached again: %d\n", (*vm)->DetachCurrentThread(vm));
    return NULL;
}

static void at_exit(void) {
    JavaVM *other;
    void *env;
    report("at exit");
    printf("another at exit: %d\n", create_vm(&other, &env, &(JavaVMInitArgs){.version = JNI_VERSION_24}));
}

static void on_exit_hook(jint status) { printf("exit hook: %d\n", status); }
static void on_abort(void) { puts("abort hook"); }

static jint on_print(FILE *stream, const char *format, va_list arguments) {
    char text[1000];
    int length = vsnprintf(text, sizeof text, format, arguments);
    if (strstr(text, "initialization of VM")) puts("print hook");
    (void)stream;
    return length;
}

JNIEXPORT int main(int count, char **arguments) {
    if (count != 4) return 2;
    setvbuf(stdout, NULL, _IONBF, 0);
    const char *mode = arguments[1];
    void *library = dlopen(arguments[2], RTLD_NOW | RTLD_GLOBAL);
    create_vm = dlsym(library, "JNI_CreateJavaVM");
    created_vms = dlsym(library, "JNI_GetCreatedJavaVMs");
    char *extra = strcmp(mode, "abort") == 0    ? "-Djava.system.class.loader=NoSuchLoader"
                  : strcmp(mode, "refuse") == 0 ? "-XnoSuchOption"
                                                : "-Dharmless";
    JavaVMOption options[] = {{"vfprintf", on_print},
                              {"exit", on_exit_hook},
                              {"abort", on_abort},
                              {arguments[3], NULL},
                              {extra, NULL}};
    JavaVMInitArgs request = {JNI_VERSION_24, 5, options, JNI_FALSE};
    JNIEnv *env;
    report("at first");
    if (create_vm(&vm, (void **)&env, &request) != JNI_OK) return 3;
    report("created");
    atexit(at_exit);
    call(env, "describeThread");

    JavaVM *other;
    void *unused;
    printf("unknown version: %d\n", (*vm)->GetEnv(vm, &unused, 0x7F0000));
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit, round ? "visitor" : NULL);
        pthread_join(thread, NULL);
    }
    // After this refusal HotSpot no longer counts the first VM, which at_exit would see.
    if (strcmp(mode, "exit") != 0) printf("second VM: %d\n", create_vm(&other, &unused, &request));

    call(env, "startThreads");
    if (strcmp(mode, "exit") == 0) call(env, "exit");
    printf("destroyed: %d\n", (*vm)->DestroyJavaVM(vm));
    report("at last");
    printf("detached at last: %d\n", (*vm)->DetachCurrentThread(vm));
    return 0;
}
