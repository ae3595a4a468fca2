// Loaders, classes, methods and stacks. Each is written once, and is then known by its position.
#include "gc/regions.h"
#include "loader/modules.h"
#include "objects/strings.h"
#include "recorder/recording.h"

#include <sys/mman.h>

#define STACK_DEPTH 8

// The record that is opened next gets the id. So find the ids that it mentions first.
static int give_id(EntryKind kind, uint64_t key, List list) {
    return *(int *)entry_of(kind, key, sizeof(int)) = recording.lists[list].count;
}

// The ids of classes and methods, plus one, by address. They are asked for all the time, and neighbours
// together.
#define GRANULE 32
#define IDS_SIZE ((METASPACE_END - METASPACE_START) / GRANULE * sizeof(int))
static_assert(sizeof(Method) >= GRANULE && sizeof(Class) >= GRANULE, "no two share a granule");
static int *ids;

static int *id_slot(const void *metadata) { return &ids[((uintptr_t)metadata - METASPACE_START) / GRANULE]; }
bool has_id(const void *metadata) { return *id_slot(metadata) != 0; }

static int give_id_by_address(const void *metadata, List list) {
    return (*id_slot(metadata) = recording.lists[list].count + 1) - 1;
}

void names_begin_recording(void) { ids = regions_map_table(IDS_SIZE); }
void names_finish_recording(void) { munmap(ids, IDS_SIZE); }

// ---- Classes

bool class_is_own(const Class *type) {
    type = class_element(type);
    if (!type->shape || loader_is_of_the_jdk(type->loader)) return false;
    const char *location = class_module(type)->location;
    return !location || !text_starts_with(text_of(location), TEXT("jrt:/"));
}

const char *class_java_name(const Class *type) {
    return type->component ? phrase("%s[]", class_java_name(type->component))
                           : class_external_name(&recording.scratch, type);
}

const char *without_package(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *class_simple_name(const Class *type) { return without_package(class_java_name(type)); }

const char *method_short_name(const Method *method) {
    return phrase("%s.%.*s", class_simple_name(method->holder), TEXT_ARGUMENTS(method_name(method)));
}

const char *class_file_name(const Class *type) {
    if (!type->shape) return NULL;
    Attribute name = shape_attribute(type->shape, type->shape->attributes, TEXT("SourceFile"));
    return name.bytes ? arena_copy_text(&recording.scratch, shape_utf8(type->shape, read_u2(name.bytes)))
                      : NULL;
}

static const char *loader_name(const Object *object) {
    if (!object) return "boot";
    const Object *name = KNOWN_REFERENCE(object, ClassLoader, name);
    return name ? string_text(&recording.scratch, name).bytes : class_java_name(object_class(object));
}

// A dead loader's address is reused, but hardly with the same identity hash, which its constructor asks for.
static int id_of_loader_object(Object *object) {
    const Loader *loader = loader_of(object);
    uint64_t key =
        narrow_pointer(loader) | (loader->is_builtin ? 0 : (uint64_t)(object->mark >> MARK_HASH_SHIFT) << 32);
    const int *known = entry_find(ENTRY_LOADER, key);
    if (known) return *known;
    int parent = object ? id_of_loader_object(KNOWN_REFERENCE(object, ClassLoader, parent)) : NO_ID;
    int type = object ? class_id(object_class(object)) : NO_ID;
    int id = give_id(ENTRY_LOADER, key, LIST_LOADERS);
    Json *json = record_open(LIST_LOADERS);
    json_string(json, "name", loader_name(object));
    json_optional(json, "class", type);
    json_optional(json, "parent", parent);
    record_close(json);
    return id;
}

int loader_id(const Loader *loader) { return id_of_loader_object(ref_decode(*loader->object)); }

int class_id_with_source(const Class *type, const char *source) {
    // To read a new page of the table before writing it would take two faults.
    int known = __atomic_fetch_add(id_slot(type), 0, __ATOMIC_RELAXED);
    if (known) return known - 1;
    // Unloading finds an array class through its element.
    if (type->component) class_id(type->component);
    int super = type->super ? class_id(type->super) : NO_ID, loader = loader_id(type->loader);
    int id = give_id_by_address(type, LIST_CLASSES);
    Json *json = record_open(LIST_CLASSES);
    json_string(json, "name", class_java_name(type));
    json_number(json, "loader", loader);
    json_optional(json, "super", super);
    json_string(json, "source", source);
    // Only steps show it, and reading it touches pages of the boot image that nothing else needs.
    if (recording.settings.step_limit) json_string(json, "file", class_file_name(type));
    json_flag(json, "own", class_is_own(type));
    json_flag(json, "interface", class_is_interface(type));
    json_flag(json, "hidden", type->is_hidden);
    record_close(json);
    if (source && class_is_own(type)) sources_note_origin(id, source);
    return id;
}

int class_id(const Class *type) { return class_id_with_source(type, NULL); }

void names_forget_class(const Class *type) {
    for (int number = 0; number < type->method_count; number++) *id_slot(&type->methods[number]) = 0;
    for (; type; type = type->array_class) *id_slot(type) = 0;
}

// ---- Methods

static Text simple_parameters(Text descriptor) {
    Buffer list = {.arena = &recording.scratch};
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) {
        if (list.length) buffer_append_text(&list, TEXT(", "));
        buffer_append_text(&list, text_of(without_package(descriptor_external_name(list.arena, type))));
    }
    return buffer_text(&list);
}

