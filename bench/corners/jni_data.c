// The native side of JniData, written as bindings usually are: it looks its members up at every call.
#include <jni.h>

JNIEXPORT jstring Java_JniData_visit(JNIEnv *environment, jobject self, jstring text, jintArray numbers) {
    JNIEnv jni = *environment;
    jclass type = jni->FindClass(environment, "JniData");
    jint count = jni->GetArrayLength(environment, numbers), sum = 0;
    jint *elements = jni->GetIntArrayElements(environment, numbers, NULL);
    for (jint i = 0; i < count; i++) sum += elements[i];
    jni->SetIntArrayRegion(environment, jni->NewIntArray(environment, count), 0, count, elements);
    jni->ReleaseIntArrayElements(environment, numbers, elements, JNI_ABORT);

    jobject kept = jni->NewGlobalRef(environment, self);
    sum = jni->CallIntMethod(environment, kept, jni->GetMethodID(environment, type, "scale", "(I)I"), sum);
    jni->SetIntField(environment, kept, jni->GetFieldID(environment, type, "total", "I"), sum);
    jni->DeleteGlobalRef(environment, kept);

    const char *letters = jni->GetStringUTFChars(environment, text, NULL);
    jstring copy = jni->NewStringUTF(environment, letters);
    jni->ReleaseStringUTFChars(environment, text, letters);
    return copy;
}
