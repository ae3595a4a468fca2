// Making the exceptions that the VM throws.
#include "runtime/exceptions.h"

#include "loader/invoke.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/backtrace.h"
#include "thread/throw.h"

#define HEAP_EXHAUSTED "Java heap space"
#define MAKING_LIMIT 32

// Errors for when there is no room for a new one. The spare ones can hold a stack trace and are thrown once
// each; the last has none and is thrown ever after.
#define SPARE_ERROR_COUNT 4
static Ref *heap_errors[SPARE_ERROR_COUNT + 1];
static _Atomic uint32_t spare_errors_taken;

static bool is_initialized(void) { return heap_errors[SPARE_ERROR_COUNT] != NULL; }

// Made as the VM's errors are, without a constructor: it needs no stack, and keeps no suppressed exceptions.
static Object *error_new(Thread *thread, KnownClass type, const char *message) {
    HANDLE_SCOPE(thread);
    Handle text = handle_new(thread, message ? string_new(thread, text_of(message)) : NULL);
    Object *error = exception_pending(thread) ? NULL : object_new(thread, known_classes[type]);
    if (error) SET_KNOWN_REFERENCE(error, Throwable, detailMessage, handle_get(text));
    return error;
}

static bool prepare_error_class(Thread *thread, KnownClass known) {
    Class *type = known_class(thread, known);
    return type && class_initialize(thread, type);
}

bool exceptions_initialize(Thread *thread) {
    if (!prepare_error_class(thread, KNOWN_OutOfMemoryError)) return false;
    if (!prepare_error_class(thread, KNOWN_StackOverflowError)) return false;
    for (size_t i = 0; i < COUNT_OF(heap_errors); i++) {
        Object *error = error_new(thread, KNOWN_OutOfMemoryError, HEAP_EXHAUSTED);
        if (!error) return false;
        heap_errors[i] = roots_add(&vm_roots, error);
        if (i < SPARE_ERROR_COUNT && !backtrace_reserve(thread, (Handle){heap_errors[i]})) return false;
    }
    return true;
}

static void throw_error(Thread *thread, KnownClass type, const char *message) {
    HANDLE_SCOPE(thread);
    exception_take(thread);
    Handle error = handle_new(thread, error_new(thread, type, message));
    if (exception_pending(thread)) return;
    backtrace_fill(thread, error);
    throw_object(thread, handle_get(error));
}

void throw_out_of_memory(Thread *thread, const char *message) {
    if (!is_initialized()) vm_fail_to_start("java.lang.OutOfMemoryError", message);
    if (strcmp(message, HEAP_EXHAUSTED) != 0) {
        throw_error(thread, KNOWN_OutOfMemoryError, message);
        return;
    }
    uint32_t number = spare_errors_taken < SPARE_ERROR_COUNT ? spare_errors_taken++ : SPARE_ERROR_COUNT;
    Object *error = ref_decode(*heap_errors[MINIMUM(number, SPARE_ERROR_COUNT)]);
    if (number < SPARE_ERROR_COUNT) backtrace_fill_reserved(thread, error);
    throw_object(thread, error);
}

void throw_stack_overflow(Thread *thread) {
    if (!is_initialized()) vm_fail_to_start("java.lang.StackOverflowError", NULL);
    // The error may strike in the very code that would drop a binding from the cache.
    thread->scoped_value_cache = (Ref){0};
    throw_error(thread, KNOWN_StackOverflowError, NULL);
}

static Object *construct(Thread *thread, Class *type, const char *message) {
    if (!message) return invoke_new(thread, type, "()V");
    Handle text = handle_new(thread, string_new(thread, text_of(message)));
    return exception_pending(thread) ? NULL : invoke_new(thread, type, "(Ljava/lang/String;)V", text);
}

void throw_instance_of(Thread *thread, Class *type, const char *message, Handle cause) {
    HANDLE_SCOPE(thread);
    exception_take(thread);
    // Before the library can make exceptions, each attempt would fail with another.
    static int making_at_start;
    bool is_early = !is_initialized();
    if (is_early && ++making_at_start > MAKING_LIMIT) vm_fail_to_start(type->name.bytes, message);
    Handle exception = handle_new(thread, construct(thread, type, message));
    if (is_early) making_at_start--;
    if (exception_pending(thread)) return;
    // Not with initCause, which ExceptionInInitializerError and ClassNotFoundException refuse.
    if (handle_get(cause)) SET_KNOWN_REFERENCE(handle_get(exception), Throwable, cause, handle_get(cause));
    throw_object(thread, handle_get(exception));
}

static void throw_known(Thread *thread, KnownClass known, const char *message, Handle cause) {
    exception_take(thread);
    Class *type = known_class(thread, known);
    if (type) throw_instance_of(thread, type, message, cause);
}

void throw_new(Thread *thread, KnownClass type, const char *format, ...) {
    SCOPED_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(&arena, format, arguments);
    va_end(arguments);
    throw_known(thread, type, message, NULL_HANDLE);
}

void throw_plain(Thread *thread, KnownClass type) { throw_known(thread, type, NULL, NULL_HANDLE); }

void throw_caused(Thread *thread, KnownClass type, const char *message) {
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, exception_take(thread));
    // These two fix their cause when they are constructed, and refuse initCause.
    if (type != KNOWN_ExceptionInInitializerError && type != KNOWN_InvocationTargetException) {
        throw_known(thread, type, message, cause);
        return;
    }
    Object *exception = invoke_new(thread, known_class(thread, type), "(Ljava/lang/Throwable;)V", cause);
    if (exception) throw_object(thread, exception);
}

bool exception_is(Thread *thread, KnownClass type) {
    // A class that was never loaded has no instances.
    return exception_pending(thread) && known_classes[type] &&
           class_is_subtype(object_class(ref_decode(thread->exception)), known_classes[type]);
}
