// Visiting the reference slots of objects. All of it is inlined into its callers, together with the visitors
// that they name, so each phase gets a loop of its own.
#pragma once

#include "gc/cards.h"
#include "gc/marks.h"

#define INLINED static inline __attribute__((always_inline))

// Gets a java.lang.ref.Reference in place of its referent's slot.
typedef void ReferentVisitor(Object *reference, void *context);

static inline Ref *referent_slot(Object *reference) {
    return &KNOWN_FIELD(Ref, reference, Reference, referent);
}

INLINED void scan_run(Object *object, size_t offset, size_t count, uintptr_t start, uintptr_t end,
                      RefVisitor *visit, void *context) {
    uintptr_t first = (uintptr_t)object + offset, last = first + count * sizeof(Ref);
    for (uintptr_t slot = MAXIMUM(first, start); slot < MINIMUM(last, end); slot += sizeof(Ref))
        visit((Ref *)slot, context);
}

// The slots between two addresses, null ones too. Without `visit_referent`, a referent is like any other.
INLINED void scan_part(Object *object, const Class *type, uintptr_t start, uintptr_t end, RefVisitor *visit,
                       ReferentVisitor *visit_referent, void *context) {
    if (type->layout >= LAYOUT_REFERENCE_ARRAY) {
        if (type->layout == LAYOUT_REFERENCE_ARRAY)
            scan_run(object, type->instance_size, (size_t)array_length(object), start, end, visit, context);
        return;
    }
    const ReferenceRun *run = type->reference_runs;
    for (const ReferenceRun *last = run + type->reference_run_count; run < last; run++)
        scan_run(object, run->offset, run->count, start, end, visit, context);
    if (LIKELY(type->layout == LAYOUT_INSTANCE)) return;
    if (type->layout == LAYOUT_MIRROR) {
        uint32_t statics = KNOWN_FIELD(uint32_t, object, Class, vmStaticReferenceCount);
        scan_run(object, type->instance_size, statics, start, end, visit, context);
    } else if ((uintptr_t)referent_slot(object) - start < end - start) {
        if (visit_referent)
            visit_referent(object, context);
        else
            visit(referent_slot(object), context);
    }
}

INLINED void scan_object(Object *object, const Class *type, RefVisitor *visit,
                         ReferentVisitor *visit_referent, void *context) {
    scan_part(object, type, 0, UINTPTR_MAX, visit, visit_referent, context);
}

// The slots of a parsable region from the start of a card up to `end`. A skipped object is not even read.
INLINED void scan_cards(const Region *region, char *start, char *end, bool skip_white, RefVisitor *visit,
                        ReferentVisitor *visit_referent, void *context) {
    char *cursor = (char *)object_covering(region, start);
    char *marked_end = skip_white ? MINIMUM(marks_limit(region), end) : NULL;
    if (region->kind == REGION_HUMONGOUS) {
        if (skip_white && marks_is_white(ref_encode((Object *)cursor))) return;
        marked_end = NULL;
    }
    while (cursor < end) {
        if (cursor < marked_end && (cursor = marks_next_set(cursor, marked_end)) == end) return;
        Object *object = (Object *)cursor;
        const Class *type = object_class(object);
        cursor += object_size_as(type, object);
        scan_part(object, type, (uintptr_t)start, (uintptr_t)end, visit, visit_referent, context);
    }
}
