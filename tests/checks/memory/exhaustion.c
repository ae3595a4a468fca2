#include <errno.h>
#include <jni.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define MOST_REFERENCES 12000000

JNIEXPORT jobject Java_Exhaustion_allocate(JNIEnv *environment, jclass type, jint size) {
    return (*environment)->NewByteArray(environment, size);
}

JNIEXPORT jclass Java_Exhaustion_define(JNIEnv *environment, jclass type, jobject loader, jbyteArray file) {
    jsize size = (*environment)->GetArrayLength(environment, file);
    jbyte *bytes = (*environment)->GetByteArrayElements(environment, file, NULL);
    jclass defined = (*environment)->DefineClass(environment, NULL, loader, bytes, size);
    (*environment)->ReleaseByteArrayElements(environment, file, bytes, JNI_ABORT);
    return defined;
}

// For the calling thread alone, as if the system had run out of them.
JNIEXPORT void Java_Exhaustion_refuseNewThreads(void) {
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), // the system call's number
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 2, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAGAIN)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}

JNIEXPORT jint Java_Exhaustion_callBack(JNIEnv *environment, jclass type, jint depth) {
    jmethodID recurse = (*environment)->GetStaticMethodID(environment, type, "recurse", "(I)I");
    return recurse ? (*environment)->CallStaticIntMethod(environment, type, recurse, depth) : 0;
}

// A VM may refuse some, but must give more once they are deleted.
JNIEXPORT jboolean Java_Exhaustion_globalReferencesComeBack(JNIEnv *environment, jclass type,
                                                            jobject object) {
    jobject *references = malloc(MOST_REFERENCES * sizeof *references);
    int count = 0;
    while (count < MOST_REFERENCES && (references[count] = (*environment)->NewGlobalRef(environment, object)))
        count++;
    for (int i = 0; i < count; i++) (*environment)->DeleteGlobalRef(environment, references[i]);
    free(references);
    return count > MOST_REFERENCES / 2 && (*environment)->NewGlobalRef(environment, object) != NULL;
}
