// What the files of JVMTI's function table share. Each function has the name of its entry, and each file ends
// by providing its own. An entry that none provides belongs to a capability that Carafe lacks, and says so.
//
// Threads: agents call SAFE, or on a thread that the VM does not know. Environments are never freed.
#pragma once

#include "api/jni_functions.h"

#include <jvmti.h>

typedef uint64_t EventSet; // a bit for each event, from JVMTI_MIN_EVENT_TYPE_VAL

typedef union {
    jvmtiCapabilities named;
    uint64_t bits; // all that have a name
} Capabilities;

typedef struct Environment {
    jvmtiEnv functions; // agents hold its address
    bool is_disposed;
    bool retransforms; // it had the capability when it first asked for class files
    Capabilities capabilities;
    jvmtiEventCallbacks callbacks;
    _Atomic EventSet enabled;           // for all threads
    _Atomic EventSet enabled_somewhere; // for single threads, now or earlier
    const void *storage;
    VECTOR(const char *) prefixes;
    Table tags;               // see tags.h
    VECTOR(jlong) freed_tags; // on the C heap
    struct Environment *_Atomic next;
} Environment;

extern Environment *_Atomic environments; // in the order of creation
extern _Atomic jvmtiPhase phase;          // zero until the first of them

// Guards all that this folder keeps, unless it says otherwise. Never held across a safepoint.
extern Mutex jvmti_lock;

static inline Environment *environment_of(jvmtiEnv *jvmti) { return (Environment *)jvmti; }

// ---- Entering a function. The macros return from it with the error, if there is one.

// Sets of phases.
enum {
    LOADING = 1 << JVMTI_PHASE_ONLOAD,
    LIVE = 1 << JVMTI_PHASE_LIVE,
    STARTED = 1 << JVMTI_PHASE_START | LIVE,
    ALWAYS_ALLOWED = ~0,
};

#define REQUIRE(condition, error)                     \
    do {                                              \
        if (!(condition)) return JVMTI_ERROR_##error; \
    } while (0)

#define TRY(call)                                        \
    do {                                                 \
        jvmtiError failure = (call);                     \
        if (failure != JVMTI_ERROR_NONE) return failure; \
    } while (0)

// For a function that touches no object. Its first parameter is `jvmti`.
#define ALLOW(phases)                                                           \
    REQUIRE(jvmti && !environment_of(jvmti)->is_disposed, INVALID_ENVIRONMENT); \
    REQUIRE((phases) >> phase & 1, WRONG_PHASE)

// The same, and declares `thread`, RUNNING until the function ends. What it throws is dropped.
#define ENTER(phases)                           \
    ALLOW(phases);                              \
    REQUIRE(current_thread, UNATTACHED_THREAD); \
    JNI_ENTER(jni_environment(current_thread)); \
    __attribute__((cleanup(drop_exception))) WaitingException waiting = exception_set_aside(thread)

static inline void drop_exception(const WaitingException *waiting) {
    exception_take(waiting->thread);
    exception_bring_back(waiting);
}

#define NEED(capability) \
    REQUIRE(environment_of(jvmti)->capabilities.named.capability, MUST_POSSESS_CAPABILITY)

// Declares `type`.
#define TAKE_CLASS(mirror)                                                    \
    REQUIRE(object_is_known(jni_object(mirror), KNOWN_Class), INVALID_CLASS); \
    Class *type = jni_class(mirror)

// Ends a function that has one result.
#define ANSWER(result, value)      \
    REQUIRE(result, NULL_POINTER); \
    *(result) = (value);           \
    return JVMTI_ERROR_NONE

// ---- Results, which the agent frees with Deallocate.

char *result_text(Text text); // terminated; NULL for absent text
void *result_copy(const void *items, size_t size);

// Ends a function whose result is an array with the items of a VECTOR.
#define ANSWER_VECTOR(count_result, result, vector) \
    REQUIRE(count_result, NULL_POINTER);            \
    *(count_result) = (jint)(vector).count;         \
    ANSWER(result, result_copy((vector).items, (vector).count * sizeof *(vector).items))

// Local references, gathered for such a result.
typedef struct {
    Thread *thread;
    Arena *arena;
    VECTOR(jobject) list;
} References;

static inline void references_add(References *references, Object *object) {
    VECTOR_PUSH(references->arena, &references->list, jni_result(references->thread, object));
}

// ---- The files

#define PROVIDE(name) table->name = name
// clang-format off
#define JVMTI_FILES(X) \
    X(breakpoints) X(capabilities) X(class_files) X(classes) X(events) X(frame_control) X(frames) X(heap) X(locals) \
    X(members) X(modules) X(monitors) X(old_heap) X(raw_monitors) X(suspension) X(system) X(tags) X(threads)
// clang-format on
#define AS_DECLARATION(name) void name##_provide(jvmtiInterface_1 *table);
JVMTI_FILES(AS_DECLARATION)
#undef AS_DECLARATION

// class_files.c: brings native_prefixes up to date. Under jvmti_lock.
void prefixes_publish(void);
// classes.c: visits all classes that have a file, also the hidden ones that no loader keeps. Only in a pause.
void classes_visit_all(void (*visit)(Class *type, void *context), void *context);
