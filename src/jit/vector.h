// The body of a vectorized loop: what an IR_VECTOR_LOOP does in each step of its counter.
//
// The node's inputs are the first counter, the last one at which a whole step fits, both longs, and raw
// pointers; its value is the counter at which it stopped. It stops early when the thread's attention is asked
// for, and the ordinary loop does the rest. Scalars go in, and partial results out, through Thread.arguments.
#pragma once

#include "jit/ir.h"

#define VECTOR_BYTES 32
#define VECTOR_REGISTER_COUNT 14
#define VECTOR_POINTER_LIMIT 8

typedef enum {
    LANES_BROADCAST, // of the scalar at `offset` in the Thread
    LANES_SEQUENCE,  // 0, 1, 2 ...
    LANES_COPY,
    LANES_EXPORT,  // to `offset` in the Thread
    LANES_LOAD,    // of `from` elements, at pointer + counter * their size + offset
    LANES_STORE,   // likewise; the lanes fit the elements
    LANES_COMPUTE, // `operation`, in each lane
    LANES_CONVERT, // from `from` lanes
    LANES_MINIMUM,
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

typedef VECTOR(VectorStep) VectorSteps;

typedef struct VectorProgram {
    int lane_count;
    VectorSteps before, body, after;
} VectorProgram;
