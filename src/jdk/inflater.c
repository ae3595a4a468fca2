// A short cut for java.util.zip.Inflater, through which every class loader reads its jars. Most class files
// reach it whole, with room for the whole result, and then need none of zlib's ability to stop halfway. Other
// data is left to zlib, which notices a few kinds of damage that libdeflate does not.
#include "base/arena.h"
#include "base/inflate.h"
#include "classfile/shape.h"
#include "jdk/libraries.h"

#include <dlfcn.h>
#include <jni.h>
#include <zlib.h>

#define NATIVE_PREFIX "Java_java_util_zip_Inflater_"
// Bounds the work that is lost where a stream turns out to go on.
#define LARGEST_OUTPUT ((jint)MIB)

// The natives' result is | needs a dictionary:1 | is finished:1 | bytes written:31 | bytes read:31 |.
enum { WRITTEN_SHIFT = 31, FINISHED_SHIFT = 62 };

static jlong (*library_inflate_arrays)(JNIEnv *, jobject, z_stream *, jbyteArray, jint, jint, jbyteArray,
                                       jint, jint);
static jlong (*library_inflate_memory)(JNIEnv *, jobject, z_stream *, const void *, jint, void *, jint);

// A stream with zlib's wrapping starts with a checksum of 1.
static bool is_fresh_and_raw(const z_stream *stream) { return !stream->total_in && !stream->adler; }

static bool holds_class_file(const jbyte *stream, size_t size) {
    uint8_t start[4] = {0};
    inflate_whole(stream, size, start, sizeof start); // fails once that is full
    return read_u4(start) == CLASS_FILE_MAGIC;
}

static jlong inflate_arrays(JNIEnv *environment, jobject inflater, z_stream *stream, jbyteArray input,
                            jint input_start, jint input_size, jbyteArray output, jint output_start,
                            jint output_size) {
    if (is_fresh_and_raw(stream) && input_size > 0 && input_size <= output_size) {
        SCOPED_ARENA(arena);
        size_t room = (size_t)MINIMUM(output_size, LARGEST_OUTPUT);
        jbyte *result = arena_allocate_raw(&arena, room);
        jbyte *bytes = (*environment)->GetPrimitiveArrayCritical(environment, input, NULL);
        Inflated counts = holds_class_file(bytes + input_start, (size_t)input_size)
                              ? inflate_whole(bytes + input_start, (size_t)input_size, result, room)
                              : (Inflated){0};
        (*environment)->ReleasePrimitiveArrayCritical(environment, input, bytes, JNI_ABORT);
        if (counts.read) {
            // So that zlib takes the stream to have ended too.
            static const uint8_t empty_last_block[] = {3, 0};
            library_inflate_memory(environment, inflater, stream, empty_last_block, sizeof empty_last_block,
                                   result, 0);
            (*environment)
                ->SetByteArrayRegion(environment, output, output_start, (jint)counts.written, result);
            return (jlong)(1UL << FINISHED_SHIFT | counts.written << WRITTEN_SHIFT | counts.read);
        }
    }
    return library_inflate_arrays(environment, inflater, stream, input, input_start, input_size, output,
                                  output_start, output_size);
}

void *inflater_wrap(void *library, const char *name, void *function) {
    if (!function || strcmp(name, NATIVE_PREFIX "inflateBytesBytes") != 0) return function;
    library_inflate_arrays = function;
    library_inflate_memory = dlsym(library, NATIVE_PREFIX "inflateBufferBuffer");
    return inflate_arrays;
}
