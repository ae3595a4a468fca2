#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sigjmp_buf own_exit;
static volatile sig_atomic_t is_faulting;
static struct sigaction previous;
static int (*ask_vm)(int, siginfo_t *, void *, int);
static int chains;

static void handle(int number, siginfo_t *signal, void *context) {
    if (ask_vm && ask_vm(number, signal, context, 0)) return;
    if (is_faulting) siglongjmp(own_exit, 1);
    if (!chains) _exit(9); // the VM's own faults must not come here
    previous.sa_sigaction(number, signal, context);
}

JNIEXPORT void Java_NativeHandlers_install(JNIEnv *env, jclass type, jstring name) {
    (void)type;
    const char *how = (*env)->GetStringUTFChars(env, name, NULL);
    chains = strcmp(how, "chain") == 0;
    if (strcmp(how, "ask") == 0) ask_vm = dlsym(RTLD_DEFAULT, "JVM_handle_linux_signal");
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, &previous);
}

JNIEXPORT jboolean Java_NativeHandlers_survivesOwnFault(void) {
    static int *volatile nowhere;
    is_faulting = 1;
    jboolean has_faulted = JNI_TRUE;
    if (!sigsetjmp(own_exit, 1)) has_faulted = *nowhere != 0;
    is_faulting = 0;
    return has_faulted;
}

static void do_nothing(void) {}

JNIEXPORT void Java_NativeHandlers_rebindInTheJdk(JNIEnv *env) {
    JNINativeMethod method = {"yield0", "()V", do_nothing};
    (*env)->RegisterNatives(env, (*env)->FindClass(env, "java/lang/Thread"), &method, 1);
}