int method_id(const Method *method) {
    if (has_id(method)) return *id_slot(method) - 1;
    int holder = class_id(method->holder), id = give_id_by_address(method, LIST_METHODS);
    if (class_is_own(method->holder)) source_of(method->holder);
    Json *json = record_open(LIST_METHODS);
    json_number(json, "class", holder);
    json_text(json, "name", method_name(method));
    json_text(json, "descriptor", method_descriptor(method));
    json_text(json, "parameters", simple_parameters(method_descriptor(method)));
    json_flag(json, "static", method_is_static(method));
    json_flag(json, "native", method->access & ACC_NATIVE);
    const MethodBody *body = method->body;
    json_number(json, "size",
                body                  ? body->bytecode.length
                : method->shape->code ? bytecode_of(method->holder->shape, method->shape).length
                                      : 0);
    record_close(json);
    return id;
}

static int line_at(const MethodBody *body, int bci) {
    return body ? bytecode_line_number(body->shape, &body->bytecode, bci) : -1;
}

Place place_of(const MethodBody *body, int bci) {
    return (Place){body ? method_id(body->method) : NO_ID, bci, line_at(body, bci)};
}

void write_place_members(Json *json, Place place) {
    json_number(json, "method", place.method);
    json_number(json, "bci", place.bci);
    json_optional(json, "line", place.line);
}

void write_place(Json *json, const char *key, Place place) {
    if (place.method == NO_ID) return;
    json_open(json, key, '{');
    write_place_members(json, place);
    json_close(json, '}');
}

// ---- Stacks

// Past the budget, a stack is known by the outer part of it that has an id.
int stack_id_of_frames(const SampledFrame *frames, uint32_t count) {
    int parent = NO_ID;
    while (count--) {
        const SampledFrame *frame = &frames[count];
        if (!has_id(frame->method) && !list_has_room(LIST_STACKS, true)) break;
        int method = method_id(frame->method);
        uint64_t key = (uint64_t)(parent + 1) << 40 | (uint64_t)method << 16 | (uint16_t)frame->bci;
        const int *known = entry_find(ENTRY_STACK, key);
        if (known) {
            parent = *known;
            continue;
        }
        if (!list_has_room(LIST_STACKS, true)) break;
        int id = give_id(ENTRY_STACK, key, LIST_STACKS);
        Json *json = record_open(LIST_STACKS);
        write_place_members(json, (Place){method, frame->bci, line_at(frame->method->body, frame->bci)});
        json_optional(json, "parent", parent);
        record_close(json);
        parent = id;
    }
    return parent;
}

int stack_id(StackWalk walk) {
    SampledFrame frames[STACK_DEPTH];
    uint32_t count = 0;
    while (count < STACK_DEPTH && stack_next_method(&walk))
        frames[count++] = (SampledFrame){walk.body->method, walk.bci};
    return stack_id_of_frames(frames, count);
}
