// Where an instance has its fields: for the page, and as text.
#include "base/options.h"
#include "loader/invoke.h"
#include "loader/loader.h"
#include "objects/strings.h"
#include "recorder/objects.h"

#include <stdlib.h>

static int compare_offsets(const void *a, const void *b) {
    return (int)((const LaidField *)a)->offset - (int)((const LaidField *)b)->offset;
}

static FieldLayout find_fields(Arena *arena, const Class *type) {
    VECTOR(LaidField) fields = {0};
    for (const Class *holder = type; holder; holder = holder->super) {
        for (const Field *field = holder->fields; field < holder->fields + holder->field_count; field++)
            if (!(field->access & ACC_STATIC))
                VECTOR_PUSH(arena, &fields,
                            (LaidField){field->offset, field->kind, field_name(field),
                                        field_descriptor(field), holder});
        for (KnownField each = 0; holder->loader == boot_loader && each < KNOWN_FIELD_COUNT; each++) {
            const KnownFieldInfo *known = &known_fields[each];
            if (known->added != DECLARED && known_classes[known->holder] == holder)
                VECTOR_PUSH(arena, &fields,
                            (LaidField){known_offsets[each], known->added, known->name, .holder = holder});
        }
    }
    if (fields.count) qsort(fields.items, fields.count, sizeof(LaidField), compare_offsets);
    return (FieldLayout){fields.items, fields.count};
}

static const char *type_of(Arena *arena, const LaidField *field) {
    return field->descriptor.bytes ? descriptor_external_name(arena, field->descriptor)
                                   : kind_info[field->kind].name;
}

static void write_layout(const Class *type, const FieldLayout *layout) {
    Json *json = record_open(LIST_LAYOUTS);
    json_number(json, "class", class_id(type));
    json_number(json, "size", type->instance_size);
    if (type->component) {
        json_open(json, "element", '{');
        json_string(json, "type", class_java_name(type->component));
        json_number(json, "size", 1 << type->element_shift);
        json_close(json, '}');
    }
    json_open(json, "fields", '[');
    for (const LaidField *field = layout->fields; field < layout->fields + layout->count; field++) {
        json_open(json, NULL, '{');
        json_number(json, "offset", field->offset);
        json_number(json, "size", kind_info[field->kind].bytes);
        json_string(json, "type", type_of(&recording.scratch, field));
        json_text(json, "name", field->name);
        json_number(json, "holder", class_id(field->holder));
        json_flag(json, "added", !field->descriptor.bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    record_close(json);
}

// By id, since a class's address may serve another once it is unloaded.
const FieldLayout *layout_of(const Class *type) {
    uint64_t key = (uint64_t)class_id(type);
    FieldLayout *layout = entry_find(ENTRY_LAYOUT, key);
    if (layout) return layout;
    layout = entry_of(ENTRY_LAYOUT, key, sizeof *layout);
    *layout = find_fields(&recording.arena, type);
    write_layout(type, layout);
    return layout;
}

// ---- As text

typedef struct {
    Arena *arena;
    uint32_t end, padding;
} Printer;

static void print_padding(Printer *printer, uint32_t until) {
    if (until > printer->end)
        fprintf(vm_output(), "%6u %5u  (padding)\n", printer->end, until - printer->end);
    printer->padding += until - printer->end;
}

static void print_row(Printer *printer, uint32_t offset, uint32_t size, const char *contents) {
    print_padding(printer, offset);
    fprintf(vm_output(), "%6u %5u  %s\n", offset, size, arena_printable(printer->arena, contents));
    printer->end = offset + size;
}

static void print_layout(Arena *arena, const Class *type, const char *name) {
    Printer printer = {.arena = arena};
    fprintf(vm_output(), "%s\noffset  size\n", arena_printable(arena, name));
    print_row(&printer, offsetof(Object, type), sizeof(uint32_t), "(class pointer)");
    print_row(&printer, offsetof(Object, mark), sizeof(uint32_t), "(mark: identity hash, age and lock)");
    if (type->component) print_row(&printer, ARRAY_LENGTH_OFFSET, sizeof(int32_t), "(length)");
    FieldLayout layout = find_fields(arena, type);
    for (const LaidField *field = layout.fields; field < layout.fields + layout.count; field++)
        print_row(&printer, field->offset, kind_info[field->kind].bytes,
                  arena_format(arena, "%s %s.%.*s%s", type_of(arena, field),
                               without_package(class_external_name(arena, field->holder)),
                               TEXT_ARGUMENTS(field->name),
                               field->descriptor.bytes ? "" : " (added by the VM)"));
    print_padding(&printer, type->instance_size);
    if (type->component)
        fprintf(vm_output(),
                "%6u %5s  (elements)\nAn array of n elements takes %u + %dn bytes, rounded up to a multiple "
                "of %d.\n",
                type->instance_size, arena_format(arena, "%dn", 1 << type->element_shift),
                type->instance_size, 1 << type->element_shift, OBJECT_ALIGNMENT);
    else
        fprintf(vm_output(), "An instance takes %u bytes: %zu of header, %zu of fields and %u of padding.\n",
                type->instance_size, sizeof(Object), type->instance_size - sizeof(Object) - printer.padding,
                printer.padding);
}

// Loads it through the system class loader, and runs none of its code.
static Class *find_named(Thread *thread, Arena *arena, Text name) {
    if (name.length > 2 && text_equal(text_slice(name, name.length - 2, name.length), TEXT("[]"))) {
        Class *component = find_named(thread, arena, text_slice(name, 0, name.length - 2));
        return component ? class_array_of(thread, component) : NULL;
    }
    for (Kind kind = KIND_BOOLEAN; kind < KIND_REFERENCE; kind++)
        if (text_equal(name, text_of(kind_info[kind].name))) return primitive_classes[kind];
    char *internal = arena_copy_text(arena, name);
    for (char *dot = internal; (dot = strchr(dot, '.'));) *dot = '/';
    Object *loader = system_class_loader(thread);
    return exception_pending(thread) ? NULL : loader_load(thread, loader_of(loader), text_of(internal));
}

bool recorder_print_layout(Thread *thread, const char *name) {
    SCOPED_ARENA(arena);
    const Class *type = find_named(thread, &arena, text_of(name));
    const Object *exception = exception_take(thread);
    const Object *message = exception ? KNOWN_REFERENCE(exception, Throwable, detailMessage) : NULL;
    const char *problem = exception                  ? arena_format(&arena, "cannot be loaded: %s: %s",
                                                                    class_external_name(&arena, object_class(exception)),
                                                   message ? string_text(&arena, message).bytes : "")
                          : class_is_primitive(type) ? "is a primitive type, which has no objects"
                          : class_is_interface(type) ? "is an interface, which has no layout of its own"
                                                     : NULL;
    if (problem)
        fprintf(stderr, "Carafe: %s\n",
                arena_printable(&arena, arena_format(&arena, "%s %s", name, problem)));
    else
        print_layout(&arena, type, name);
    return !problem;
}
