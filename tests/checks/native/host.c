// A program with large thread-local variables and a blocked signal. Its argument is the class path option.
#include <jni.h>
#include <signal.h>
#include <stdio.h>

JNIEXPORT __attribute__((tls_model("initial-exec"))) _Thread_local char large[4 << 20];

JNIEXPORT int main(int count, char **arguments) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGBUS);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    JavaVM *vm;
    JNIEnv *env;
    JavaVMOption options[] = {{arguments[1], NULL}, {"-XX:+AdjustStackSizeForTLS", NULL}};
    if (JNI_CreateJavaVM(&vm, (void **)&env, &(JavaVMInitArgs){JNI_VERSION_24, 2, options, JNI_FALSE}))
        return 1;
    jclass type = (*env)->FindClass(env, "Host");
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, "runThread", "()V"));
    (*env)->ExceptionDescribe(env);
    (*vm)->DetachCurrentThread(vm);

    sigprocmask(SIG_BLOCK, NULL, &signals);
    printf("blocked again: %d\n", sigismember(&signals, SIGBUS));
    return large[count];
}
