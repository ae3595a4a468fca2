// Installing code from a record, once all that it needs is so in this run.
#include "cache/code_record.h"
#include "gc/heap.h"
#include "interp/stepping.h"
#include "jit/details.h"
#include "jit/leaves.h"
#include "jit/reclaim.h"
#include "loader/fingerprint.h"
#include "loader/quiet.h"

// What loading a class and its supertypes may need of the program's stack.
#define STACK_TO_RECALL (64 * KIB)

typedef struct {
    Compilation compilation; // for the lease and the assumptions
    const CodeRecord *record;
    const uint8_t *parts[PART_COUNT];
    Class **classes;
    uint8_t *data;
    Text culprit;
} Reading;

#define COUNT_IN(reading, part, Type) ((reading)->record->sizes[part] / (uint32_t)sizeof(Type))
#define FOR_EACH(Type, each, reading, part)                       \
    for (const Type *each = (const Type *)(reading)->parts[part], \
                    *end_ = each + COUNT_IN(reading, part, Type); \
         each < end_; each++)

// ---- Classes

// The JDK's classes by fingerprint, as far as they were needed: finding them by name takes much longer.
static _Atomic uint32_t image_classes[16 * KIB];

static Class *find_in_image(Thread *thread, const Class *root, uint64_t fingerprint, Text name) {
    _Atomic uint32_t *memo = &image_classes[fingerprint % COUNT_OF(image_classes)];
    Class *type = widen_pointer(atomic_load_explicit(memo, memory_order_acquire));
    if (type && type->fingerprint == fingerprint) return type;
    // The boot loader's methods run inside the library's loaders too, which must not be entered again.
    type = load_from_image_quietly(thread, name, root->is_in_image && root->loader != boot_loader);
    if (type && type->is_in_image) atomic_store_explicit(memo, narrow_pointer(type), memory_order_release);
    return type;
}

static Miss find_element(Reading *reading, const RecordedClass *wanted, Class **found) {
    if (!wanted->fingerprint) {
        *found = primitive_classes[wanted->name];
        return NO_MISS;
    }
    const Class *root = reading->compilation.body->method->holder;
    Text name = reading->culprit =
        (Text){(const char *)reading->parts[PART_NAMES] + wanted->name, wanted->name_length};
    Class *type = wanted->is_in_image
                      ? find_in_image(reading->compilation.thread, root, wanted->fingerprint, name)
                      : class_with_fingerprint(wanted->fingerprint);
    if (!type) type = loader_find_loaded(root->loader, name);
    if (!type || realm_is_going(type->realm)) return MISS_NOT_LOADED;
    *found = type;
    return type->fingerprint == wanted->fingerprint ? NO_MISS : MISS_CHANGED;
}

static Miss find_classes(Reading *reading) {
    Compilation *compilation = &reading->compilation;
    Class **next = reading->classes = arena_allocate_raw(
        &compilation->arena, COUNT_IN(reading, PART_CLASSES, RecordedClass) * sizeof(Class *));
    FOR_EACH(RecordedClass, wanted, reading, PART_CLASSES) {
        Class *type;
        Miss miss = find_element(reading, wanted, &type);
        if (miss != NO_MISS) return miss;
        if (stepping_touches(type)) return MISS_STEPPED;
        lease_guessed_class(compilation, type);
        for (int left = wanted->dimensions; left > 0 && type; left--)
            type = class_array_of(compilation->thread, type);
        if (exception_take(compilation->thread)) return MISS_NO_ROOM;
        *next++ = type;
    }
    return NO_MISS;
}

// ---- Needs

static Miss unless(bool holds, Miss miss) { return holds ? NO_MISS : miss; }

// Installing the code checks it again, under the lock.
static Miss assume(Reading *reading, AssumptionKind kind, const void *subject, bool holds) {
    Compilation *compilation = &reading->compilation;
    VECTOR_PUSH(&compilation->arena, &compilation->assumptions, (Assumption){kind, subject, 0});
    return unless(holds, MISS_OVERRIDDEN);
}

