// What becomes of virtual objects where paths meet. See escape.h.
//
// An object stays virtual if it is so on every path. A phi of different virtual objects becomes one new
// virtual object if they are alike and nothing else names them, so that nobody can tell which it was.
#include "jit/passes/escape.h"

typedef struct {
    Analysis *analysis;
    Block *block;
    uint32_t count; // of the predecessors that are known: at a loop's header, one
    bool is_live[TRACKED_LIMIT];
    bool has_allocated;
} Merge;

static Block *predecessor(const Merge *merge, uint32_t index) {
    return merge->block->predecessors.items[index];
}
static Objects *incoming(const Merge *merge, uint32_t index) {
    return merge->analysis->at_end[predecessor(merge, index)->id];
}

static Node *real_in(Merge *merge, uint32_t index, Node *value) {
    merge->has_allocated |= virtual_object(incoming(merge, index), value) != NULL;
    return make_real(merge->analysis, predecessor(merge, index), incoming(merge, index), value);
}

static bool is_original(const Analysis *analysis, const Node *phi) {
    return phi->id < analysis->original_count;
}
static Node *phi_input(const Merge *merge, const Node *phi, uint32_t index) {
    return replaced(merge->analysis, phi->inputs[index]);
}

static bool exists_everywhere(const Merge *merge, const Tracked *object) {
    for (uint32_t i = 0; i < merge->count; i++)
        if (!incoming(merge, i)->of[object->index]) return false;
    return true;
}

static void mark_live(Merge *merge, const Tracked *object);

static void mark_held_by(Merge *merge, const Tracked *object, uint32_t index) {
    const Contents *contents = incoming(merge, index)->of[object->index];
    for (uint32_t field = 0; field < object->field_count && !contents->real; field++)
        mark_live(merge, tracked_by(contents->values[field]));
}

// An object that only some paths made is reached through a phi, and has no contents of its own afterwards.
static void mark_live(Merge *merge, const Tracked *object) {
    if (!object || merge->is_live[object->index] || !exists_everywhere(merge, object)) return;
    merge->is_live[object->index] = true;
    for (uint32_t i = 0; i < merge->count; i++) mark_held_by(merge, object, i);
}

static void find_live_objects(Merge *merge) {
    const Analysis *analysis = merge->analysis;
    for (uint32_t i = 0; i < analysis->tracked.count; i++)
        if (analysis->tracked.items[i]->last_use >= merge->block->id)
            mark_live(merge, analysis->tracked.items[i]);
    for (const Node *phi = merge->block->phis; phi; phi = phi->next) {
        for (uint32_t i = 0; i < merge->count; i++) {
            const Tracked *input = tracked_by(phi_input(merge, phi, i));
            if (input) mark_held_by(merge, input, i);
        }
    }
}

static bool are_alike(const Tracked *a, const Tracked *b) {
    return a->type == b->type && a->field_count == b->field_count &&
           a->allocation->operation == b->allocation->operation;
}

// The object that a phi takes from one predecessor, if the phi can take its place.
static const Tracked *exclusive_input(const Merge *merge, const Node *phi, uint32_t index) {
    const Node *name = phi_input(merge, phi, index);
    const Tracked *object = virtual_object(incoming(merge, index), name);
    if (!object || merge->is_live[object->index] || incoming(merge, index)->of[object->index]->lock_count > 0)
        return NULL;
    for (const Node *other = merge->block->phis; other; other = other->next)
        if (other != phi && is_original(merge->analysis, other) && phi_input(merge, other, index) == name)
            return NULL;
    return object;
}

static bool escapes_in_loop(const Merge *merge, const Node *origin) {
    const Analysis *analysis = merge->analysis;
    for (uint32_t i = 0; i < analysis->loop_escapes.count; i++)
        if (analysis->loop_escapes.items[i].header == merge->block &&
            analysis->loop_escapes.items[i].origin == origin)
            return true;
    return false;
}

// Makes sure that each phi that may become a virtual object can also be tracked.
static void ration_phis(const Merge *merge) {
    const Analysis *analysis = merge->analysis;
    uint32_t count = analysis->tracked.count;
    for (const Node *phi = merge->block->phis; phi; phi = phi->next)
        if (virtual_object(incoming(merge, 0), phi_input(merge, phi, 0)) &&
            !bit_test(analysis->is_left_alone, phi->id) && ++count > TRACKED_LIMIT)
            bit_set(analysis->is_left_alone, phi->id);
}

