// What checked JNI remembers about the running native method, and how it reports.
#include "api/checked/checks.h"

#include "jdk/libraries.h"
#include "loader/loader.h"
#include "runtime/faults.h"
#include "runtime/natives.h"

#include <stdlib.h>

// JNI promises 16 local references. Like the last HotSpot that counted them, allow some more.
#define PROMISED_LOCALS 16
#define TOLERATED_LOCALS 32

// Of a native method.
typedef struct Activation {
    struct Activation *outer;
    const Method *method; // NULL for what a thread does outside native methods
    const Value *arguments;
    const char *untested_call; // the JNI function whose exception has yet to be asked for
    int critical_regions;
    size_t older_handles, local_capacity;
} Activation;

static __thread Activation outermost, *innermost;

static Activation *running_native(void) { return innermost ? innermost : &outermost; }

static bool is_in_the_jdk(const Activation *call) {
    return call->method && loader_is_of_the_jdk(call->method->holder->loader);
}

// ---- Reports

static void report(const char *heading, const char *format, va_list arguments) {
    SCOPED_ARENA(arena);
    jni_report(jni_environment(current_thread), heading, arena_format_list(&arena, format, arguments));
}

#define REPORT(heading)                 \
    va_list arguments;                  \
    va_start(arguments, format);        \
    report(heading, format, arguments); \
    va_end(arguments)

void report_fatal(const char *format, ...) {
    REPORT("FATAL ERROR");
    abort();
}

void report_warning(const char *format, ...) { REPORT("WARNING"); }

void report_advice(const char *format, ...) {
    if (is_in_the_jdk(running_native())) return;
    REPORT("WARNING");
}

// ---- Local references

static size_t live_locals(const Activation *call) {
    JNI_ENTER(jni_environment(current_thread));
    return local_reference_count(thread) - call->older_handles;
}

void plan_local_references(jint count) {
    Activation *call = running_native();
    if (call->method) call->local_capacity = MAXIMUM(call->local_capacity, live_locals(call) + (size_t)count);
}

static void check_local_capacity(Activation *call) {
    if (!call->method || call->local_capacity == SIZE_MAX || is_in_the_jdk(call)) return;
    size_t count = live_locals(call);
    if (count <= call->local_capacity + TOLERATED_LOCALS) return;
    report_advice("JNI local refs: %zu, exceeds capacity: %zu", count, call->local_capacity);
    call->local_capacity = SIZE_MAX; // once is enough
}

bool is_native_argument(const Ref *slot) {
    for (const Activation *call = innermost; call; call = call->outer) {
        if (method_is_static(call->method) && slot == call->method->holder->mirror) return true;
        size_t offset = (uintptr_t)slot - (uintptr_t)call->arguments;
        if (offset < call->method->argument_slots * sizeof(Value)) return offset % sizeof(Value) == 0;
    }
    return false;
}

// ---- Entering a JNI function

void check_entry(JNIEnv *environment, CallRules rules) {
    if (!current_thread) {
        jio_fprintf(stdout, "FATAL ERROR in native method: Using JNIEnv in non-Java thread\n");
        fflush(stdout);
        abort();
    }
    if (environment != jni_environment(current_thread)) report_fatal("Using JNIEnv in the wrong thread");
    Activation *call = running_native();
    if (call->critical_regions > 0 && !(rules & DESPITE_CRITICAL))
        report_advice("Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical or "
                      "Get/ReleaseStringCritical");
    if (!(rules & DESPITE_EXCEPTION)) {
        if (jni_ExceptionCheck(environment)) report_warning("JNI call made with exception pending");
        if (call->untested_call)
            report_warning("JNI call made without checking exceptions when required to from %s",
                           call->untested_call);
    }
    if (!(rules & DESPITE_EXCEPTION) || rules & TESTS_EXCEPTION) call->untested_call = NULL;
    check_local_capacity(call);
}

void expect_exception_test(const char *name) { running_native()->untested_call = name; }
void count_critical_regions(int change) { running_native()->critical_regions += change; }

// ---- Calling a native method

static void check_return(const Activation *call, jobject result) {
    const Method *method = call->method;
    if (call->critical_regions > 0) report_advice("Returning inside a critical region");
    if (method->result_kind == KIND_REFERENCE && !exception_pending(current_thread))
        a_value(result, descriptor_result(method_descriptor(method)));
    // JNI_OnLoad runs inside one of the JDK's methods.
    if (!is_in_the_jdk(call) || method->holder == known_classes[KNOWN_NativeLibraries])
        faults_report_replaced_handlers();
}

void jni_check_before_call(void) {
    InterpretedFrame *frame = (InterpretedFrame *)current_thread->java_sp;
    Activation *call = os_allocate(sizeof *call);
    *call = (Activation){innermost, frame->body->method, frame->slots, .local_capacity = PROMISED_LOCALS};
    call->older_handles = live_locals(call);
    innermost = call;
}

void jni_check_after_call(Ref *result) {
    Activation *call = innermost;
    check_local_capacity(call);
    check_return(call, (jobject)result);
    innermost = call->outer;
    free(call);
}
