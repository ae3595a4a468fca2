// The instances and arrays in a heap dump. The collector's threads share them out, region by region.
#include "diagnostics/hprof/records.h"

#include "gc/heap_walk.h"
#include "gc/workers.h"
#include "model/known.h"

enum { PART_INSTANCE = 0x21, PART_REFERENCE_ARRAY, PART_PRIMITIVE_ARRAY };

#define HEAD_SIZE (1 + 2 * ID_SIZE + 8) // at most

// There is one pause at a time.
static struct {
    const Dump *dump;
    _Atomic size_t next_part;
    _Atomic uint32_t cut_count;
} job;

static inline uint8_t *encode_head(uint8_t *place, uint8_t kind, const Object *object) {
    *place = kind;
    return encode_number(place + 1, (uint64_t)ref_encode(object).bits << 32 | EMPTY_TRACE, ID_SIZE + 4);
}

static inline void write_instance(DumpBuffer *out, const Object *object, const ClassPlan *plan) {
    dump_reserve(out, HEAD_SIZE + plan->instance_bytes);
    uint8_t *top = encode_head(out->top, PART_INSTANCE, object);
    top = encode_number(top, (uint64_t)plan->id << 32 | plan->instance_bytes, ID_SIZE + 4);
    for (; plan; plan = plan->super)
        for (const DumpedField *field = plan->own_fields.items, *end = field + plan->own_fields.count;
             field != end; field++)
            top = encode_number(top, field_bits(object, field), field->size);
    out->top = top;
}

static void write_array(DumpBuffer *out, const Object *array, const Class *type, const ClassPlan *plan) {
    bool has_references = type->layout == LAYOUT_REFERENCE_ARRAY;
    size_t count =
        MINIMUM((size_t)array_length(array), (size_t)(UINT32_MAX - HEAD_SIZE) >> type->element_shift);
    if (count < (size_t)array_length(array)) job.cut_count++;
    uint8_t head[HEAD_SIZE + 8];
    uint8_t *top = encode_number(
        encode_head(head, has_references ? PART_REFERENCE_ARRAY : PART_PRIMITIVE_ARRAY, array), count, 4);
    top = has_references ? encode_number(top, plan->id, ID_SIZE) : encode_number(top, type->element_kind, 1);
    dump_array(out, head, (size_t)(top - head), (const char *)array + type->instance_size, count,
               (size_t)1 << type->element_shift);
}

static void write_object(Object *object, void *out) {
    const Class *type = object_class(object);
    const ClassPlan *plan = &job.dump->plans[census_number(&job.dump->census, type)];
    if (class_is_array(type))
        write_array(out, object, type, plan);
    else if (type->layout != LAYOUT_MIRROR || KNOWN_FIELD(bool, object, Class, primitive))
        write_instance(out, object, plan);
}

static void write_parts(UNUSED int worker) {
    DumpFile *file = job.dump->out.file;
    DumpBuffer out = dump_buffer_open(file, true);
    for (size_t part; !file->error && (part = job.next_part++) < heap_part_count();)
        heap_visit_part(part, write_object, &out);
    dump_buffer_close(&out);
}

uint32_t dump_objects(const Dump *dump, int thread_count) {
    job = (typeof(job)){.dump = dump};
    workers_run(thread_count, write_parts);
    return job.cut_count;
}
