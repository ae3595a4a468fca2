// Soft, weak, final and phantom references, and all else that holds objects weakly.
//
// A trace does not follow the referent of a reference that it *discovers*. When it has run dry, the
// referents that it did not reach are cleared, and their references go on the pending list, from which the
// library's Reference Handler takes them.
#pragma once

#include "gc/heap.h"
#include "gc/workers.h"

// What reference processing needs from the evacuator or the marker.
typedef struct {
    WeakUpdate *update; // false for what was not reached
    RefVisitor *keep;   // reaches it after all
    void (*finish)(void);
    WorkPool discovered;
} Tracer;

typedef enum { SOFT_KEEP_ALL, SOFT_KEEP_RECENT, SOFT_KEEP_NONE } SoftPolicy;

// Whether a trace should discover this reference; if not, it follows the referent. Any thread.
bool reference_is_weak_now(Object *reference, SoftPolicy policy);

// The rest only in a pause. A reference may have been discovered twice, or cleared since.
void references_process(Tracer *tracer);
// Weak root slots and weak tables.
void references_sweep_tables(WeakUpdate *update, bool young_only);
// At the end of each pause: advances SoftReference's clock, and wakes the Reference Handler.
void references_end_pause(void);

// The head of the pending list, which is a root.
extern Ref pending_references;
Object *references_take_pending(void);
void references_await_pending(Thread *thread);