static Miss meet_flag(Reading *reading, const Field *field, uint8_t value) {
    if (field_is_program_flag(field)) assume(reading, ASSUME_FLAG, field, true);
    return unless(!field->holder->has_exposed_flags &&
                      OBJECT_FIELD(uint8_t, class_mirror(field->holder), field->offset) == value,
                  MISS_OTHER_FLAG);
}

static Miss meet(Reading *reading, const Need *need) {
    Thread *thread = reading->compilation.thread;
    Class *type = reading->classes[need->type], *other = reading->classes[need->other];
    reading->culprit = need->kind <= NEED_NAME  ? other->name
                       : need->kind < NEED_LEAF ? type->name
                                                : (Text){0};
    switch ((NeedKind)need->kind) {
    case NEED_CLASS: return unless(resolve_class_quietly(thread, type, need->index, other), MISS_NOT_LINKED);
    case NEED_MEMBER:
        return unless(resolve_member_quietly(thread, type, need->index, need->detail, other, need->access),
                      MISS_NOT_LINKED);
    case NEED_NAME: return unless(loader_gives_class(type->loader, other), MISS_NOT_LINKED);
    case NEED_INITIALIZED: return unless(class_is_initialized(type), MISS_NOT_INITIALIZED);
    case NEED_NO_SUBCLASS: return assume(reading, ASSUME_NO_SUBCLASS, type, !type->has_subclass);
    case NEED_NOT_OVERRIDDEN:
        return assume(reading, ASSUME_NOT_OVERRIDDEN, &type->methods[need->index],
                      !type->methods[need->index].is_overridden);
    case NEED_FLAG: return meet_flag(reading, &type->fields[need->index], need->detail);
    case NEED_BODY: {
        const MethodBody *body = method_body(&type->methods[need->index]);
        return body_is_original(body) ? assume(reading, ASSUME_INLINED, body, true) : MISS_NOT_LINKED;
    }
    case NEED_LEAF: return unless(leaf_is_available(need->index), MISS_OTHER_MACHINE);
    case NEED_EDEN: return unless(heap_allocates_in_eden(need->index), MISS_OTHER_MACHINE);
    }
    return MISS_DAMAGED;
}

// ---- The code

static const void *target_of(const Reading *reading, const Patch *patch) {
    Class *type = reading->classes[patch->type];
    switch ((TargetKind)patch->target) {
    case TARGET_CLASS: return (char *)type + patch->offset;
    case TARGET_METHODS: return (char *)type->methods + patch->offset;
    case TARGET_MIRROR_SLOT: return type->mirror;
    case TARGET_BODY: return method_body(&type->methods[patch->member]);
    case TARGET_SELECTOR:
        return (patch->offset ? special_selector_for : selector_for)(reading->classes[patch->other],
                                                                     &type->methods[patch->member]);
    case TARGET_DATA: return reading->data + patch->offset;
    case TARGET_HISTORY: return (char *)history_of(reading->compilation.body) + patch->offset;
    default: return boot_loader->object;
    }
}

static void apply_patches(const Reading *reading, uint8_t *instructions, uint8_t *details) {
    FOR_EACH(Patch, patch, reading, PART_PATCHES) {
        const void *target = target_of(reading, patch);
        uint32_t number = patch->form == PATCH_DETAIL_ROOT ? details_root(target) : narrow_pointer(target);
        if (patch->form == PATCH_INSTRUCTION) {
            memcpy(instructions + patch->position, &number, sizeof number);
            continue;
        }
        for (int i = 0; i < DETAIL_ADDRESS_SIZE; i++, number >>= 7)
            details[patch->position + i] = (number & 0x7F) | (i + 1 < DETAIL_ADDRESS_SIZE ? 0x80 : 0);
    }
}

