#include <jni.h>
#include <stdlib.h>

static int setting;

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    setting = atoi(options);
    return JNI_OK;
}

JNIEXPORT jint Java_AgentNatives_setting(JNIEnv *environment, jclass type) { return setting; }
