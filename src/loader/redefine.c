// Redefining classes: each new file is parsed, checked and made into a version while the program runs, and
// one short pause then switches them all.
#include "base/events.h"
#include "base/options.h"
#include "classfile/equivalence.h"
#include "gc/heap.h"
#include "loader/private.h"
#include "loader/verifier.h"
#include "model/assumptions.h"
#include "model/version.h"
#include "thread/safepoint.h"

static Text file_of(const Shape *shape) { return (Text){(const char *)shape_file(shape), shape->file_size}; }

static Text keep_file(Class *type, Text bytes) {
    void *copy = metaspace_allocate_wide(&type->realm->metaspace, bytes.length);
    return (Text){memcpy(copy, bytes.bytes, bytes.length), bytes.length};
}

// ---- What retransforming starts from

Text class_untransformed_file(const Class *type) {
    const ClassRarities *rarities = type->rarities;
    if (rarities && rarities->untransformed_file.bytes) return rarities->untransformed_file;
    return file_of(class_present_pool(type).shape);
}

void class_keep_untransformed_file(Class *type, Text bytes) {
    Text kept = class_untransformed_file(type);
    if (bytes.bytes && !text_equal(bytes, kept)) kept = keep_file(type, bytes);
    class_rarities(type)->untransformed_file = bytes.bytes ? kept : bytes;
}

// ---- Making a version

static RedefinitionFault take_fault(Thread *thread, RedefinitionFault otherwise) {
    RedefinitionFault fault = exception_is(thread, KNOWN_OutOfMemoryError) ? FAULT_OUT_OF_MEMORY : otherwise;
    exception_take(thread);
    return fault;
}

static MethodBody *body_for(Method *method, Pool pool) {
    const MemberShape *member = &shape_methods(pool.shape)[method_position(method)];
    MethodBody *present = method_body(method);
    if (!member->code) return present;
    Bytecode bytecode = bytecode_of(pool.shape, member);
    if (!present->bytecode.origins &&
        bytecodes_are_equivalent(present->shape, &present->bytecode, pool.shape, &bytecode) &&
        line_tables_are_equal(present->shape, &present->bytecode, pool.shape, &bytecode))
        return present;
    return method_new_body(method, pool.shape, member, pool.entries);
}

static ClassVersion *add_version(Pool pool) {
    Class *type = pool.holder;
    ClassVersion *version = metaspace_allocate(&type->realm->metaspace,
                                               sizeof *version + type->method_count * sizeof(MethodBody *));
    version->pool = pool;
    for (int number = 0; number < type->method_count; number++) {
        Method *method = &type->methods[number];
        version->bodies[number] = pool.shape == type->shape ? method_body(method) : body_for(method, pool);
    }
    ClassRarities *rarities = class_rarities(type);
    mutex_lock(&tables_lock);
    version->older = rarities->versions;
    rarities->versions = version;
    mutex_unlock(&tables_lock);
    return version;
}

// Agents often go back to a file that the class has had, which then takes no more memory.
static const ClassVersion *find_version(Class *type, Text bytes) {
    if (!class_rarities(type)->versions) add_version(class_pool(type));
    const ClassVersion *version = type->rarities->versions;
    while (version && !text_equal(file_of(version->pool.shape), bytes)) version = version->older;
    return version;
}

static const ClassVersion *keep_version(Class *type, const Shape *shape) {
    MetaArena *metaspace = &type->realm->metaspace;
    const uint8_t *file = (const uint8_t *)keep_file(type, file_of(shape)).bytes;
    Pool pool = {type, shape_copy(shape, metaspace_allocate(metaspace, shape->size), file),
                 metaspace_allocate(metaspace, shape->constant_count * sizeof(uint32_t))};
    pool_publish(pool, shape->this_class, type);
    return add_version(pool);
}

