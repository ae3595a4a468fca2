// Follows frame pointers as perf does.
#include <jni.h>

// How many frames lie above this one, or -1 if the chain does not rise to its end.
__attribute__((optimize("no-omit-frame-pointer"))) JNIEXPORT jint Java_Chain_length(JNIEnv *env,
                                                                                    jclass type) {
    (void)env, (void)type;
    jint length = 0;
    for (void **link = __builtin_frame_address(0); *link; link = *link, length++)
        if ((char *)*link <= (char *)link || (char *)*link > (char *)link + 100000) return -1;
    return length;
}
