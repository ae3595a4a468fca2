// -Xcheck:jni: a second function table, whose entries check their arguments and then call the plain ones.
//
// A mistake that would corrupt the VM ends it, with the stack trace of the native method. Others are
// warnings. Where HotSpot reports a mistake, the words are HotSpot's; what it lets pass is only ever a
// warning, and is not held against the JDK's own libraries.
//
// Threads: each has its own state. Everything here is called SAFE, as native code runs.
#pragma once

#include "api/jni_calls.h"

// Replaces the contents of jni_function_table. Before the VM starts.
void jni_use_checked_functions(void);

// ---- What holds between calls (state.c)

typedef enum {
    PLAIN = 0,
    DESPITE_EXCEPTION = 1, // may be called while one is pending
    DESPITE_CRITICAL = 2,  // may be called inside a critical region
    TESTS_EXCEPTION = 4,
} CallRules;

// Every checked function starts with this.
void check_entry(JNIEnv *environment, CallRules rules);
// Native code must test for an exception before it goes on from the function of that name.
void expect_exception_test(const char *name);
void count_critical_regions(int change);
// Notes a successful EnsureLocalCapacity or PushLocalFrame.
void plan_local_references(jint count);
bool is_native_argument(const Ref *slot);

_Noreturn void report_fatal(const char *format, ...) PRINTF_LIKE(1);
void report_warning(const char *format, ...) PRINTF_LIKE(1);
void report_advice(const char *format, ...) PRINTF_LIKE(1); // a warning that HotSpot lacks

// ---- Arguments (arguments.c). Each returns the one that it checks.

jobject a_reference(jobject reference); // or null
jobject an_object(jobject reference);
jobject a_reference_of_sort(jobject reference, jobjectRefType sort);
jobject an_instance(jobject reference, KnownClass type);
jobject a_value(jobject reference, Text descriptor); // or null
jobject a_loader(jobject reference);                 // or null
jobject an_executable(jobject reference);
jclass a_type(jclass type); // perhaps primitive
jclass a_class(jclass type);
jclass a_throwable_class(jclass type);
jstring a_string(jstring string);
jarray an_array(jarray array);
jarray a_primitive_array(jarray array);
jarray an_array_of(jarray array, Kind kind);
const char *a_text(const char *text);
const char *an_optional_text(const char *text);
const char *a_class_name(const char *name);
const JNINativeMethod *native_methods(const JNINativeMethod *methods, jint count);
jmethodID a_method(jmethodID id, jclass type);
// `holder` is the object, or for a static field the class. KIND_NONE stands for any kind.
jfieldID a_field(jfieldID id, jobject holder, bool is_static, Kind kind);
jfieldID a_field_of_class(jfieldID id, jclass type, bool is_static);

jvalue checked_call(JNIEnv *environment, const JniCall *call);

// ---- Copies between guard bytes (copies.c)

typedef enum {
    LOAN_ELEMENTS,
    LOAN_CRITICAL_ELEMENTS,
    LOAN_CHARS,
    LOAN_CRITICAL_CHARS,
    LOAN_UTF_CHARS
} LoanSort;

// Gives a guarded copy of what the plain function gave for `owner`, or NULL for NULL.
void *copy_lend(LoanSort sort, jobject owner, const void *original);
// Checks a copy that comes back, applies JNI's release mode, and gives what the plain function is to release.
void *copy_take_back(LoanSort sort, jobject owner, const void *copy, jint mode);
