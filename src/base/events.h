// The one way in which the VM reports what it does. Logs and tools listen here and have no hooks of
// their own. An event that nobody listens to costs one flag test.
//
// Listeners run on the thread that caused the event, perhaps inside a pause: they neither run Java
// code nor allocate on the heap, and they copy whatever they keep.
#pragma once

#include "base/common.h"

struct Class;
struct Method;
struct Pause;
struct PhaseRecord;

// clang-format off
//    name               payload
#define EVENTS(X) \
    X(ClassLoaded,       const struct Class *type; const char *source;) \
    X(ClassLinked,       const struct Class *type;) \
    X(ClassInitialized,  const struct Class *type; bool failed;) \
    X(ClassUnloaded,     const struct Class *type;) \
    \
    X(ThreadStarted,     uint64_t id;) \
    X(ThreadEnded,       uint64_t id;) \
    X(MonitorInflated,   const struct Class *type; const char *reason;) \
    \
    X(PauseBegan,        const struct Pause *pause;) \
    X(PauseEnded,        const struct Pause *pause;) \
    X(PhaseBegan,        const struct PhaseRecord *record;) \
    X(PhaseEnded,        const struct PhaseRecord *record;) \
    \
    X(NativeBound,       const struct Method *method; const char *how;) \
    \
    X(CodeGenerated,     const char *name; uintptr_t start; size_t size;) \
    X(MethodCompiled,    const struct Method *method; uint32_t id; int gear; int entry_bci; uintptr_t start; size_t size; const char *failure;) \
    X(InliningDecided,   const struct Method *root; const struct Method *callee; int bci; int depth; const char *verdict;) \
    X(CodeInvalidated,   const struct Method *method; uint32_t id; int gear; int entry_bci; const char *reason;) \
    X(FrameDeoptimized,  const struct Method *method; int bci; const char *reason;) \
    \
    X(VmExiting,         int status;)
// clang-format on

typedef enum {
#define AS_ENUM(name, payload) EVENT_##name,
    EVENTS(AS_ENUM)
#undef AS_ENUM
        EVENT_KIND_COUNT
} EventKind;

// The payload of X(ClassLoaded, ...) is a ClassLoadedEvent.
#define AS_STRUCT(name, payload) \
    typedef struct {             \
        payload                  \
    } name##Event;
EVENTS(AS_STRUCT)
#undef AS_STRUCT

typedef void EventListener(const void *payload);

extern bool event_has_listener[EVENT_KIND_COUNT];

void event_listen(EventKind kind, EventListener *listener);
void event_deliver(EventKind kind, const void *payload);

// EVENT(ClassLinked, .type = type). The payload is evaluated only if somebody listens.
#define EVENT(name, ...)                                              \
    do {                                                              \
        if (UNLIKELY(event_has_listener[EVENT_##name]))               \
            event_deliver(EVENT_##name, &(name##Event){__VA_ARGS__}); \
    } while (0)