//   | CompiledMethod | scopes | sites | data | details |
static CompiledMethod *install(Reading *reading) {
    Compilation *compilation = &reading->compilation;
    const uint8_t *const *parts = reading->parts;
    uint32_t scope_count = COUNT_IN(reading, PART_SCOPES, RecordedScope);
    size_t rest_size = (size_t)(parts[PART_INSTRUCTIONS] - parts[PART_SITES]);
    CompiledMethod *compiled =
        lease_allocate(compilation, sizeof *compiled + scope_count * sizeof(CodeScope) + rest_size);
    CodeScope *scopes = (CodeScope *)(compiled + 1), *scope = scopes;
    FOR_EACH(RecordedScope, each, reading, PART_SCOPES) {
        *scope++ = (CodeScope){method_body(&reading->classes[each->type]->methods[each->member]),
                               each->caller, each->caller_bci};
    }
    uint8_t *rest = memcpy(scope, parts[PART_SITES], rest_size),
            *details = rest + (parts[PART_DETAILS] - parts[PART_SITES]);
    reading->data = rest + (parts[PART_DATA] - parts[PART_SITES]);
    uint8_t *instructions = (uint8_t *)parts[PART_INSTRUCTIONS]; // the record is a copy
    apply_patches(reading, instructions, details);
    compiled->code = (Code){.kind = CODE_COMPILED,
                            .ignores_arenas = reading->record->ignores_arenas,
                            .frame_size = reading->record->frame_size,
                            .site_count = COUNT_IN(reading, PART_SITES, CodeSite),
                            .sites = (const CodeSite *)rest,
                            .scopes = scopes,
                            .details = details,
                            .lease = lease_draw_up(compilation)};
    if (!code_install(&compiled->code, instructions, reading->record->sizes[PART_INSTRUCTIONS])) return NULL;
    if (install_recalled_code(compilation, compiled, reading->record->is_brief)) return compiled;
    code_free(&compiled->code);
    return NULL;
}

static Miss prepare(Reading *reading) {
    const uint8_t *next = (const uint8_t *)(reading->record + 1);
    for (Part part = 0; part < PART_COUNT; next += align_up(reading->record->sizes[part++], 8))
        reading->parts[part] = next;
    if (!reading->record->sizes[PART_INSTRUCTIONS]) {
        reading->culprit =
            (Text){(const char *)reading->parts[PART_NAMES], reading->record->sizes[PART_NAMES]};
        return MISS_REFUSED;
    }
    if (reclaim_is_resting() ||
        (uintptr_t)__builtin_frame_address(0) < reading->compilation.thread->stack_limit + STACK_TO_RECALL)
        return MISS_NO_ROOM;
    Miss miss = find_classes(reading);
    if (miss != NO_MISS) return miss;
    if (reading->classes[0] != reading->compilation.body->method->holder) return MISS_DUPLICATE;
    FOR_EACH(Need, need, reading, PART_NEEDS) {
        if ((miss = meet(reading, need)) != NO_MISS) return miss;
    }
    reading->culprit = (Text){0};
    return NO_MISS;
}

static Recall recall_from(Thread *thread, MethodBody *body, Arena *arena, const CodeRecord *record) {
    HANDLE_SCOPE(thread);
    Reading reading = {.compilation = {.arena = *arena, .thread = thread, .body = body}, .record = record};
    Miss miss = prepare(&reading);
    CompiledMethod *compiled = miss == NO_MISS ? install(&reading) : NULL;
    if (compiled)
        note_hit(body->method);
    else
        note_miss(body->method, miss == NO_MISS ? MISS_NO_ROOM : miss, reading.culprit);
    lease_close(&reading.compilation, compiled);
    *arena = reading.compilation.arena;
    if (compiled) return RECALL_DONE;
    return miss != NO_MISS && miss_nature(miss) == NATURE_PASSING ? RECALL_LATER : RECALL_NEVER;
}

Recall recall_code(Thread *thread, MethodBody *body) {
    const Method *method = body->method;
    if (!method->holder->fingerprint || method->is_twin || !body_is_original(body)) return RECALL_NEVER;
    if (is_too_early_for(body)) return RECALL_LATER;
    SCOPED_ARENA(arena);
    Record record = record_read(&arena, method_record_key(RECORD_CODE, method));
    if (record.is_damaged) note_miss(method, MISS_DAMAGED, (Text){0});
    return record.bytes ? recall_from(thread, body, &arena, record.bytes) : RECALL_NEVER;
}

uint8_t code_attempts(const Method *method) {
    SCOPED_ARENA(arena);
    const CodeRecord *record = record_read(&arena, method_record_key(RECORD_CODE, method)).bytes;
    return record ? record->attempts : 0;
}
