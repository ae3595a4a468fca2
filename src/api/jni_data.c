// JNI's functions for strings, arrays and direct buffers.
#include "api/jni_functions.h"

#include "gc/heap.h"
#include "loader/invoke.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "thread/throw.h"

#include <stdlib.h>

// Native code checks for NULL, so running out of memory need not end the VM.
static void *allocate_copy(size_t size, jboolean *is_copy) {
    void *copy = malloc(MAXIMUM(size, 1));
    if (copy && is_copy) *is_copy = JNI_TRUE;
    return copy;
}

static bool range_fits(jsize start, jsize count, int32_t length) {
    return start >= 0 && count >= 0 && start <= length - count;
}

// ---- Strings

// AllocObject makes strings that are not.
static bool is_constructed(const Object *string) { return KNOWN_REFERENCE(string, String, value) != NULL; }

jstring jni_NewString(JNIEnv *environment, const jchar *chars, jsize length) {
    JNI_ENTER_THROWING(environment);
    if (length >= 0) return jni_result(thread, string_from_chars(thread, chars, length));
    throw_new(thread, KNOWN_NegativeArraySizeException, "%d", length);
    return NULL;
}

jstring jni_NewStringUTF(JNIEnv *environment, const char *bytes) {
    JNI_ENTER_THROWING(environment);
    return bytes ? jni_result(thread, string_new(thread, text_of(bytes))) : NULL;
}

jsize jni_GetStringLength(JNIEnv *environment, jstring string) {
    JNI_ENTER(environment);
    return string_length(jni_object(string));
}

jlong jni_GetStringUTFLengthAsLong(JNIEnv *environment, jstring reference) {
    JNI_ENTER(environment);
    Object *string = jni_object(reference);
    return (jlong)string_utf8_length(string, 0, string_length(string));
}

jsize jni_GetStringUTFLength(JNIEnv *environment, jstring string) {
    jlong length = jni_GetStringUTFLengthAsLong(environment, string);
    return (jsize)MINIMUM(length, INT32_MAX - 1);
}

static bool check_string_range(Thread *thread, jstring string, jsize start, jsize count) {
    if (range_fits(start, count, string_length(jni_object(string)))) return true;
    throw_plain(thread, KNOWN_StringIndexOutOfBoundsException);
    return false;
}

void jni_GetStringRegion(JNIEnv *environment, jstring string, jsize start, jsize count, jchar *chars) {
    JNI_ENTER_THROWING(environment);
    if (check_string_range(thread, string, start, count) && count > 0)
        string_get_chars(jni_object(string), start, count, chars);
}

void jni_GetStringUTFRegion(JNIEnv *environment, jstring string, jsize start, jsize count, char *bytes) {
    JNI_ENTER_THROWING(environment);
    if (check_string_range(thread, string, start, count) && bytes)
        *string_get_utf8(jni_object(string), start, count, bytes) = '\0';
}

const jchar *jni_GetStringChars(JNIEnv *environment, jstring reference, jboolean *is_copy) {
    JNI_ENTER(environment);
    Object *string = jni_object(reference);
    if (!is_constructed(string)) return NULL;
    int32_t length = string_length(string);
    jchar *chars = allocate_copy(((size_t)length + 1) * sizeof *chars, is_copy);
    if (!chars) return NULL;
    string_get_chars(string, 0, length, chars);
    chars[length] = 0;
    return chars;
}

const char *jni_GetStringUTFChars(JNIEnv *environment, jstring reference, jboolean *is_copy) {
    JNI_ENTER(environment);
    Object *string = jni_object(reference);
    if (!is_constructed(string)) return NULL;
    int32_t length = string_length(string);
    char *bytes = allocate_copy(string_utf8_length(string, 0, length) + 1, is_copy);
    if (bytes) *string_get_utf8(string, 0, length, bytes) = '\0';
    return bytes;
}

