// Partial escape analysis (after Stadler, Würthinger and Mössenböck, 2014).
//
// A new object starts out virtual: its fields are SSA values, and frame states say how to make it. It is
// allocated only on the paths where it escapes, at the point where it does.
//
// The walk guesses that objects stay virtual around loops. It runs without changing the graph until it has
// made no wrong guess and found no object that is better left alone, and then once more for real.
#pragma once

#include "jit/passes/passes.h"

// An object that the walk follows: made by an allocation, or by a phi of such objects.
typedef struct Tracked {
    Node *origin;
    Node *name;             // the VIRTUAL node that stands for it
    const Node *allocation; // the first one behind it: says what it is, and where it came from
    Class *type;
    struct VirtualField *fields;
    uint32_t field_count;
    uint32_t index;
    uint32_t last_use; // the last block that may need it
    bool is_in_progress;
    uint32_t real_count;
    float real_frequency; // how often it is allocated after all
} Tracked;

// What is known of one object at one point. Never changed: blocks share these.
typedef struct {
    Node *real; // once it is allocated; then the rest means nothing
    uint32_t lock_count;
    Node *values[]; // may be the names of other tracked objects
} Contents;

#define TRACKED_LIMIT 128
#define PHI_RESERVE 32 // allocations leave this many for phis

typedef struct {
    const Contents *of[TRACKED_LIMIT]; // NULL where the object does not exist, or is dead
} Objects;

typedef struct {
    const Block *header;
    const Node *origin;
} LoopEscape;

typedef struct {
    Graph *graph;
    Arena *arena;
    uint32_t original_count; // of nodes
    uint32_t *last_uses;     // by node id: a block id
    BlockVector loop_headers;

    // What earlier walks have learnt.
    uint64_t *is_left_alone; // by the id of an origin
    VECTOR(LoopEscape) loop_escapes;
    bool has_learnt;

    // This walk.
    bool is_for_real;
    Node **replacements; // by node id
    VECTOR(Tracked *) tracked;
    Objects **at_start, **at_end; // by block id
    Block *block;
    Objects *objects;
} Analysis;

static inline Tracked *tracked_by(const Node *name) {
    return name->operation == IR_VIRTUAL ? name->scratch : NULL;
}

// What a node stands for: a tracked object's name, a field's value, or itself.
static inline Node *replaced(const Analysis *analysis, Node *node) {
    return node->id < analysis->original_count && analysis->replacements[node->id]
               ? analysis->replacements[node->id]
               : node;
}

// The tracked object that a name stands for, if it is still virtual there.
static inline Tracked *virtual_object(const Objects *objects, const Node *name) {
    Tracked *object = tracked_by(name);
    return object && !objects->of[object->index]->real ? object : NULL;
}

// NULL if there are too many. `allocation` has the same class and length.
Tracked *track(Analysis *analysis, Node *origin, const Node *allocation);
void replace(Analysis *analysis, Node *node, Node *value);
Contents *new_contents(Analysis *analysis, const Tracked *object, const Contents *like);
// The value as something that exists, allocating at the end of that block's nodes so far if it must.
Node *make_real(Analysis *analysis, Block *block, Objects *objects, Node *value);
void leave_alone(Analysis *analysis, const Tracked *object);

// escape_merges.c: these set analysis->objects for a block with several predecessors, and check a jump back.
void merge_objects(Analysis *analysis, Block *merge);
void enter_loop(Analysis *analysis, Block *header);
void jump_back(Analysis *analysis, Block *from);
