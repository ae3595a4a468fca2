// Turning portable code into a record. Whatever it does not understand, it refuses.
#include "base/buffer.h"
#include "cache/code_record.h"
#include "jit/details.h"
#include "jit/leaves.h"
#include "loader/loader.h"

#include <stdlib.h>

typedef struct {
    Arena arena;
    const Atlas *atlas;
    const Compilation *compilation;
    Buffer parts[PART_COUNT];
    CodeRecord head;
    VECTOR(const Class *) classes;
    VECTOR(const Selector *) selectors;
    uint32_t *data_positions; // for each of Portable.data, one more than where it is in PART_DATA
    Table needs;
    const char *refusal;
} Writing;

#define APPEND(writing, part, Type, ...) \
    buffer_append(&(writing)->parts[part], &(Type){__VA_ARGS__}, sizeof(Type))

static void pad(Buffer *buffer) {
    while (buffer->length % 8) buffer_append_byte(buffer, 0);
}

static uint16_t class_number(Writing *writing, const Class *type) {
    for (uint32_t i = 0; i < writing->classes.count; i++)
        if (writing->classes.items[i] == type) return (uint16_t)i;
    VECTOR_PUSH(&writing->arena, &writing->classes, type);
    uint8_t dimensions = 0;
    for (; class_is_array(type); type = type->component) dimensions++;
    if (class_is_primitive(type)) {
        APPEND(writing, PART_CLASSES, RecordedClass, .name = type->element_kind, .dimensions = dimensions);
    } else {
        if (!type->fingerprint || (type->is_hidden && !class_is_primary(type)))
            writing->refusal = "it names a class that another run cannot recognize";
        Text name = type->is_hidden ? shape_text(type->shape, type->shape->this_class) : type->name;
        APPEND(writing, PART_CLASSES, RecordedClass, type->fingerprint, writing->parts[PART_NAMES].length,
               (uint16_t)name.length, dimensions, type->is_in_image);
        buffer_append_text(&writing->parts[PART_NAMES], name);
    }
    return (uint16_t)(writing->classes.count - 1);
}

// Linkers and twins are not among their class's methods.
static uint16_t member_number(Writing *writing, const Method *method) {
    if (method->linker || method->is_twin) writing->refusal = "it names a method that the VM has made";
    return method_number(method);
}

// ---- Needs

static bool is_same_need(const void *one, const void *other) { return memcmp(one, other, sizeof(Need)) == 0; }

static void add_need(Writing *writing, Need need) {
    uint32_t hash = text_hash((Text){(const char *)&need, sizeof need});
    if (table_find(&writing->needs, hash, is_same_need, &need)) return;
    table_insert(&writing->needs, hash, arena_copy(&writing->arena, &need, sizeof need));
    buffer_append(&writing->parts[PART_NEEDS], &need, sizeof need);
}

static Need need_of_class(Writing *writing, NeedKind kind, const Class *type) {
    return (Need){.kind = kind, .type = class_number(writing, type)};
}

static Need need_of_method(Writing *writing, NeedKind kind, const Method *method) {
    return (Need){kind, .type = class_number(writing, method->holder),
                  .index = member_number(writing, method)};
}

static Need need_of_constant(Writing *writing, const Class *user, uint16_t index, Opcode opcode) {
    Need need = {NEED_MEMBER, opcode, class_number(writing, user), .index = index};
    if (opcode) {
        const CallLink *link = pool_call_link(class_pool(user), index, opcode);
        if (link->selector) VECTOR_PUSH(&writing->arena, &writing->selectors, link->selector);
        need.other = class_number(writing, link->method->holder);
        need.access = link->method->access;
    } else if (shape_tag(user->shape, index) == CONSTANT_Fieldref) {
        const Field *field = pool_entry(class_pool(user), index);
        need.other = class_number(writing, field->holder);
        need.access = field->access;
    } else {
        need.kind = NEED_CLASS;
        need.other = class_number(writing, pool_entry(class_pool(user), index));
    }
    return need;
}

