// The library's hooks for class data sharing (jdk.internal.misc.CDS). The VM reports that it neither uses
// nor writes an archive, so the library builds its state afresh and never calls the functions that throw.
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

JNIEXPORT jint JVM_GetCDSConfigStatus(void) { return 0; }
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void) { return 0; }
JNIEXPORT void JVM_InitializeFromArchive(UNUSED JNIEnv *environment, UNUSED jclass type) {}
JNIEXPORT jboolean JVM_NeedsClassInitBarrierForCDS(UNUSED JNIEnv *environment, UNUSED jclass type) {
    return false;
}

// These take further arguments, which do not matter.
#define NEEDS_ARCHIVE(name)                                                                              \
    JNIEXPORT jobject name(JNIEnv *environment) {                                                        \
        JNI_ENTER(environment);                                                                          \
        throw_new(thread, KNOWN_UnsupportedOperationException, "%s: Carafe has no CDS archives", #name); \
        return NULL;                                                                                     \
    }

NEEDS_ARCHIVE(JVM_DefineArchivedModules)
NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_LookupLambdaProxyClassFromArchive)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)
