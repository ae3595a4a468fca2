// The parser, then the type checker, then what the VM does with a verified method.
//
// The type checker runs without a VM, against the stand-ins below: every name loads, as an interface if its
// length is even, else as a class.
#include "classfile/flow.h"
#include "classfile/locks.h"
#include "loader/private.h"
#include "loader/verifier.h"

#include "base/options.h"

static Class object = {.name = TEXT("java/lang/Object")};
static Class some_class = {.super = &object}, some_interface = {.super = &object, .access = ACC_INTERFACE};

Options options = {.verify_remote = true};
Class *known_classes[KNOWN_CLASS_COUNT];
#define AS_NAME(name, internal_name) TEXT(internal_name),
const Text known_class_names[KNOWN_CLASS_COUNT] = {KNOWN_CLASSES(AS_NAME)};

Class *loader_require(UNUSED Thread *thread, UNUSED Loader *loader, Text name) {
    return name.length % 2 ? &some_class : &some_interface;
}
bool class_has_secondary(UNUSED const Class *type, UNUSED const Class *super) { return false; }
bool classes_share_package(UNUSED const Class *a, UNUSED const Class *b) { return false; }
Field *lookup_field(UNUSED Class *owner, UNUSED Text name, UNUSED Text descriptor) { return NULL; }
Field *class_find_field(UNUSED const Class *type, UNUSED Text name, UNUSED Text descriptor) { return NULL; }
Method *class_find_method_by_key(UNUSED const Class *type, UNUSED const MemberKey *key) { return NULL; }
char *method_external_name(UNUSED Arena *arena, UNUSED const Method *method) { return NULL; }
bool verify_by_inference(UNUSED Thread *thread, UNUSED Class *type, UNUSED const Shape *shape) {
    return false;
}
bool exception_is(UNUSED Thread *thread, UNUSED KnownClass type) { return false; }
void throw_new(UNUSED Thread *thread, UNUSED KnownClass type, UNUSED const char *format, ...) {}

static void use_code(const Shape *shape, const MemberShape *method, bool is_verified) {
    SCOPED_ARENA(arena);
    Bytecode bytecode = bytecode_of(shape, method);
    bytecode_line_number(shape, &bytecode, bytecode.length / 2);
    bytecode_local(shape, &bytecode, bytecode.length / 2, 1);
    if (!is_verified || !bytecode.code) return;
    locks_are_balanced(shape, &bytecode);
    Flow *flow = flow_build(&arena, &bytecode, 0);
    uint64_t *bits = ARENA_NEW(&arena, uint64_t, bit_words(bytecode.max_locals + bytecode.max_stack));
    int bci = flow->blocks[flow->order[flow->order_count - 1]].start;
    assert(bytecode_reference_map(shape, &bytecode, bci, bits) <= bytecode.max_stack);
    flow_find_liveness(&arena, flow);
    flow_live_in_block(&arena, flow, &flow->blocks[flow->block_at[bci]]);
    uint64_t *stored = ARENA_NEW(&arena, uint64_t, flow->live_words);
    for (const FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++)
        if (block->is_loop_header) flow_stored_in_loop(&arena, flow, block, stored);
}

static void use_constants(const Shape *shape) {
    for (int index = 0; index < shape->constant_count; index++) {
        ConstantTag tag = shape_tag(shape, index);
        bool is_dynamic = tag == CONSTANT_Dynamic || tag == CONSTANT_InvokeDynamic;
        if (!is_dynamic && (tag < CONSTANT_Fieldref || tag > CONSTANT_InterfaceMethodref)) continue;
        MemberReference member = shape_member_reference(shape, index);
        assert(member.descriptor.bytes[0] != '(' || descriptor_result(member.descriptor).length > 0);
        int owner = is_dynamic ? shape_bootstrap_method(shape, member.owner).method_handle : member.owner;
        assert(shape_tag(shape, owner) == (is_dynamic ? CONSTANT_MethodHandle : CONSTANT_Class));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SCOPED_ARENA(arena);
    ShapeError error;
    const Shape *shape = shape_parse(&arena, bytes, size, (ShapeRequest){0}, &error);
    if (!shape) return 0;
    // Leaving the checks out must not change the index.
    const Shape *trusted = shape_parse(&arena, bytes, size, (ShapeRequest){.is_trusted = true}, &error);
    assert(trusted &&
           memcmp(&trusted->file_size, &shape->file_size, shape->size - sizeof shape->file_offset) == 0);
    use_constants(shape);

    Class type = {.shape = shape, .super = &object, .must_be_verified = true};
    type.name = text_of(arena_copy_text(&arena, shape_text(shape, shape->this_class)));
    static Thread thread;
    bool is_verified = verify_class(&thread, &type);
    for (size_t i = 0; i < shape->method_count; i++) use_code(shape, &shape_methods(shape)[i], is_verified);
    return 0;
}
