// What the two halves of the vectorizer share: vectorize.c decides and wires up, lanes.c translates values.
#pragma once

#include "jit/passes/loops.h"
#include "jit/vector.h"

#define NO_LANES (-1) // a value that cannot be computed in lanes

typedef struct {
    const Node *node;
    int lanes;
} Translation;

typedef struct {
    Loop *loop;
    VectorProgram *program;
    Kind narrow_kind; // if the loop only moves low bits about, ints are lanes of this Kind; else KIND_NONE
    int value_count;  // values are numbered as they are made, and get registers at the end
    VECTOR(Translation) translations;
    NodeVector scalars; // to be stored in Thread.arguments, in this order
} Vectorizer;

// Adds a step with a new result, and returns that; NO_LANES if one of its `input_count` inputs is.
int add_step(Vectorizer *vectorizer, VectorSteps *steps, VectorStep step, int input_count);
int broadcast(Vectorizer *vectorizer, Node *scalar);
Kind lane_kind(const Vectorizer *vectorizer, Kind kind);
void remember_lanes(Vectorizer *vectorizer, const Node *node, int lanes);

// A value that depends on nothing but invariants, counters and loads that were remembered.
int lanes_of(Vectorizer *vectorizer, Node *value);
int compute_lanes(Vectorizer *vectorizer, Operation operation, Kind kind, int left, int right);
// A SELECT or TEST, given the lanes of its test's operands and of its two outcomes.
int select_lanes(Vectorizer *vectorizer, const Node *select, const int operands[2], int if_true,
                 int if_false);

[[nodiscard]] bool assign_vector_registers(Vectorizer *vectorizer);