static bool can_be_virtual(const Merge *merge, const Node *phi) {
    if (phi->kind != KIND_REFERENCE || bit_test(merge->analysis->is_left_alone, phi->id)) return false;
    const Tracked *first = exclusive_input(merge, phi, 0);
    for (uint32_t i = 1; first && i < merge->count; i++) {
        const Tracked *other = exclusive_input(merge, phi, i);
        if (!other || !are_alike(first, other)) return false;
    }
    return first != NULL;
}

// The object that stands in each predecessor for a live one, or for a phi.
static const Contents *contents_in(const Merge *merge, const Tracked *object, const Node *phi,
                                   uint32_t index) {
    return incoming(merge, index)->of[(phi ? tracked_by(phi_input(merge, phi, index)) : object)->index];
}

static bool field_differs(const Merge *merge, const Tracked *object, const Node *phi, uint32_t field) {
    const Node *first = contents_in(merge, object, phi, 0)->values[field];
    if (merge->block->is_loop_header) return phi || !tracked_by(first);
    for (uint32_t i = 1; i < merge->count; i++)
        if (contents_in(merge, object, phi, i)->values[field] != first) return true;
    return false;
}

static bool is_virtual_everywhere(const Merge *merge, const Tracked *object) {
    for (uint32_t i = 0; i < merge->count; i++) {
        const Contents *contents = contents_in(merge, object, NULL, i);
        if (contents->real || contents->lock_count != contents_in(merge, object, NULL, 0)->lock_count)
            return false;
    }
    return !merge->block->is_loop_header || !escapes_in_loop(merge, object->origin);
}

static void settle_fields(Merge *merge, const Tracked *object, const Node *phi) {
    for (uint32_t field = 0; field < object->field_count && !merge->has_allocated; field++) {
        if (!field_differs(merge, object, phi, field)) continue;
        for (uint32_t i = 0; i < merge->count; i++)
            real_in(merge, i, contents_in(merge, object, phi, i)->values[field]);
    }
}

// Allocates whatever cannot stay virtual. That takes with it what the object holds, so it may take rounds.
static void settle(Merge *merge) {
    const Analysis *analysis = merge->analysis;
    do {
        merge->has_allocated = false;
        for (uint32_t i = 0; i < analysis->tracked.count; i++) {
            const Tracked *object = analysis->tracked.items[i];
            if (!merge->is_live[i]) continue;
            if (is_virtual_everywhere(merge, object))
                settle_fields(merge, object, NULL);
            else
                for (uint32_t j = 0; j < merge->count; j++) real_in(merge, j, object->name);
        }
        for (const Node *phi = merge->block->phis; phi; phi = phi->next) {
            if (can_be_virtual(merge, phi))
                settle_fields(merge, tracked_by(phi_input(merge, phi, 0)), phi);
            else
                for (uint32_t j = 0; j < merge->count; j++) real_in(merge, j, phi_input(merge, phi, j));
        }
    } while (merge->has_allocated);
}

static Node *new_phi(Merge *merge, Kind kind) {
    Node *phi = node_new(merge->analysis->graph, IR_PHI, kind, (int)merge->block->predecessors.count);
    phi->block = merge->block;
    if (merge->analysis->is_for_real) block_add_phi(merge->block, phi);
    return phi;
}

static const Contents *merge_fields(Merge *merge, const Tracked *object, const Node *phi) {
    Contents *merged = new_contents(merge->analysis, object, contents_in(merge, object, phi, 0));
    for (uint32_t field = 0; field < object->field_count; field++) {
        if (!field_differs(merge, object, phi, field)) continue;
        Node *value = merged->values[field] = new_phi(merge, kind_on_stack(object->fields[field].kind));
        for (uint32_t i = 0; i < merge->count; i++)
            value->inputs[i] = real_in(merge, i, contents_in(merge, object, phi, i)->values[field]);
    }
    return merged;
}

static const Contents *merge_contents(Merge *merge, const Tracked *object) {
    const Contents *first = contents_in(merge, object, NULL, 0);
    bool differs = merge->block->is_loop_header && !first->real;
    for (uint32_t i = 1; i < merge->count; i++) differs |= contents_in(merge, object, NULL, i) != first;
    if (!differs) return first;
    if (!first->real) return merge_fields(merge, object, NULL);
    Contents *merged = ARENA_NEW(merge->analysis->arena, Contents, 1);
    merged->real = new_phi(merge, KIND_REFERENCE);
    for (uint32_t i = 0; i < merge->count; i++)
        merged->real->inputs[i] = contents_in(merge, object, NULL, i)->real;
    return merged;
}

