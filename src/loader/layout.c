// Where fields go. Wide fields come first, so that few bytes are lost to alignment, and the largest gap
// that is left, also by a superclass, is filled later. References come last, or first if the superclass's
// ended with references, so that the collector finds them in few runs.
#include "base/options.h"
#include "loader/private.h"

#include <stdlib.h>

// Two cache lines, since processors fetch them in pairs.
#define PADDING 128

// The order of placing, by a field's class of size. References have one of their own.
enum { REFERENCES = 0 };
static const uint8_t primitive_sizes[] = {8, 4, 2, 1};

typedef struct {
    uint32_t *offset;
    uint8_t size_class;
    bool is_traced; // a reference that belongs in a run
    int group;      // of a @Contended field: fields of one group may share a cache line
} Placement;

typedef VECTOR(Placement) Placements;

typedef struct {
    Arena *arena;
    Class *type;
    Placements plain, contended;
    VECTOR(ReferenceRun) runs;
} InstanceLayout;

static uint8_t size_class_of(Kind kind) {
    return kind == KIND_REFERENCE ? REFERENCES : kind_info[kind].bytes;
}

static uint32_t take_room(Class *type, uint32_t size) {
    if (type->gap_end && ((type->gap_end - size) & -size) >= type->gap_start)
        return type->gap_end = (type->gap_end - size) & -size;
    uint32_t offset = (uint32_t)align_up(type->fields_end, size);
    if (offset - type->fields_end > type->gap_end - type->gap_start) {
        type->gap_start = type->fields_end;
        type->gap_end = offset;
    }
    type->fields_end = offset + size;
    return offset;
}

static uint32_t run_end(const ReferenceRun *run) { return run->offset + run->count * (uint32_t)sizeof(Ref); }

static bool follows_last_run(const InstanceLayout *layout, uint32_t offset) {
    return layout->runs.count && run_end(&layout->runs.items[layout->runs.count - 1]) == offset;
}

static void place_size_class(InstanceLayout *layout, Placements group, uint8_t size_class) {
    for (uint32_t number = 0; number < group.count; number++) {
        const Placement *each = &group.items[number];
        if (each->size_class != size_class) continue;
        *each->offset = take_room(layout->type, size_class == REFERENCES ? sizeof(Ref) : size_class);
        if (!each->is_traced) continue;
        if (follows_last_run(layout, *each->offset))
            layout->runs.items[layout->runs.count - 1].count++;
        else
            VECTOR_PUSH(layout->arena, &layout->runs, (ReferenceRun){*each->offset, 1});
    }
}

// No later field, not even of a subclass, may get to the near side of the padding.
static void pad(Class *type) {
    type->fields_end += PADDING;
    type->gap_start = type->gap_end = 0;
}

static void place_group(InstanceLayout *layout, Placements group) {
    bool references_first = follows_last_run(layout, layout->type->fields_end);
    if (references_first) place_size_class(layout, group, REFERENCES);
    for (size_t number = 0; number < COUNT_OF(primitive_sizes); number++)
        place_size_class(layout, group, primitive_sizes[number]);
    if (!references_first) place_size_class(layout, group, REFERENCES);
}

static int compare_groups(const void *a, const void *b) {
    const Placement *first = a, *second = b;
    return first->group != second->group ? first->group - second->group
                                         : (int)(first->offset - second->offset);
}

static void place_contended(InstanceLayout *layout) {
    Placement *all = layout->contended.items;
    uint32_t count = layout->contended.count;
    qsort(all, count, sizeof *all, compare_groups);
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        do end++;
        while (end < count && all[start].group && all[end].group == all[start].group);
        pad(layout->type);
        place_group(layout, (Placements){.items = all + start, .count = end - start});
    }
}

static bool is_contended(const Class *type, uint16_t hints) {
    return hints & HINT_CONTENDED && (type->is_privileged || !options.restrict_contended);
}

static Placement placement_of(uint32_t *offset, Kind kind, bool is_weak) {
    return (Placement){offset, size_class_of(kind), kind == KIND_REFERENCE && !is_weak, 0};
}

