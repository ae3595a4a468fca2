#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static JavaVM *vm;

static void *borrow(void *borrowed) {
    JNIEnv *env = borrowed;
    JNI(FindClass, "java/lang/Object");
    return NULL;
}

static void *attach_and_borrow(void *borrowed) {
    void *own;
    (*vm)->AttachCurrentThread(vm, &own, NULL);
    return borrow(borrowed);
}

static void on_other_thread(JNIEnv *env, void *(*run)(void *)) {
    pthread_t thread;
    JNI(GetJavaVM, &vm);
    pthread_create(&thread, NULL, run, env);
    pthread_join(thread, NULL);
}

static void ignore(int number) { (void)number; }

// What is allowed, though it comes close to a mistake.
static void behave(JNIEnv *env, jclass type, jintArray numbers, jstring text) {
    jint *elements = JNI(GetIntArrayElements, numbers, NULL);
    elements[0] = 10;
    JNI(ReleaseIntArrayElements, numbers, elements, JNI_COMMIT);
    elements[1] = 20;
    JNI(ReleaseIntArrayElements, numbers, elements, JNI_ABORT);
    elements = JNI(GetPrimitiveArrayCritical, numbers, NULL);
    const jchar *chars = JNI(GetStringCritical, text, NULL);
    elements[2] = chars[1];
    JNI(ReleaseStringCritical, text, chars);
    JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    for (int i = 0; i < 1000; i++) JNI(DeleteLocalRef, JNI(NewLocalRef, type));
    JNI(PushLocalFrame, 1000);
    for (int i = 0; i < 1000; i++) JNI(NewLocalRef, type);
    JNI(FindClass, "Missing");
    JNI(DeleteLocalRef, text);
    JNI(PopLocalFrame, NULL);
    JNI(ExceptionClear);
}

JNIEXPORT jobject Java_JniChecked_wrongResult(JNIEnv *env, jclass type) { return JNI(NewLocalRef, type); }

JNIEXPORT void Java_JniChecked_commit(JNIEnv *env, jclass type, jstring name, jobject self, jintArray numbers,
                                      jstring text) {
    const char *mistake = JNI(GetStringUTFChars, name, NULL);
    jfieldID number = JNI(GetFieldID, type, "number", "I"),
             shared = JNI(GetStaticFieldID, type, "shared", "I");
    jmethodID nothing = JNI(GetMethodID, type, "nothing", "()V");
    jmethodID take = JNI(GetStaticMethodID, type, "take", "(Ljava/lang/String;)V");
    jobject local = JNI(NewLocalRef, self), global = JNI(NewGlobalRef, self);
    jint *elements = JNI(GetIntArrayElements, numbers, NULL);
    // clang-format off
#define ON(wanted) if (strcmp(mistake, wanted) == 0)
    ON("none") behave(env, type, numbers, text);
    ON("deleted local") JNI(DeleteLocalRef, local), JNI(GetObjectClass, local);
    ON("deleted global") JNI(DeleteGlobalRef, global), JNI(GetObjectClass, global);
    ON("wild reference") JNI(NewGlobalRef, (jobject)&vm);
    ON("global as local") JNI(DeleteLocalRef, global);
    ON("local as global") JNI(DeleteGlobalRef, local);
    ON("global as weak") JNI(DeleteWeakGlobalRef, global);
    ON("unattached thread") on_other_thread(env, borrow);
    ON("other thread") on_other_thread(env, attach_and_borrow);
    ON("null class") JNI(GetSuperclass, NULL);
    ON("object as class") JNI(AllocObject, self);
    ON("null object") JNI(GetIntField, NULL, number);
    ON("non-string") JNI(GetStringLength, self);
    ON("non-array") JNI(GetArrayLength, self);
    ON("wrong elements") JNI(GetLongArrayElements, numbers, NULL);
    ON("primitives as objects") JNI(GetObjectArrayElement, numbers, 0);
    ON("objects as primitives") JNI(GetPrimitiveArrayCritical, JNI(NewObjectArray, 1, type, NULL), NULL);
    ON("static field as instance") JNI(GetIntField, self, shared);
    ON("instance field as static") JNI(GetStaticIntField, type, number);
    ON("wrong field type") JNI(SetLongField, self, number, 1);
    ON("field of another class") JNI(GetIntField, text, number);
    ON("wrong receiver") JNI(CallVoidMethod, text, nothing);
    ON("wrong class") JNI(CallStaticVoidMethod, JNI(GetObjectClass, text), take, text);
    ON("wild method") JNI(CallVoidMethod, self, (jmethodID)number);
    ON("non-throwable") JNI(ThrowNew, type, "message");
    ON("overrun") elements[3] = 4, JNI(ReleaseIntArrayElements, numbers, elements, 0);
    ON("released twice") for (int i = 0; i < 2; i++) JNI(ReleaseIntArrayElements, numbers, elements, 0);
    ON("changed text") *(char *)mistake = '?', JNI(ReleaseStringUTFChars, name, mistake), mistake = "";
    ON("bad class name") JNI(FindClass, "a\xFF");
    ON("exception pending") JNI(FindClass, "Missing"), JNI(GetVersion), JNI(ExceptionClear);
    ON("exception untested") JNI(CallVoidMethod, self, nothing), JNI(GetVersion);
    ON("descriptor") JNI(FindClass, "Ljava/lang/String;");
    ON("handler") signal(SIGFPE, ignore);
    ON("many locals") for (int i = 0; i < 100; i++) JNI(NewLocalRef, self);
    ON("bad text") JNI(NewStringUTF, "\xF0\x9F\x8D\xB7");
    ON("wrong argument") JNI(CallStaticVoidMethod, type, take, self);
    ON("wrong value") JNI(SetObjectField, self, JNI(GetFieldID, type, "text", "Ljava/lang/String;"), self);
    ON("wrong call") JNI(CallIntMethod, self, nothing);
    ON("critical region") {
        void *pinned = JNI(GetPrimitiveArrayCritical, numbers, NULL);
        JNI(GetVersion);
        JNI(ReleasePrimitiveArrayCritical, numbers, pinned, 0);
    }
    // clang-format on
}