static void merge_known_paths(Analysis *analysis, Block *block, uint32_t count) {
    Merge merge = {.analysis = analysis, .block = block, .count = count};
    Objects *objects = analysis->objects;
    *objects = (Objects){0};
    find_live_objects(&merge);
    ration_phis(&merge);
    settle(&merge);
    Node *phis = block->phis;
    uint32_t older = analysis->tracked.count;
    for (Node *phi = phis; phi; phi = phi->next) {
        const Tracked *input = virtual_object(incoming(&merge, 0), phi_input(&merge, phi, 0));
        if (!input) continue;
        const Tracked *object = track(analysis, phi, input->allocation);
        objects->of[object->index] = merge_fields(&merge, object, phi);
    }
    for (uint32_t i = 0; i < older; i++)
        if (merge.is_live[i]) objects->of[i] = merge_contents(&merge, analysis->tracked.items[i]);
    for (Node *phi = phis; phi && analysis->is_for_real; phi = phi->next)
        for (uint32_t i = 0; i < count && !analysis->replacements[phi->id]; i++)
            phi->inputs[i] = real_in(&merge, i, phi_input(&merge, phi, i));
}

void merge_objects(Analysis *analysis, Block *merge) {
    merge_known_paths(analysis, merge, merge->predecessors.count);
}

void enter_loop(Analysis *analysis, Block *header) {
    merge_known_paths(analysis, header, 1);
    analysis->at_start[header->id] =
        memcpy(arena_allocate_raw(analysis->arena, sizeof(Objects)), analysis->objects, sizeof(Objects));
}

static bool is_field_phi(const Merge *merge, const Node *value) {
    return value->operation == IR_PHI && value->block == merge->block && !is_original(merge->analysis, value);
}

// The object whose fields go round the loop for one that was virtual at its start; NULL if there is none.
static const Tracked *carrier_of(const Merge *merge, const Tracked *object, uint32_t index) {
    if (object->origin->block != merge->block || object->origin->operation != IR_PHI)
        return incoming(merge, index)->of[object->index]
                   ? virtual_object(incoming(merge, index), object->name)
                   : NULL;
    const Tracked *input = exclusive_input(merge, object->origin, index);
    return input && are_alike(input, object) ? input : NULL;
}

static bool carry_fields(Merge *merge, const Tracked *object, uint32_t index) {
    const Contents *start = merge->analysis->at_start[merge->block->id]->of[object->index];
    const Tracked *carrier = carrier_of(merge, object, index);
    if (!carrier) return false;
    const Contents *end = incoming(merge, index)->of[carrier->index];
    for (uint32_t field = 0; field < object->field_count; field++) {
        if (is_field_phi(merge, start->values[field]))
            start->values[field]->inputs[index] = real_in(merge, index, end->values[field]);
        else if (start->values[field] != end->values[field])
            return false;
    }
    return start->lock_count == end->lock_count;
}

void jump_back(Analysis *analysis, Block *from) {
    Block *header = from->successors[0];
    Merge merge = {.analysis = analysis, .block = header};
    const Objects *start = analysis->at_start[header->id];
    uint32_t index = 1, count = analysis->tracked.count;
    while (predecessor(&merge, index) != from) index++;
    for (uint32_t i = 0; i < count; i++)
        merge.is_live[i] = start->of[i] && analysis->tracked.items[i]->origin->block != header;
    for (Node *phi = header->phis; phi; phi = phi->next) {
        if (!is_original(analysis, phi) || analysis->replacements[phi->id]) continue;
        Node *real = real_in(&merge, index, phi_input(&merge, phi, index));
        if (analysis->is_for_real) phi->inputs[index] = real;
    }
    // The second round sees what the first one had to allocate.
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++) {
            const Tracked *object = analysis->tracked.items[i];
            if (!start->of[i] || start->of[i]->real || carry_fields(&merge, object, index)) continue;
            if (object->origin->block == header)
                leave_alone(analysis, object);
            else
                VECTOR_PUSH(analysis->arena, &analysis->loop_escapes, (LoopEscape){header, object->origin});
            analysis->has_learnt = true;
        }
    }
}
