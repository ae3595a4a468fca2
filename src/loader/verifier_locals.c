// The types of a frame's locals. A stack map of a few bytes for each frame can describe thousands of frames
// with thousands of locals each, so frames share what they have in common, and matching passes over it.
#include "loader/verifier_private.h"

static const Locals all_top;

// The node at `link`, or a copy of it if anything else may point to it.
static Locals *own_node(TypeChecker *checker, Locals **link) {
    if (*link && (*link)->era == checker->era) return *link;
    Locals *copy = arena_allocate_raw(&checker->method_arena, sizeof *copy);
    *copy = *link ? **link : all_top;
    copy->era = checker->era;
    copy->matched = copy;
    return *link = copy;
}

void locals_set(TypeChecker *checker, TypeFrame *frame, uint32_t local, Type type) {
    if (locals_get(checker, frame, local).bits == type.bits) return;
    checker->has_news_for_handlers = true;
    Locals **link = &frame->locals;
    for (int shift = checker->root_shift;; shift -= LOCALS_BITS) {
        Locals *node = own_node(checker, link);
        node->may_be_uninitialized |= type.tag == TYPE_UNINITIALIZED || type.tag == TYPE_UNINITIALIZED_THIS;
        if (shift == 0) {
            node->types[local % LOCALS_WIDTH] = type;
            return;
        }
        link = &node->parts[(local >> shift) % LOCALS_WIDTH];
    }
}

static void initialize_under(TypeChecker *checker, const Locals *node, uint32_t first, int shift,
                             Type uninitialized, Type initialized) {
    if (!node || !node->may_be_uninitialized) return;
    checker_spend(checker, LOCALS_WIDTH);
    for (uint32_t i = 0; i < LOCALS_WIDTH; i++) {
        if (shift)
            initialize_under(checker, node->parts[i], first + (i << shift), shift - LOCALS_BITS,
                             uninitialized, initialized);
        else if (node->types[i].bits == uninitialized.bits)
            locals_set(checker, &checker->current, first + i, initialized);
    }
}

void locals_initialize(TypeChecker *checker, Type uninitialized, Type initialized) {
    initialize_under(checker, checker->current.locals, 0, checker->root_shift, uninitialized, initialized);
}

static const char *match_under(TypeChecker *checker, const Locals *actual, Locals *wanted, uint32_t first,
                               int shift) {
    if (!actual) actual = &all_top;
    if (!wanted || wanted == actual || wanted->matched == actual) return NULL;
    wanted->matched = actual; // or else the method is refused
    if (shift == 0) return match_slots(checker, actual->types, wanted->types, LOCALS_WIDTH, "locals", first);
    checker_spend(checker, LOCALS_WIDTH);
    const char *fault = NULL;
    for (uint32_t i = 0; i < LOCALS_WIDTH && !fault; i++)
        fault = match_under(checker, actual->parts[i], wanted->parts[i], first + (i << shift),
                            shift - LOCALS_BITS);
    return fault;
}

const char *locals_match(TypeChecker *checker, const TypeFrame *target) {
    if (checker->current.is_this_uninitialized && !target->is_this_uninitialized)
        return "Current frame's flags are not assignable to stack map frame's.";
    locals_freeze(checker);
    return match_under(checker, checker->current.locals, target->locals, 0, checker->root_shift);
}