// Most strings are stored as Latin-1 and must be copied anyway.
const jchar *jni_GetStringCritical(JNIEnv *environment, jstring string, jboolean *is_copy) {
    return jni_GetStringChars(environment, string, is_copy);
}

void jni_ReleaseStringChars(UNUSED JNIEnv *environment, UNUSED jstring string, const jchar *chars) {
    free((void *)chars);
}

void jni_ReleaseStringCritical(JNIEnv *environment, jstring string, const jchar *chars) {
    jni_ReleaseStringChars(environment, string, chars);
}

void jni_ReleaseStringUTFChars(UNUSED JNIEnv *environment, UNUSED jstring string, const char *bytes) {
    free((void *)bytes);
}

// ---- Arrays of references

jsize jni_GetArrayLength(JNIEnv *environment, jarray array) {
    JNI_ENTER(environment);
    return array_length(jni_object(array));
}

jobjectArray jni_NewObjectArray(JNIEnv *environment, jsize length, jclass component, jobject initial) {
    JNI_ENTER_THROWING(environment);
    Class *type = class_array_of(thread, jni_class(component));
    Object *array = type ? array_new(thread, type, length) : NULL;
    Object *element = jni_object(initial);
    if (array && element)
        for (jsize i = 0; i < length; i++) array_set_reference(array, i, element);
    return jni_result(thread, array);
}

static bool check_index(Thread *thread, jarray array, jsize index) {
    int32_t length = array_length(jni_object(array));
    if (range_fits(index, 1, length)) return true;
    throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", index,
              length);
    return false;
}

jobject jni_GetObjectArrayElement(JNIEnv *environment, jobjectArray array, jsize index) {
    JNI_ENTER_THROWING(environment);
    if (!check_index(thread, array, index)) return NULL;
    return jni_result(thread, array_get_reference(jni_object(array), index));
}

static void throw_store_mismatch(Thread *thread, const Class *stored, const Class *component, jsize index) {
    SCOPED_ARENA(arena);
    const char *dimensions = "";
    for (; class_is_array(component); component = component->component)
        dimensions = arena_format(&arena, "%s[]", dimensions);
    throw_new(thread, KNOWN_ArrayStoreException, "type mismatch: can not store %s to %s[%d]%s",
              class_external_name(&arena, stored), class_external_name(&arena, component), index, dimensions);
}

void jni_SetObjectArrayElement(JNIEnv *environment, jobjectArray array, jsize index, jobject value) {
    JNI_ENTER_THROWING(environment);
    if (!check_index(thread, array, index)) return;
    Object *element = jni_object(value);
    Class *component = object_class(jni_object(array))->component;
    if (!element || class_is_subtype(object_class(element), component))
        array_set_reference(jni_object(array), index, element);
    else
        throw_store_mismatch(thread, object_class(element), component, index);
}

// ---- Arrays of primitives

static jarray new_array(JNIEnv *environment, Kind kind, jsize length) {
    JNI_ENTER_THROWING(environment);
    return jni_result(thread, array_new(thread, array_classes[kind], length));
}

typedef struct {
    char *start;
    size_t size;
} Elements;

static Elements elements_of(jarray array, Kind kind, jsize start, jsize count) {
    size_t width = kind_info[kind].bytes;
    return (Elements){(char *)jni_object(array) + array_base_offset(kind) + (size_t)start * width,
                      (size_t)count * width};
}

static Elements all_elements(jarray array, Kind kind) {
    return elements_of(array, kind, 0, array_length(jni_object(array)));
}

// Empty if it throws.
static Elements checked_elements(Thread *thread, jarray array, Kind kind, jsize start, jsize count) {
    int32_t length = array_length(jni_object(array));
    if (range_fits(start, count, length)) return elements_of(array, kind, start, count);
    if (count < 0)
        throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException, "Length %d is negative", count);
    else
        throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException,
                  "Array region %d..%ld out of bounds for length %d", start, (long)start + count, length);
    return (Elements){0};
}