static void add_flag(Writing *writing, const Field *field) {
    if (!field || field->kind != KIND_BOOLEAN || !(field->access & ACC_STATIC)) {
        writing->refusal = "it holds a value of the program's";
        return;
    }
    add_need(writing, (Need){NEED_FLAG, OBJECT_FIELD(uint8_t, class_mirror(field->holder), field->offset),
                             class_number(writing, field->holder),
                             .index = (uint16_t)(field - field->holder->fields)});
}

static void add_assumption(Writing *writing, Assumption assumption) {
    const void *subject = assumption.subject;
    const Class *user = (const Class *)assumption.detail;
    switch (assumption.kind) {
    case ASSUME_NOT_OVERRIDDEN:
        return add_need(writing, need_of_method(writing, NEED_NOT_OVERRIDDEN, subject));
    case ASSUME_NO_SUBCLASS: return add_need(writing, need_of_class(writing, NEED_NO_SUBCLASS, subject));
    case ASSUME_INITIALIZED: return add_need(writing, need_of_class(writing, NEED_INITIALIZED, subject));
    case ASSUME_RESOLVED:
    case ASSUME_LINKED:
        return add_need(writing, need_of_constant(writing, subject, (uint16_t)assumption.detail,
                                                  assumption.detail >> 16));
    case ASSUME_LOADED: {
        uint16_t loaded = class_number(writing, subject);
        if (user) add_need(writing, (Need){NEED_NAME, .type = class_number(writing, user), .other = loaded});
        return;
    }
    case ASSUME_FLAG:
    case ASSUME_CONSTANT: return add_flag(writing, subject);
    case ASSUME_INLINED:
        return add_need(writing, need_of_method(writing, NEED_BODY, ((const MethodBody *)subject)->method));
    case ASSUME_IN_EDEN: return add_need(writing, (Need){NEED_EDEN, .index = (uint16_t)assumption.detail});
    default: writing->refusal = "it assumes what another run cannot check";
    }
}

// ---- Addresses

static bool is_within(uint32_t address, const void *start, size_t size) {
    return address - narrow_pointer(start) < size;
}

static bool find_in_atlas(Writing *writing, uint32_t address, Patch *patch) {
    static const uint8_t targets[] = {[EXTENT_CLASS] = TARGET_CLASS,
                                      [EXTENT_METHODS] = TARGET_METHODS,
                                      [EXTENT_MIRROR_SLOT] = TARGET_MIRROR_SLOT};
    const Extent *extent = atlas_find(writing->atlas, address);
    if (extent && patch)
        *patch = (Patch){.target = targets[extent->kind],
                         .type = class_number(writing, extent->type),
                         .offset = address - extent->start};
    return extent != NULL;
}

// With no `patch`, only says whether anything is there.
static bool find_target(Writing *writing, uint32_t address, Patch *patch);

static Patch copy_data(Writing *writing, uint32_t number, uint32_t address) {
    const CodeData *data = &writing->compilation->portable->data.items[number];
    Buffer *part = &writing->parts[PART_DATA];
    if (!writing->data_positions[number]) {
        writing->data_positions[number] = part->length + 1;
        buffer_append(part, data->start, data->size);
        pad(part);
        for (uint32_t i = 0; i < data->size / sizeof(uint32_t); i++)
            if (find_target(writing, ((const uint32_t *)data->start)[i], NULL))
                writing->refusal = "its data may hold an address";
    }
    return (Patch){.target = TARGET_DATA,
                   .offset = writing->data_positions[number] - 1 + address - narrow_pointer(data->start)};
}