static RedefinitionFault prepare(Thread *thread, const Redefinition *request, const ClassVersion **version) {
    Class *type = request->type;
    Text bytes = request->file.bytes;
    if (type->state == CLASS_FAILED) return FAULT_INVALID_CLASS;
    if (!class_link(thread, type))
        return take_fault(thread, exception_is(thread, KNOWN_NoClassDefFoundError) ? FAULT_INVALID_CLASS
                                  : exception_is(thread, KNOWN_VerifyError)        ? FAULT_FAILS_VERIFICATION
                                                                                   : FAULT_INTERNAL);
    if ((*version = find_version(type, bytes))) return FAULT_NONE;

    SCOPED_ARENA(arena);
    ShapeError error;
    Shape *shape =
        (Shape *)shape_parse(&arena, (const uint8_t *)bytes.bytes, bytes.length,
                             (ShapeRequest){type->name, .allow_preview = options.enable_preview}, &error);
    if (!shape)
        return error.kind == SHAPE_VERSION_ERROR ? FAULT_UNSUPPORTED_VERSION : FAULT_INVALID_CLASS_FORMAT;
    RedefinitionFault fault = schema_adopt(type, shape);
    if (fault) return fault;
    if (!verify_version(thread, type, shape)) return take_fault(thread, FAULT_FAILS_VERIFICATION);
    size_t size = shape->size + bytes.length + request->file.untransformed.length +
                  type->method_count * sizeof(MethodBody);
    if (!heap_make_metaspace_room(thread, size)) return FAULT_OUT_OF_MEMORY;
    *version = keep_version(type, shape);
    return FAULT_NONE;
}

// ---- Switching to it, in the pause

static void switch_version(const Redefinition *request, const ClassVersion *version, Table *obsolete) {
    Class *type = request->type;
    class_keep_untransformed_file(type, request->file.untransformed);
    type->version = version;
    // A pool that is used again gets another try, as a new one would.
    type->rarities->failed_resolutions.slots = NULL;
    for (int number = 0; number < type->method_count; number++) {
        Method *method = &type->methods[number];
        MethodBody *old = method->body;
        if (old == version->bodies[number]) continue;
        table_insert(obsolete, hash_word((uintptr_t)old), old);
        method->body = version->bodies[number];
        method->entry = method_first_entry;
    }
    EVENT(ClassRedefined, .type = type);
}

// The library drops what it knows of a class's members, inherited ones too, when this count changes.
static void count_redefinition(Class *type, void *redefined) {
    if (type == redefined || (!class_is_interface(redefined) && class_is_subtype(type, redefined)))
        KNOWN_FIELD(int32_t, class_mirror(type), Class, classRedefinedCount)++;
}

RedefinitionFault classes_redefine(Thread *thread, const Redefinition *requests, size_t count) {
    SCOPED_ARENA(arena);
    const ClassVersion **versions = ARENA_NEW(&arena, const ClassVersion *, count);
    for (size_t i = 0; i < count; i++) {
        RedefinitionFault fault = prepare(thread, &requests[i], &versions[i]);
        if (fault) return fault;
    }
    Table obsolete = {0};
    safepoint_begin(thread);
    for (size_t i = 0; i < count; i++) {
        Class *type = requests[i].type;
        switch_version(&requests[i], versions[i], &obsolete);
        if (type->has_subclass)
            loader_visit_classes(count_redefinition, type);
        else
            count_redefinition(type, type);
    }
    bool has_invalid_code = obsolete.count && jit_invalidate_bodies(&obsolete, "its class is redefined");
    safepoint_end(thread);
    table_release(&obsolete);
    if (has_invalid_code) jit_stop_invalid_code(thread);
    return FAULT_NONE;
}

// ---- Old bodies

BodyList method_all_bodies(Arena *arena, Method *method) {
    BodyList bodies = {0};
    VECTOR_PUSH(arena, &bodies, method_body(method));
    const ClassRarities *rarities = method->holder->rarities;
    for (const ClassVersion *version = rarities ? rarities->versions : NULL; version;
         version = version->older) {
        MethodBody *body = version->bodies[method_position(method)];
        uint32_t i = 0;
        while (i < bodies.count && bodies.items[i] != body) i++;
        if (i == bodies.count) VECTOR_PUSH(arena, &bodies, body);
    }
    return bodies;
}

// With its subroutines, if it has any.
static Bytecode code_in_file(const MethodBody *body) {
    return bytecode_of(body->shape, &shape_methods(body->shape)[method_position(body->method)]);
}

bool body_has_present_code(const MethodBody *body) {
    const MethodBody *present = body->method->body;
    if (body == present) return true;
    Bytecode own_code = code_in_file(body), present_code = code_in_file(present);
    return bytecodes_are_equivalent(body->shape, &own_code, present->shape, &present_code);
}