static void gather_fields(InstanceLayout *layout, KnownClass known) {
    Class *type = layout->type;
    for (Field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->access & ACC_STATIC) continue;
        bool is_weak = known == KNOWN_Reference && text_equal(field_name(field), TEXT("referent"));
        Placement placement = placement_of(&field->offset, field->kind, is_weak);
        Placements *list = is_contended(type, field->shape->hints) ? &layout->contended : &layout->plain;
        if (list == &layout->contended) placement.group = shape_contended_group(type->shape, field->shape);
        VECTOR_PUSH(layout->arena, list, placement);
    }
    for (KnownField each = 0; known < KNOWN_CLASS_COUNT && each < KNOWN_FIELD_COUNT; each++)
        if (known_fields[each].holder == known && known_fields[each].added != DECLARED)
            VECTOR_PUSH(layout->arena, &layout->plain,
                        placement_of(&known_offsets[each], known_fields[each].added, false));
}

static void find_known_fields(const Class *type, KnownClass known) {
    for (KnownField each = 0; each < KNOWN_FIELD_COUNT; each++) {
        if (known_fields[each].holder != known || known_fields[each].added != DECLARED) continue;
        const Field *field = class_find_field(type, known_fields[each].name, (Text){0});
        if (!field || field->access & ACC_STATIC)
            fatal("%s has no instance field %s", type->name.bytes, known_fields[each].name.bytes);
        known_offsets[each] = field->offset;
    }
}

static void inherit_layout(Class *type, KnownClass known) {
    const Class *super = type->super;
    type->fields_end = sizeof(Object);
    if (super) {
        type->fields_end = super->fields_end;
        type->gap_start = super->gap_start;
        type->gap_end = super->gap_end;
        type->reference_runs = super->reference_runs;
        type->reference_run_count = super->reference_run_count;
        type->layout = super->layout;
        type->reference_strength = super->reference_strength;
    }
    switch (known) {
    case KNOWN_Class: type->layout = LAYOUT_MIRROR; break;
    case KNOWN_Reference: type->layout = LAYOUT_REFERENCE; break;
    case KNOWN_SoftReference: type->reference_strength = STRENGTH_SOFT; break;
    case KNOWN_WeakReference: type->reference_strength = STRENGTH_WEAK; break;
    case KNOWN_FinalReference: type->reference_strength = STRENGTH_FINAL; break;
    case KNOWN_PhantomReference: type->reference_strength = STRENGTH_PHANTOM; break;
    default: break;
    }
}

static void place_fields(InstanceLayout *layout) {
    Class *type = layout->type;
    for (int number = 0; number < type->reference_run_count; number++)
        VECTOR_PUSH(layout->arena, &layout->runs, type->reference_runs[number]);
    bool is_padded = is_contended(type, type->shape->hints);
    if (is_padded) pad(type);
    place_group(layout, layout->plain);
    if (layout->contended.count) place_contended(layout);
    if (is_padded || layout->contended.count) pad(type);

    size_t size = layout->runs.count * sizeof(ReferenceRun);
    if (size)
        type->reference_runs =
            memcpy(metaspace_allocate(&type->realm->metaspace, size), layout->runs.items, size);
    type->reference_run_count = (uint16_t)layout->runs.count;
}

void layout_instance(Arena *arena, Class *type, KnownClass known) {
    inherit_layout(type, known);
    InstanceLayout layout = {.arena = arena, .type = type};
    gather_fields(&layout, known);
    if (layout.plain.count || layout.contended.count) place_fields(&layout);
    type->instance_size = (uint32_t)align_up(type->fields_end, OBJECT_ALIGNMENT);
    if (known < KNOWN_CLASS_COUNT) find_known_fields(type, known);
}

static uint32_t place_statics(Class *type, uint8_t size_class, uint32_t end) {
    for (Field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (!(field->access & ACC_STATIC) || size_class_of(field->kind) != size_class) continue;
        field->offset = (uint32_t)align_up(end, kind_info[field->kind].bytes);
        end = field->offset + kind_info[field->kind].bytes;
    }
    return end;
}

uint32_t layout_statics(Class *type, uint32_t *reference_count) {
    uint32_t start = known_classes[KNOWN_Class]->instance_size;
    uint32_t end = place_statics(type, REFERENCES, start);
    *reference_count = (end - start) / sizeof(Ref);
    for (size_t number = 0; number < COUNT_OF(primitive_sizes); number++)
        end = place_statics(type, primitive_sizes[number], end);
    return (uint32_t)align_up(end, OBJECT_ALIGNMENT);
}