static bool find_in_compilation(Writing *writing, uint32_t address, Patch *patch) {
    const Compilation *compilation = writing->compilation;
    for (uint32_t i = 0; i < compilation->portable->data.count; i++) {
        const CodeData *data = &compilation->portable->data.items[i];
        if (!is_within(address, data->start, data->size)) continue;
        if (patch) *patch = copy_data(writing, i, address);
        return true;
    }
    for (uint32_t i = 0; i < compilation->graph.scopes.count; i++) {
        const Method *method = compilation->graph.scopes.items[i]->body->method;
        if (address != narrow_pointer(method->body)) continue;
        if (patch)
            *patch = (Patch){.target = TARGET_BODY,
                             .type = class_number(writing, method->holder),
                             .member = member_number(writing, method)};
        return true;
    }
    for (uint32_t i = 0; i < writing->selectors.count; i++) {
        const Selector *selector = writing->selectors.items[i];
        if (address != narrow_pointer(selector)) continue;
        if (patch)
            *patch = (Patch){.target = TARGET_SELECTOR,
                             .type = class_number(writing, selector->method->holder),
                             .other = class_number(writing, selector->named_type),
                             .member = member_number(writing, selector->method),
                             .offset = selector->is_special};
        return true;
    }
    return false;
}

static bool find_target(Writing *writing, uint32_t address, Patch *patch) {
    const MethodHistory *history = writing->compilation->body->history;
    Patch found = {.target = TARGET_NULL_SLOT};
    if (is_within(address, history, sizeof *history))
        found = (Patch){.target = TARGET_HISTORY, .offset = address - narrow_pointer(history)};
    else if (address != narrow_pointer(boot_loader->object))
        return find_in_atlas(writing, address, patch) || find_in_compilation(writing, address, patch);
    if (patch) *patch = found;
    return true;
}

static void add_patch(Writing *writing, uint32_t address, uint32_t position, PatchForm form) {
    Patch patch = {0};
    if (!find_target(writing, address, &patch)) writing->refusal = "it holds an address that has no name";
    patch.position = position;
    patch.form = form;
    buffer_append(&writing->parts[PART_PATCHES], &patch, sizeof patch);
}

static bool is_hash(const Writing *writing, uint32_t number) {
    for (uint32_t i = 0; i < writing->selectors.count; i++)
        if (writing->selectors.items[i]->hash == number) return true;
    for (uint32_t i = 0; i < writing->classes.count; i++)
        if (writing->classes.items[i]->hash == number) return true;
    return false;
}

// Any other number that happens to look like an address cannot be told from one that the emitter has failed
// to announce.
static void patch_instructions(Writing *writing) {
    const WordLog *log = &writing->compilation->portable->words;
    for (const LoggedWord *word = log->words.items; word < log->words.items + log->words.count; word++) {
        uint8_t *place = writing->parts[PART_INSTRUCTIONS].bytes + word->position;
        uint32_t value;
        memcpy(&value, place, sizeof value);
        if (!word->is_address) {
            if (find_target(writing, value, NULL) && !is_hash(writing, value))
                writing->refusal = "it holds a number that may be an address";
        } else if (value >= ROOT_SLOTS_START) {
            add_patch(writing, value, word->position, PATCH_INSTRUCTION);
            memset(place, 0, sizeof value);
        } else if (is_within(value, leaf_slot(0), LEAF_COUNT * sizeof(CodeAddress))) {
            add_need(writing, (Need){NEED_LEAF, .index = (uint16_t)((CodeAddress *)widen_pointer(value) -
                                                                    leaf_slot(0))});
        }
    }
}

// Now that the logged ones are blank, an address that is left was copied past the assembler.
static void look_for_copied_addresses(Writing *writing) {
    const Portable *portable = writing->compilation->portable;
    const Buffer *part = &writing->parts[PART_INSTRUCTIONS];
    for (uint32_t position = 0; position + 4 <= part->length; position++) {
        uint32_t value;
        memcpy(&value, part->bytes + position, sizeof value);
        if (value < ROOT_SLOTS_START || value > INT32_MAX || !find_target(writing, value, NULL)) continue;
        for (uint32_t i = 0; i < portable->words.words.count; i++)
            if (portable->words.words.items[i].is_address &&
                memcmp(portable->instructions + portable->words.words.items[i].position, &value,
                       sizeof value) == 0)
                writing->refusal = "it holds an address that was not logged";
    }
}

