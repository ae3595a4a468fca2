#include <jni.h>

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_JniEdges_##name(JNIEnv *env, jclass cls __VA_OPT__(, ) __VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

// Deletes references out of order, as walking a list does. Together the arrays are far larger than the heap.
NATIVE(jint, churn, jint rounds) {
    jintArray current = JNI(NewIntArray, 1);
    jint count = 0;
    for (jint i = 0; i < rounds; i++) {
        jintArray next = JNI(NewIntArray, 25000);
        JNI(GetIntArrayRegion, current, 0, 1, &count);
        count++;
        JNI(SetIntArrayRegion, next, 0, 1, &count);
        JNI(DeleteLocalRef, current);
        current = next;
    }
    return count;
}

// Each level leaves a frame pushed and a deleted slot behind when it returns.
NATIVE(jint, nested, jint depth) {
    jstring dropped = JNI(NewStringUTF, "dropped"), kept = JNI(NewStringUTF, "kept");
    JNI(DeleteLocalRef, dropped);
    JNI(PushLocalFrame, 4);
    jmethodID nested = JNI(GetStaticMethodID, cls, "nested", "(I)I");
    jint below = depth ? JNI(CallStaticIntMethod, cls, nested, depth - 1) : 0;
    jstring result = JNI(PopLocalFrame, JNI(NewStringUTF, "result"));
    JNI(PushLocalFrame, 4);
    JNI(NewStringUTF, "");
    return below + JNI(GetStringLength, kept) + JNI(GetStringLength, result);
}

NATIVE(jintArray, fields, jobject object) {
    jclass type = JNI(GetObjectClass, object);
    jint values[] = {JNI(GetIntField, object, JNI(GetFieldID, type, "shadowed", "I")),
                     JNI(GetStaticIntField, type, JNI(GetStaticFieldID, type, "shadowed", "I")),
                     JNI(GetStaticIntField, type, JNI(GetStaticFieldID, type, "INHERITED", "I"))};
    jintArray array = JNI(NewIntArray, 3);
    JNI(SetIntArrayRegion, array, 0, 3, values);
    return array;
}

NATIVE(jstring, call, jclass type, jstring name, jobject receiver) {
    const char *text = JNI(GetStringUTFChars, name, NULL);
    jmethodID method = JNI(GetMethodID, type, text, "()Ljava/lang/String;");
    JNI(ReleaseStringUTFChars, name, text);
    return JNI(CallObjectMethod, receiver, method);
}

NATIVE(jobject, reflect, jobject member, jboolean is_method) {
    return is_method ? JNI(ToReflectedMethod, cls, JNI(FromReflectedMethod, member), JNI_FALSE)
                     : JNI(ToReflectedField, JNI(FindClass, "JniEdges$Base"), JNI(FromReflectedField, member),
                           JNI_FALSE);
}

NATIVE(void, fail, jint how) {
    jclass string = JNI(FindClass, "java/lang/String");
    JNINativeMethod missing = {"fail", "(I)J", NULL}, ordinary = {"main", "([Ljava/lang/String;)V", NULL};
    jint cell;
    switch (how) {
    case 0: JNI(GetStaticMethodID, string, "length", "()I"); break;
    case 1: JNI(GetFieldID, string, "value", "I"); break;
    case 2: JNI(GetStaticFieldID, string, "value", "[B"); break;
    case 3: JNI(RegisterNatives, cls, &missing, 1); break;
    case 4: JNI(RegisterNatives, cls, &ordinary, 1); break;
    case 5: JNI(SetObjectArrayElement, JNI(NewObjectArray, 2, string, NULL), 1, cls); break;
    case 6: JNI(GetObjectArrayElement, JNI(NewObjectArray, 2, string, NULL), 2); break;
    case 7: JNI(GetIntArrayRegion, JNI(NewIntArray, 1), 0, -1, &cell); break;
    case 8: JNI(FindClass, "java.lang.String"); break;
    case 9: JNI(MonitorExit, string); break;
    case 10: JNI(NewString, (const jchar[]){'a'}, -1); break;
    }
}

NATIVE(jint, unconstructedString) {
    jstring string = JNI(AllocObject, JNI(FindClass, "java/lang/String"));
    return JNI(GetStringLength, string) + JNI(GetStringUTFLength, string) +
           !JNI(GetStringChars, string, NULL) + !JNI(GetStringUTFChars, string, NULL);
}

NATIVE(jint, callEarly, jclass type) {
    static jmethodID answer;
    if (!answer) answer = JNI(GetStaticMethodID, type, "answer", "()I");
    return JNI(CallStaticIntMethod, type, answer);
}
