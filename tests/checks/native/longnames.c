#include <jni.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_LongNames_##name(JNIEnv *env, jclass cls, __VA_ARGS__)

NATIVE(void, find, jstring name) { (*env)->FindClass(env, (*env)->GetStringUTFChars(env, name, NULL)); }

NATIVE(void, define, jstring name) {
    (*env)->DefineClass(env, (*env)->GetStringUTFChars(env, name, NULL), NULL, (jbyte[1]){0}, 1);
}
