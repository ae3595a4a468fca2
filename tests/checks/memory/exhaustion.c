#include <jni.h>
#include <stdlib.h>

#define MOST_REFERENCES 12000000

JNIEXPORT jobject Java_Exhaustion_allocate(JNIEnv *environment, jclass type, jint size) {
    return (*environment)->NewByteArray(environment, size);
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