static void patch_details(Writing *writing) {
    const Portable *portable = writing->compilation->portable;
    for (uint32_t i = 0; i < portable->detail_addresses.count; i++) {
        DetailAddress place = portable->detail_addresses.items[i];
        uint32_t number =
            details_read(&(const uint8_t *){writing->parts[PART_DETAILS].bytes + place.position});
        if (place.is_root)
            add_patch(writing, narrow_pointer((Ref *)ROOT_SLOTS_START + (number >> VALUE_TAG_BITS)),
                      place.position, PATCH_DETAIL_ROOT);
        else
            add_patch(writing, number, place.position, PATCH_DETAIL_CLASS);
    }
}

// ---- The record

static void add_scopes(Writing *writing, const Code *code) {
    uint32_t count = 1;
    for (uint32_t i = 0; i < code->site_count; i++) count = MAXIMUM(count, code->sites[i].scope + 1U);
    for (const CodeScope *scope = code->scopes; scope < code->scopes + count; scope++)
        APPEND(writing, PART_SCOPES, RecordedScope, class_number(writing, scope->body->method->holder),
               member_number(writing, scope->body->method), scope->caller, scope->caller_bci);
}

static const char *take_code(const Compilation *compilation, const Code *code, void *context) {
    Writing *writing = context;
    const Portable *portable = compilation->portable;
    writing->compilation = compilation;
    writing->head.ignores_arenas = code->ignores_arenas;
    writing->head.frame_size = (uint16_t)code->frame_size;
    writing->head.is_brief = portable->is_brief;
    writing->data_positions = ARENA_NEW(&writing->arena, uint32_t, portable->data.count);
    buffer_append(&writing->parts[PART_SITES], code->sites, code->site_count * sizeof(CodeSite));
    buffer_append(&writing->parts[PART_DETAILS], code->details, portable->details_size);
    buffer_append(&writing->parts[PART_INSTRUCTIONS], portable->instructions, code->size);
    add_scopes(writing, code);
    for (uint32_t i = 0; i < compilation->assumptions.count; i++)
        add_assumption(writing, compilation->assumptions.items[i]);
    patch_instructions(writing);
    look_for_copied_addresses(writing);
    patch_details(writing);
    return writing->classes.count > UINT16_MAX ? "it names too many classes" : writing->refusal;
}

void save_code(Thread *thread, StoreWriter *writer, const Atlas *atlas, const ColdMethod *cold) {
    Writing writing = {.atlas = atlas};
    for (Part part = 0; part < PART_COUNT; part++) writing.parts[part].arena = &writing.arena;
    const char *failure = compile_portably(thread, cold->method->body, take_code, &writing);
    if (failure) {
        for (Part part = 0; part < PART_COUNT; part++) writing.parts[part].length = 0;
        buffer_append_text(&writing.parts[PART_NAMES], text_of(failure));
    }
    CodeRecord head = writing.head;
    head.attempts = MINIMUM(cold->attempts + 1, UINT8_MAX);
    for (Part part = 0; part < PART_COUNT; part++) head.sizes[part] = writing.parts[part].length;
    Buffer record = {.arena = &writing.arena};
    buffer_append(&record, &head, sizeof head);
    for (Part part = 0; part < PART_COUNT; part++) {
        buffer_append_text(&record, buffer_text(&writing.parts[part]));
        pad(&record);
    }
    store_add(writer, method_record_key(RECORD_CODE, cold->method), record.bytes, record.length);
    table_release(&writing.needs);
    arena_release(&writing.arena);
}
