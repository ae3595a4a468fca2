// Where fields go. Wide fields come first, so that few bytes are lost to alignment, and the largest gap
// that is left, also by a superclass, is filled later. References come last, or first if the superclass's
// ended with references, so that the collector finds them in few runs.
#include "loader/private.h"

#define CACHE_LINE 64

// The order of placing, by a field's class of size. References have one of their own.
enum { REFERENCES = 0 };
static const uint8_t primitive_sizes[] = {8, 4, 2, 1};

typedef struct {
    uint32_t *offset;
    uint8_t size_class;
    bool is_contended;
    bool is_traced; // a reference that belongs in a run
} Placement;

typedef struct {
    Arena *arena;
    Class *type;
    VECTOR(Placement) placements;
    VECTOR(ReferenceRun) runs;
} InstanceLayout;

static uint8_t size_class_of(Kind kind) {
    return kind == KIND_REFERENCE ? REFERENCES : kind_info[kind].bytes;
}

static uint32_t take_room(Class *type, uint32_t size, bool may_use_gap) {
    if (may_use_gap && type->gap_end && ((type->gap_end - size) & -size) >= type->gap_start)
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

static void place_size_class(InstanceLayout *layout, uint8_t size_class, bool contended, bool may_use_gap) {
    for (uint32_t number = 0; number < layout->placements.count; number++) {
        const Placement *each = &layout->placements.items[number];
        if (each->size_class != size_class || each->is_contended != contended) continue;
        *each->offset =
            take_room(layout->type, size_class == REFERENCES ? sizeof(Ref) : size_class, may_use_gap);
        if (!each->is_traced) continue;
        if (follows_last_run(layout, *each->offset))
            layout->runs.items[layout->runs.count - 1].count++;
        else
            VECTOR_PUSH(layout->arena, &layout->runs, (ReferenceRun){*each->offset, 1});
    }
}

static void place_group(InstanceLayout *layout, bool contended, bool is_padded) {
    if (is_padded) layout->type->fields_end += CACHE_LINE;
    bool references_first = follows_last_run(layout, layout->type->fields_end);
    if (references_first) place_size_class(layout, REFERENCES, contended, !is_padded);
    for (size_t number = 0; number < COUNT_OF(primitive_sizes); number++)
        place_size_class(layout, primitive_sizes[number], contended, !is_padded);
    if (!references_first) place_size_class(layout, REFERENCES, contended, !is_padded);
}

static void add_placement(InstanceLayout *layout, uint32_t *offset, Kind kind, bool is_contended,
                          bool is_weak) {
    Placement placement = {offset, size_class_of(kind), is_contended, kind == KIND_REFERENCE && !is_weak};
    VECTOR_PUSH(layout->arena, &layout->placements, placement);
}

// Returns whether any field is @Contended. All that are share one padded group.
static bool gather_fields(InstanceLayout *layout, KnownClass known) {
    Class *type = layout->type;
    bool any_contended = false;
    for (Field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->access & ACC_STATIC) continue;
        bool is_contended = field_has_hint(field, HINT_CONTENDED);
        bool is_weak = known == KNOWN_Reference && text_equal(field_name(field), TEXT("referent"));
        add_placement(layout, &field->offset, field->kind, is_contended, is_weak);
        any_contended |= is_contended;
    }
    for (KnownField each = 0; known < KNOWN_CLASS_COUNT && each < KNOWN_FIELD_COUNT; each++)
        if (known_fields[each].holder == known && known_fields[each].added != DECLARED)
            add_placement(layout, &known_offsets[each], known_fields[each].added, false, false);
    return any_contended;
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

static void place_fields(InstanceLayout *layout, bool any_contended) {
    Class *type = layout->type;
    for (int number = 0; number < type->reference_run_count; number++)
        VECTOR_PUSH(layout->arena, &layout->runs, type->reference_runs[number]);
    bool is_contended = type->is_privileged && type->shape->hints & HINT_CONTENDED;
    place_group(layout, false, is_contended);
    if (any_contended) place_group(layout, true, true);
    if (is_contended || any_contended) type->fields_end += CACHE_LINE;

    size_t size = layout->runs.count * sizeof(ReferenceRun);
    if (size)
        type->reference_runs =
            memcpy(metaspace_allocate(&type->realm->metaspace, size), layout->runs.items, size);
    type->reference_run_count = (uint16_t)layout->runs.count;
}

void layout_instance(Arena *arena, Class *type, KnownClass known) {
    inherit_layout(type, known);
    InstanceLayout layout = {.arena = arena, .type = type};
    bool any_contended = gather_fields(&layout, known);
    if (layout.placements.count) place_fields(&layout, any_contended);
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
