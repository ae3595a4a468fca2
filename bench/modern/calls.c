// The native side of the cases that measure a call: each function does next to nothing.
#include <jni.h>

JNIEXPORT jint add(jint left, jint right) { return left + right; }

JNIEXPORT jlong repeat(jint (*function)(jint, jint), jint count) {
    jlong sum = 0;
    for (jint i = 0; i < count; i++) sum += function(i, 1);
    return sum;
}

JNIEXPORT jint Java_JniDowncall_add(JNIEnv *environment, jclass type, jint left, jint right) {
    return left + right;
}

JNIEXPORT jobject Java_JniDowncall_choose(JNIEnv *environment, jobject self, jobject other, jboolean first) {
    return first ? self : other;
}

JNIEXPORT jlong Java_JniUpcall_repeat(JNIEnv *environment, jclass type, jint count) {
    jmethodID method = (*environment)->GetStaticMethodID(environment, type, "add", "(II)I");
    jlong sum = 0;
    for (jint i = 0; i < count; i++)
        sum += (*environment)->CallStaticIntMethod(environment, type, method, i, 1);
    return sum;
}
