#include "model/method.h"

#include "base/buffer.h"
#include "classfile/locks.h"

int32_t method_first_call_countdown, method_first_loop_countdown;

static const void *keep(MetaArena *metaspace, const void *bytes, size_t size) {
    return size ? memcpy(metaspace_allocate(metaspace, size), bytes, size) : NULL;
}

static void inline_subroutines(const Method *method, const Shape *shape, Bytecode *bytecode) {
    SCOPED_ARENA(arena);
    if (!bytecode_inline_subroutines(&arena, shape, bytecode))
        fatal("%s is too large without its subroutines", method_external_name(&arena, method));
    if (!bytecode->origins) return;
    MetaArena *metaspace = &method->holder->realm->metaspace;
    bytecode->code = keep(metaspace, bytecode->code, bytecode->length);
    bytecode->handlers = keep(metaspace, bytecode->handlers, 8 * (size_t)bytecode->handler_count);
    bytecode->origins = keep(metaspace, bytecode->origins, bytecode->length * sizeof(uint16_t));
}

MethodBody *method_new_body(Method *method, const Shape *shape, const MemberShape *member,
                            _Atomic uint32_t *pool) {
    const Class *holder = method->holder;
    Bytecode bytecode = {.max_locals = method->argument_slots};
    if (member->code) {
        bytecode = bytecode_of(shape, member);
        inline_subroutines(method, shape, &bytecode);
    }
    MethodBody *body = metaspace_allocate(&holder->realm->metaspace, sizeof *body);
    *body = (MethodBody){
        .method = method,
        .pool = pool,
        .shape = shape,
        .bytecode = bytecode,
        .frame_size = interpreted_frame_size(&bytecode),
        .has_unbalanced_locks =
            holder->must_be_verified && bytecode.code && !locks_are_balanced(shape, &bytecode),
        .call_countdown = method_first_call_countdown,
        .loop_countdown = method_first_loop_countdown,
    };
    return body;
}

MethodBody *method_create_body(Method *method) {
    MethodBody *body = method_new_body(method, method->holder->shape, method->shape, method->holder->pool);
    MethodBody *winner = NULL;
    return atomic_compare_exchange_strong(&method->body, &winner, body) ? body : winner;
}

// ---- Linker methods ----

typedef struct {
    Method method;
    Text descriptor;
} LinkerMethod;

static const char *const linker_names[] = {
    [LINKER_INVOKE_BASIC] = "invokeBasic",     [LINKER_TO_STATIC] = "linkToStatic",
    [LINKER_TO_SPECIAL] = "linkToSpecial",     [LINKER_TO_VIRTUAL] = "linkToVirtual",
    [LINKER_TO_INTERFACE] = "linkToInterface", [LINKER_TO_NATIVE] = "linkToNative",
};

static Mutex linkers_lock;
static MetaTable linkers;

static Linker linker_named(Text name) {
    for (Linker linker = LINKER_INVOKE_BASIC; linker < COUNT_OF(linker_names); linker++)
        if (text_equal(name, text_of(linker_names[linker]))) return linker;
    fatal("%.*s has no linker", TEXT_ARGUMENTS(name));
}

#define ERASED_REFERENCE "Ljava/lang/Object;"

static char *append_erased(char *end, Text type) {
    Kind kind = kind_on_stack(descriptor_kind(type));
    if (kind == KIND_REFERENCE) return stpcpy(end, ERASED_REFERENCE);
    *end = kind_info[kind].letter;
    return end + 1;
}

static Text erase(Arena *arena, Text descriptor) {
    char *erased = arena_allocate_raw(arena, descriptor.length * sizeof ERASED_REFERENCE);
    char *end = stpcpy(erased, "(");
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) end = append_erased(end, type);
    end = append_erased(stpcpy(end, ")"), descriptor_result(descriptor));
    return (Text){erased, (size_t)(end - erased)};
}

static bool is_same_linker(const void *item, const void *key) {
    const LinkerMethod *linker = item, *wanted = key;
    return linker->method.shape == wanted->method.shape && text_equal(linker->descriptor, wanted->descriptor);
}

static LinkerMethod *create_linker(const Method *polymorphic, Text descriptor) {
    MetaArena *metaspace = &polymorphic->holder->realm->metaspace;
    LinkerMethod *linker = metaspace_allocate(metaspace, sizeof *linker);
    linker->descriptor = metaspace_copy_text(metaspace, descriptor);
    linker->method = (Method){
        .entry = method_first_entry,
        .holder = polymorphic->holder,
        .shape = polymorphic->shape,
        .vtable_index = NO_VTABLE_INDEX,
        .access = (polymorphic->access & ~ACC_VARARGS) | ACC_SYNTHETIC | ACC_FINAL,
        .hints = HINT_HIDDEN,
        .argument_slots = (uint8_t)(descriptor_parameter_slots(descriptor) + !method_is_static(polymorphic)),
        .result_kind = descriptor_kind(descriptor_result(descriptor)),
        .linker = linker_named(method_name(polymorphic)),
    };
    return linker;
}

Method *method_linker(Method *polymorphic, Text descriptor) {
    SCOPED_ARENA(arena);
    LinkerMethod wanted = {.method.shape = polymorphic->shape, .descriptor = erase(&arena, descriptor)};
    uint32_t hash = text_hash(wanted.descriptor) ^ polymorphic->shape->hash;
    mutex_lock(&linkers_lock);
    LinkerMethod *linker = meta_table_find(&linkers, hash, is_same_linker, &wanted);
    if (!linker) {
        linker = create_linker(polymorphic, wanted.descriptor);
        meta_table_insert(&polymorphic->holder->realm->metaspace, &linkers, hash, linker);
    }
    mutex_unlock(&linkers_lock);
    return &linker->method;
}

Text method_descriptor(const Method *method) {
    if (method->linker) return ((const LinkerMethod *)method)->descriptor;
    return shape_utf8(method->holder->shape, method->shape->descriptor);
}

// ---- Names for messages ----

char *signature_external_name(Arena *arena, const Class *holder, Text name, Text descriptor) {
    Buffer parameters = {.arena = arena};
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) {
        if (parameters.length) buffer_append_text(&parameters, TEXT(", "));
        buffer_append_text(&parameters, text_of(descriptor_external_name(arena, type)));
    }
    return arena_format(arena, "%s %s%s%.*s(%.*s)",
                        descriptor_external_name(arena, descriptor_result(descriptor)),
                        holder ? class_external_name(arena, holder) : "", holder ? "." : "",
                        TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(buffer_text(&parameters)));
}

char *method_log_name(Arena *arena, const Method *method, const char *separator) {
    return arena_printable(arena, arena_format(arena, "%s%s%.*s", class_external_name(arena, method->holder),
                                               separator, TEXT_ARGUMENTS(method_name(method))));
}

char *method_external_name(Arena *arena, const Method *method) {
    return signature_external_name(arena, method->holder, method_name(method), method_descriptor(method));
}