static void get_region(JNIEnv *environment, jarray array, Kind kind, jsize start, jsize count, void *to) {
    JNI_ENTER_THROWING(environment);
    Elements elements = checked_elements(thread, array, kind, start, count);
    if (elements.size) memcpy(to, elements.start, elements.size);
}

static void set_region(JNIEnv *environment, jarray array, Kind kind, jsize start, jsize count,
                       const void *from) {
    JNI_ENTER_THROWING(environment);
    Elements elements = checked_elements(thread, array, kind, start, count);
    if (elements.size) memcpy(elements.start, from, elements.size);
}

static void *get_elements(JNIEnv *environment, jarray array, Kind kind, jboolean *is_copy) {
    JNI_ENTER(environment);
    Elements elements = all_elements(array, kind);
    void *copy = allocate_copy(elements.size, is_copy);
    return copy ? memcpy(copy, elements.start, elements.size) : NULL;
}

static void release_elements(JNIEnv *environment, jarray array, Kind kind, void *copy, jint mode) {
    JNI_ENTER(environment);
    Elements elements = all_elements(array, kind);
    if (mode != JNI_ABORT) memcpy(elements.start, copy, elements.size);
    if (mode != JNI_COMMIT) free(copy);
}

#define AS_ARRAY_FUNCTIONS(Type, CType, kind, member)                                                  \
    jarray jni_New##Type##Array(JNIEnv *environment, jsize length) {                                   \
        return new_array(environment, kind, length);                                                   \
    }                                                                                                  \
    void jni_Get##Type##ArrayRegion(JNIEnv *environment, jarray array, jsize start, jsize count,       \
                                    CType *to) {                                                       \
        get_region(environment, array, kind, start, count, to);                                        \
    }                                                                                                  \
    void jni_Set##Type##ArrayRegion(JNIEnv *environment, jarray array, jsize start, jsize count,       \
                                    const CType *from) {                                               \
        set_region(environment, array, kind, start, count, from);                                      \
    }                                                                                                  \
    CType *jni_Get##Type##ArrayElements(JNIEnv *environment, jarray array, jboolean *is_copy) {        \
        return get_elements(environment, array, kind, is_copy);                                        \
    }                                                                                                  \
    void jni_Release##Type##ArrayElements(JNIEnv *environment, jarray array, CType *copy, jint mode) { \
        release_elements(environment, array, kind, copy, mode);                                        \
    }
JNI_PRIMITIVE_TYPES(AS_ARRAY_FUNCTIONS)

void *jni_GetPrimitiveArrayCritical(JNIEnv *environment, jarray array, jboolean *is_copy) {
    JNI_ENTER(environment);
    if (is_copy) *is_copy = JNI_FALSE;
    heap_pin(thread, jni_handle(array));
    return all_elements(array, object_class(jni_object(array))->element_kind).start;
}

void jni_ReleasePrimitiveArrayCritical(JNIEnv *environment, jarray array, UNUSED void *elements,
                                       UNUSED jint mode) {
    JNI_ENTER(environment);
    heap_unpin(thread, jni_handle(array));
}

// ---- Direct buffers

jobject jni_NewDirectByteBuffer(JNIEnv *environment, void *address, jlong capacity) {
    JNI_ENTER_THROWING(environment);
    Class *type = known_class(thread, KNOWN_DirectByteBuffer);
    return jni_result(thread,
                      invoke_new(thread, type, "(JJ)V", (int64_t)(uintptr_t)address, (int64_t)capacity));
}

void *jni_GetDirectBufferAddress(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    Object *buffer = jni_object(reference);
    return object_is_known(buffer, KNOWN_DirectBuffer) ? KNOWN_FIELD(void *, buffer, Buffer, address) : NULL;
}

jlong jni_GetDirectBufferCapacity(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    Object *buffer = jni_object(reference);
    return object_is_known(buffer, KNOWN_DirectBuffer) ? KNOWN_FIELD(int32_t, buffer, Buffer, capacity) : -1;
}
