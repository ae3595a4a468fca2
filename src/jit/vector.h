// The body of a vectorized loop: what an IR_VECTOR_LOOP does for each few iterations, which it counts from 0.
//
// The node's inputs are the last iteration at which a whole vector may start, a long, and raw pointers; its
// value is how many it has done. It stops early when the thread's attention is asked for, and the ordinary
// loop does the rest. Scalars go in, and partial results out, through Thread.arguments.
#pragma once

#include "jit/ir.h"

#define VECTOR_BYTES 32
#define VECTOR_REGISTER_COUNT 14
#define VECTOR_POINTER_LIMIT 8

typedef enum {
    LANES_BROADCAST, // of the scalar at `offset` in the Thread
    LANES_SEQUENCE,  // 0, 1, 2 ... times `offset`
    LANES_COPY,
    LANES_EXPORT,  // to `offset` in the Thread
    LANES_LOAD,    // of `from` elements, at pointer + offset, and their size further for each iteration
    LANES_STORE,   // likewise; the lanes fit the elements
    LANES_COMPUTE, // `operation`, in each lane
    LANES_CONVERT, // from `from` lanes; what no int can hold becomes the smallest
    LANES_MULTIPLY_HALVES, // the low ones of longs, unsigned
    LANES_MINIMUM,         // of floats: the second, unless the first is beyond it
    LANES_MAXIMUM,
    LANES_COMPARE, // all ones where `comparison` holds; for integers that is IS_EQUAL or IS_GREATER
    LANES_BLEND,   // the second input where the third is all ones, else the first
} LaneOperation;

typedef struct {
    uint8_t what, operation, comparison;
    uint8_t kind, from;
    uint8_t pointer;
    int16_t result, inputs[3]; // registers; -1 for none
    int32_t offset;
} VectorStep;

// A LANES_COPY writes its second input instead, which is how a value goes round the loop.
static inline bool step_has_result(const VectorStep *step) {
    return step->what != LANES_STORE && step->what != LANES_EXPORT && step->what != LANES_COPY;
}

typedef VECTOR(VectorStep) VectorSteps;

typedef struct VectorProgram {
    int lane_count;
    bool descends; // through memory; then the first iteration has the last lane
    VectorSteps before, body, after;
} VectorProgram;
