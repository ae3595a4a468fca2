// What a heap dump says: names and stacks first, and then segments with the classes, roots and objects.
// Only in a census.
#pragma once

#include "diagnostics/census.h"
#include "diagnostics/hprof/output.h"

// The stack trace of whatever has none.
#define EMPTY_TRACE 1

typedef struct {
    uint32_t name; // an id
    uint32_t offset;
    uint8_t kind, size;
} DumpedField;

typedef VECTOR(DumpedField) DumpedFields;

typedef struct ClassPlan {
    uint32_t id, instance_bytes; // the latter as dumped, with the inherited fields
    DumpedFields own_fields, statics;
    const struct ClassPlan *super; // the nearest that has fields
} ClassPlan;

typedef struct {
    Arena *arena;
    Census census;
    DumpBuffer out;
    ClassPlan *plans;           // by census number
    uint32_t last_id;           // of names and frames
    DumpedFields mirror_fields; // those of Class that hold references
    uint32_t constant_name;
} Dump;

// Writes the text as a record, and returns its id.
uint32_t dump_name(Dump *dump, Text text);

// These two write the records, in this order.
void dump_plan_classes(Dump *dump);
void dump_stacks(Dump *dump);

// These three write the segments.
void dump_classes(Dump *dump);
void dump_roots(Dump *dump);
// Returns how many arrays were cut short, since HPROF has no room for 4 GiB.
uint32_t dump_objects(const Dump *dump, int thread_count);

static inline uint8_t dumped_type(Kind kind) { return kind == KIND_REFERENCE ? 2 : kind; }

// The number at that place, of any kind.
static inline uint64_t field_bits(const Object *object, const DumpedField *field) {
    const void *place = (const char *)object + field->offset;
    if (field->size == 4) return *(const uint32_t *)place;
    if (field->size == 8) return *(const uint64_t *)place;
    return field->size == 2 ? *(const uint16_t *)place : *(const uint8_t *)place;
}
