// The one way in which the VM reports what it does. Logs and tools listen here and have no hooks of
// their own. An event that nobody listens to costs one flag test.
//
// Listeners run on the thread that caused the event, perhaps inside a pause: they neither run Java
// code nor allocate on the heap, and they copy whatever they keep.
#pragma once

#include "base/text.h"

struct Class;
struct Field;
struct Loader;
struct Method;
struct MethodBody;
struct Object;
struct Pause;
struct PhaseRecord;
struct Thread;

// What a thread does to a class. Such pieces of work nest. Defining includes loading the supertypes.
typedef enum { WORK_FIND, WORK_DEFINE, WORK_VERIFY, WORK_INITIALIZE } ClassWork;

typedef enum { MARKING_BEGAN, MARKING_SCANNED_ROOTS, MARKING_RESCANNED_CARDS, MARKING_ENDED } MarkingStage;

typedef enum { VIRTUAL_MOUNTING, VIRTUAL_STARTED, VIRTUAL_ENDING, VIRTUAL_UNMOUNTED } VirtualThreadMove;

typedef enum { USE_CONTEND, USE_ENTER_AT_LAST, USE_WAIT, USE_END_WAIT, USE_TIME_OUT } MonitorUse;

// clang-format off
//    name               payload
#define EVENTS(X) \
    X(ClassLoaded,       const struct Class *type; const char *source;) \
    X(ClassLinked,       const struct Class *type;) \
    X(ClassInitialized,  const struct Class *type; bool failed;) \
    X(ClassRedefined,    const struct Class *type;) \
    X(ClassUnloaded,     const struct Class *type;) \
    X(ClassWorkBegan,    ClassWork work; const struct Loader *loader; Text name;) \
    X(ClassWorkEnded,    ClassWork work; const struct Class *type; /* if there is one */ bool failed;) \
    X(LoaderAsked,       const struct Loader *loader; Text name;) /* whether it has the class */ \
    X(LoaderAnswered,    const struct Loader *loader; Text name; const struct Class *type;) \
    X(ConstantResolved,  const struct Class *type; int index; const void *target; /* see model/pool.h */) \
    X(StringInterned,    const struct Object *string; bool is_new, is_literal;) \
    \
    X(ThreadStarted,     uint64_t id;) \
    X(ThreadEnded,       uint64_t id;) \
    X(MonitorInflated,   const struct Class *type; const char *reason;) \
    X(LockAwaited,       const struct Object *lock; /* a monitor's, or a parked thread's blocker; or NULL */ int64_t nanos; bool was_parked;) \
    X(ExceptionUncaught, const struct Object *exception;) \
    X(InstructionReached, struct Thread *thread; struct MethodBody *body; int bci;) /* see interp/stepping.h */ \
    \
    X(AllocatedSlowly,   const struct Object *object; /* has only its class yet */ size_t size;) \
    X(PauseBegan,        const struct Pause *pause;) \
    X(PauseEnded,        const struct Pause *pause;) \
    X(PhaseBegan,        const struct PhaseRecord *record;) \
    X(PhaseEnded,        const struct PhaseRecord *record;) \
    X(GroupConsidered,   int group; size_t live_bytes, garbage_bytes, cards; int64_t predicted_nanos, budget_nanos; bool is_taken; const char *why;) \
    X(MarkingAdvanced,   MarkingStage stage;) \
    X(ObjectScanned,     const struct Object *object;) /* by the marker, perhaps on a worker that is no Thread */ \
    \
    X(NativeBound,       const struct Method *method; const char *how;) \
    \
    X(CodeGenerated,     const char *name; uintptr_t start; size_t size;) \
    X(InliningDecided,   const struct Method *root; const struct Method *callee; int bci; int depth; const char *verdict; bool is_inlined;) \
    X(MethodCompiled,    const struct Method *method; uint32_t id; int gear; int entry_bci; uintptr_t start; size_t size; const char *failure; \
                         int64_t nanos; const InliningDecidedEvent *decisions; uint32_t decision_count;) \
    X(CodeInvalidated,   const struct Method *method; uint32_t id; int gear; int entry_bci; const char *reason;) \
    X(FrameDeoptimized,  const struct Method *method; int bci; const char *reason; uint32_t id;) \
    X(CacheMissed,       const struct Method *method; /* has got hot */ const char *why, *culprit; /* a class's name, or "" */) \
    \
    /* The listeners of these may run Java code, as may those of ClassLoaded and ClassLinked. */ \
    X(JavaThreadStarted, struct Thread *thread;) \
    X(JavaThreadEnding,  struct Thread *thread;) \
    X(VirtualThreadMoved, struct Thread *thread; struct Object *object; VirtualThreadMove move;) /* if debuggable */ \
    X(NativeStepped,     struct Thread *thread; const void *result; /* a Value; NULL as the method begins */) \
    X(FieldUsedNatively, struct Thread *thread; const struct Field *field; void *object; /* a jobject */ const void *stored; /* a jvalue, or NULL */) \
    X(DumpRequested,     struct Thread *thread;) \
    X(MonitorUsed,       struct Thread *thread; struct Object *object; MonitorUse use; int64_t milliseconds;) \
    /* The exception is pending. A listener of the first may take it and set Thread.transfer instead. */ \
    X(ExceptionUnwinding, struct Thread *thread;) /* again whenever unwinding goes on from another frame */ \
    X(FrameUnwinding,    struct Thread *thread; bool catches;) /* the youngest, which is interpreted */ \
    \
    X(VmQuitting,        int status;) /* at once and with no VmExiting; listeners may stop the world */ \
    X(VmExiting,         int status; bool is_halt;)
// clang-format on

typedef enum {
#define AS_ENUM(name, ...) EVENT_##name,
    EVENTS(AS_ENUM)
#undef AS_ENUM
        EVENT_KIND_COUNT
} EventKind;

// The payload of X(ClassLoaded, ...) is a ClassLoadedEvent.
#define AS_STRUCT(name, ...) \
    typedef struct {         \
        __VA_ARGS__          \
    } name##Event;
EVENTS(AS_STRUCT)
#undef AS_STRUCT

typedef void EventListener(const void *payload);

extern bool event_has_listener[EVENT_KIND_COUNT];

// Any thread, at any time. A delivery that has begun may still reach a listener after event_ignore.
void event_listen(EventKind kind, EventListener *listener);
void event_ignore(EventKind kind, EventListener *listener);
void event_deliver(EventKind kind, const void *payload);

// EVENT(ClassLinked, .type = type). The payload is evaluated only if somebody listens.
#define EVENT(name, ...)                                              \
    do {                                                              \
        if (UNLIKELY(event_has_listener[EVENT_##name]))               \
            event_deliver(EVENT_##name, &(name##Event){__VA_ARGS__}); \
    } while (0)
