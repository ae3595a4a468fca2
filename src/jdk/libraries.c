#include "jdk/libraries.h"

#include "base/options.h"
#include "jdk/boot.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

#include <dlfcn.h>
#include <fenv.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

// From beside a library that the home only links to: its copy of libjava does not follow the JDK's updates.
void *library_open_from_jdk(const char *name) {
    SCOPED_ARENA(arena);
    char sibling[PATH_MAX];
    if (!realpath(arena_format(&arena, "%s/lib/libjimage.so", options.java_home), sibling)) return NULL;
    return dlopen(arena_format(&arena, "%s/lib%s.so", dirname(sibling), name), RTLD_LAZY);
}

JNIEXPORT void *JVM_LoadZipLibrary(void) { return library_open_from_jdk("zip"); }

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean must_throw) {
    // A library built with -ffast-math makes the thread that loads it flush tiny numbers to zero.
    fenv_t environment;
    fegetenv(&environment);
    void *library = dlopen(path, RTLD_LAZY);
    fesetenv(&environment);
    if (library || !must_throw) return library;
    JNI_ENTER(jni_environment(current_thread));
    throw_new(thread, KNOWN_UnsatisfiedLinkError, "%s: %s", path, dlerror());
    return NULL;
}

JNIEXPORT void JVM_UnloadLibrary(void *library) { dlclose(library); }
JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name) {
    return inflater_wrap(library, name, dlsym(library, name));
}
JNIEXPORT char *JVM_NativePath(char *path) { return path; }

bool jni_version_is_supported(int version) {
    static const int versions[] = {JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8,
                                   JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,  JNI_VERSION_20,
                                   JNI_VERSION_21,  JNI_VERSION_24};
    for (size_t index = 0; index < COUNT_OF(versions); index++)
        if (version == versions[index]) return true;
    return false;
}

// What a library's JNI_OnLoad may ask for.
JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
    return version == JNI_VERSION_1_1 || jni_version_is_supported(version);
}

// Unlike vsnprintf, gives -1 if the text was cut short.
JNIEXPORT int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    if ((intptr_t)size <= 0) return -1;
    int length = vsnprintf(buffer, size, format, arguments);
    return length > 0 && (size_t)length >= size ? -1 : length;
}

JNIEXPORT int jio_snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *stream, const char *format, va_list arguments) {
    return (vm_hooks.print ? vm_hooks.print : vfprintf)(stream, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
