// The library's hooks for class data sharing (jdk.internal.misc.CDS), served from the boot image. The library
// is not told that an archive is in use, which would only make it ask for HotSpot's archived lambdas.
#include "base/options.h"
#include "loader/image.h"
#include "loader/invoke.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

#define IS_DUMPING_STATIC_ARCHIVE (1 << 2)

JNIEXPORT jint JVM_GetCDSConfigStatus(void) {
    return options.sharing == SHARING_DUMP ? IS_DUMPING_STATIC_ARCHIVE : 0;
}

// It orders the elements of Set.of and Map.of; for zero the library takes the time.
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void) { return options.sharing == SHARING_DUMP; }

// The class's archived fields have their values from the start.
JNIEXPORT void JVM_InitializeFromArchive(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    boot_image_initialize_instantiated(thread, mirror_class(jni_object(type)));
}

// The modules are defined already. What is left is the options that add to a layer, which the library applies
// only to one that it has built itself.
JNIEXPORT void JVM_DefineArchivedModules(JNIEnv *environment, UNUSED jobject platform_loader,
                                         UNUSED jobject application_loader) {
    static const struct {
        const char *properties[2], *method;
    } additions[] = {
        {{"jdk.module.addreads.0"}, "addExtraReads"},
        {{"jdk.module.addexports.0", "jdk.module.addopens.0"}, "addExtraExportsAndOpens"},
        {{"jdk.module.enable.native.access.0", "sun.java.launcher.mode"}, "addEnableNativeAccess"},
    };
    JNI_ENTER(environment);
    // These roots are in the layer, but the library must take their properties away.
    if (options_property("jdk.module.addmods.0"))
        invoke_static(thread, KNOWN_ModuleBootstrap, "addModules", "()Ljava/util/Set;");
    for (size_t row = 0; row < COUNT_OF(additions) && !exception_pending(thread); row++) {
        const char *const *properties = additions[row].properties;
        if (!options_property(properties[0]) && !(properties[1] && options_property(properties[1]))) continue;
        Value archived = invoke_static(thread, KNOWN_ArchivedBootLayer, "get",
                                       "()Ljdk/internal/module/ArchivedBootLayer;");
        if (exception_pending(thread)) return;
        Object *layer = KNOWN_REFERENCE(value_get_object(archived), ArchivedBootLayer, bootLayer);
        invoke_static(thread, KNOWN_ModuleBootstrap, additions[row].method, "(Ljava/lang/ModuleLayer;)V",
                      handle_new(thread, layer));
    }
}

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

NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_LookupLambdaProxyClassFromArchive)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)
