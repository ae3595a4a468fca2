// How a site's frame state is written after its reference map in Code.details (see model/code.h).
//
//   Resume, and if the interpreter can resume it:
//   Reason
//   the number of nested locks that were not taken, plus that of virtual objects
//   for each such lock: 0 and the value of its object
//   for each virtual object: its class; 1 and its value for a box, or else 0 and its length; its lock count
//   for each frame, innermost first: its bci unless it is the first; the number of values; the values
//   for each virtual object: the offset, Kind and value of each field that is not zero, and then 0
//
// The site names the innermost scope and bci. A value is a number with one of these tags in its low bits.
#pragma once

#include "model/object.h"

typedef enum {
    VALUE_ZERO,     // or dead
    VALUE_NARROW,   // the low 32 bits at a location
    VALUE_WIDE,     // all 64
    VALUE_CONSTANT, // two more numbers follow: the low and the high half
    VALUE_ROOT,     // the index of a root slot
    VALUE_VIRTUAL,  // the number of a virtual object
} ValueTag;

#define VALUE_TAG_BITS 3

static inline uint32_t details_root(const Ref *slot) {
    return (uint32_t)(slot - (Ref *)ROOT_SLOTS_START) << VALUE_TAG_BITS | VALUE_ROOT;
}
