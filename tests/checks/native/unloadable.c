#include <jni.h>

JNIEXPORT jint Java_LibraryUnloading_00024User_run(JNIEnv *environment, jclass type) {
    static int calls;
    return ++calls;
}
