// The strong roots, shared out among the workers of a pause.
#pragma once

#include "gc/cards.h"
#include "gc/immortal.h"
#include "gc/references.h"
#include "thread/safepoint.h"

typedef struct {
    atomic_flag has_globals;
    bool is_for_marking; // which finds conditional root slots by itself
    Thread *_Atomic next_thread;
} RootScan;

static inline void root_scan_start(RootScan *scan) {
    atomic_flag_clear(&scan->has_globals);
    scan->is_for_marking = false;
    scan->next_thread = threads_first();
}

// Each root is visited once, by one of the callers. It may be null.
static inline void root_scan_run(RootScan *scan, RefVisitor *visit, void *context) {
    if (!atomic_flag_test_and_set(&scan->has_globals)) {
        if (scan->is_for_marking)
            roots_visit_unconditional(visit, context);
        else
            roots_visit(false, visit, context);
        immortals_visit_slots(CARD_DIRTY, visit, context);
        visit(&pending_references, context);
    }
    for (Thread *thread = scan->next_thread; thread; thread = scan->next_thread)
        if (atomic_compare_exchange_weak(&scan->next_thread, &thread, thread->next))
            thread_visit_references(thread, visit, context);
}
