#include <jni.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_ClassNatives_##name(JNIEnv *env, jclass cls, __VA_ARGS__)

static void do_nothing(JNIEnv *env, jclass cls) {}

NATIVE(void, replace, jclass holder, jstring name) {
    JNINativeMethod method = {(char *)(*env)->GetStringUTFChars(env, name, NULL), "()V", (void *)do_nothing};
    (*env)->RegisterNatives(env, holder, &method, 1);
}

NATIVE(void, find, jstring name) { (*env)->FindClass(env, (*env)->GetStringUTFChars(env, name, NULL)); }

NATIVE(void, define, jstring name) {
    (*env)->DefineClass(env, (*env)->GetStringUTFChars(env, name, NULL), NULL, (jbyte[1]){0}, 1);
}
