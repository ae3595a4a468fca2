// Making the image: the core classes, and the order of the whole.
//
// The core is defined and resolved by the ordinary code before anything has run, and its metadata is then
// copied byte for byte. So nothing here needs to know what a Class or a Method holds.
#include "cache/image/format.h"

#include "base/options.h"
#include "gc/immortal.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "thread/throw.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// Declares `name` as the text of a file in this folder.
#define EMBED(name, file)                                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"src/cache/image/" file "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(start_classes, "start-classes.txt");

static Arena arena;
static VECTOR(Class *) classes;
static VECTOR(Ref *) root_slots;

void boot_image_begin(void) {
    clearenv();
    options.properties.count = options.assertion_rules.count = 0;
    options.boot_class_path = NULL;
    options.user_assertions = options.system_assertions = options.enable_preview = false;
    options.finalization = options.use_interpreter = true;
    options.use_compiler = false;
    image_file_begin();
    if (!immortals_reserve()) image_fail("its addresses are not free");
}

// ---- Defining

static void check(Thread *thread) {
    if (exception_pending(thread)) image_fail("the JDK's core classes do not fit together");
}

// One name on each line. The lists also name classes that this JDK's java.base does not have.
static void define_listed(Thread *thread, char *lines) {
    for (char *line; (line = strsep(&lines, "\n"));) {
        Text name = {line, strcspn(line, " ")};
        if (name.length && *line != '#' && *line != '@') loader_find_boot_class(thread, name);
        check(thread);
    }
}

// The JDK's own choice of commonly used classes.
static void define_common_classes(Thread *thread) {
    FILE *file = fopen(arena_format(&arena, "%s/lib/classlist", options.java_home), "re");
    if (!file) return;
    char *lines = NULL;
    if (getdelim(&lines, &(size_t){0}, '\0', file) > 0) define_listed(thread, lines);
    free(lines);
    fclose(file);
}

static void define_archived_classes(Thread *thread) {
    const char *name;
    for (size_t number = 0; (name = archived_class_name(number)); number++)
        if (!loader_find_boot_class(thread, text_of(name))) image_fail("the JDK has no class %s", name);
}

// ---- Resolving

static bool is_at_hand(Text name) {
    while (name.bytes[0] == '[') {
        name = text_slice(name, 1, name.length);
        if (descriptor_kind(name) != KIND_REFERENCE) return true;
        if (name.bytes[0] == 'L') name = descriptor_class_name(name);
    }
    return loader_find_loaded(boot_loader, name);
}

// Leaves what would load a class, and what needs Java code: call sites, handles and dynamic constants.
static void resolve_operand(Thread *thread, Method *method, Instruction instruction) {
    Class *from = method->holder;
    int index = instruction.operand;
    ConstantTag tag = shape_tag(from->shape, index);
    if (tag == CONSTANT_String) resolve_string(thread, from, index);
    if (tag == CONSTANT_Class && is_at_hand(shape_text(from->shape, index)))
        resolve_class(thread, from, index);
    if (tag != CONSTANT_Fieldref && tag != CONSTANT_Methodref && tag != CONSTANT_InterfaceMethodref) return;

    MemberReference member = shape_member_reference(from->shape, index);
    if (!is_at_hand(shape_text(from->shape, member.owner))) return;
    Class *owner = resolve_class(thread, from, member.owner);
    if (tag == CONSTANT_Fieldref)
        resolve_field(thread, method, index, instruction.opcode);
    else if (owner && !lookup_polymorphic_method(owner, member.name))
        resolve_call(thread, from, index, instruction.opcode);
}

static bool names_constant(Opcode opcode) {
    return opcode == OP_ldc_w || (opcode >= OP_getstatic && opcode <= OP_invokeinterface) ||
           opcode == OP_new || opcode == OP_anewarray || opcode == OP_checkcast || opcode == OP_instanceof ||
           opcode == OP_multianewarray;
}

static void resolve_method(Thread *thread, Method *method) {
    Bytecode bytecode = bytecode_of(method->holder->shape, method->shape);
    Instruction instruction;
    for (int bci = 0; bci < bytecode.length; bci += instruction.length) {
        instruction = instruction_decode(bytecode.code, bci);
        if (!names_constant(instruction.opcode)) continue;
        resolve_operand(thread, method, instruction);
        Class *component =
            instruction.opcode == OP_anewarray ? pool_entry(method->holder, instruction.operand) : NULL;
        if (component) class_array_of(thread, component);
        check(thread);
    }
}

// In the order of their definition, so that what the start needs lies close together.
static void resolve_core(Thread *thread) {
    for (Class *type = boot_loader->realm.classes; type; type = type->next_defined)
        VECTOR_PUSH(&arena, &classes, type);
    for (uint32_t number = classes.count; number-- > 0;) {
        Class *type = classes.items[number];
        if (type->has_finalizer) image_fail("%s has a finalizer, which a run may turn off", type->name.bytes);
        for (Method *method = type->methods; method < type->methods + type->method_count; method++)
            if (method->shape->code) resolve_method(thread, method);
    }
}

// ---- Copying

static void note_root_slot(Ref *slot, UNUSED void *context) {
    VECTOR_PUSH(&arena, &root_slots, slot);
    // Locking and hashing would each copy the page.
    if (object_class(ref_decode(*slot))->layout == LAYOUT_MIRROR) object_identity_hash(ref_decode(*slot));
}

static int compare_slots(const void *one, const void *other) {
    return (int)(*(Ref *const *)one - *(Ref *const *)other);
}

static void copy_metadata(size_t calm_size) {
    ImageHeader *header = IMAGE_HEADER;
    roots_visit(false, note_root_slot, NULL);
    qsort((void *)root_slots.items, root_slots.count, sizeof(Ref *), compare_slots);
    Extent globals = image_globals();
    header->globals = (Extent){image_append(globals.start, globals.size), globals.size};
    archived_state_flag_classes(true);
    header->busy_metadata = image_append_pages((void *)METASPACE_START, metaspace_used());
    header->calm_metadata = image_append_pages((void *)IMAGE_METASPACE_START, calm_size);
    archived_state_flag_classes(false);
    header->root_slots = image_append_pages((void *)ROOT_SLOTS_START, roots_extent());
}

void boot_image_define_core(Thread *thread) {
    if (metaspace_used()) fatal("metaspace must be empty when the boot image's classes are defined");
    shapes_record(true);
    if (!loader_initialize(thread)) image_fail("the JDK cannot be read");
    strings_initialize();
    define_listed(thread, arena_copy_text(&arena, text_of(start_classes)));

    MetaArena *metaspace = &boot_loader->realm.metaspace;
    metaspace->cursor = (char *)IMAGE_METASPACE_START;
    metaspace->limit = (char *)METASPACE_END;
    define_archived_classes(thread);
    define_common_classes(thread);
    resolve_core(thread);
    if (metaspace->limit != (char *)METASPACE_END) image_fail("the core classes are too large");
    size_t calm_size = (uintptr_t)metaspace->cursor - IMAGE_METASPACE_START;
    metaspace->cursor = metaspace->limit = NULL;
    shapes_record(false);
    copy_metadata(calm_size);
}

bool core_contains(const Class *type) {
    return (uintptr_t)type - METASPACE_START < IMAGE_HEADER->busy_metadata.size ||
           (uintptr_t)type >= IMAGE_METASPACE_START;
}

void core_visit_root_slots(CoreSlotVisitor *visit) {
    for (uint32_t number = 0; number < root_slots.count; number++) {
        const Ref *slot = root_slots.items[number];
        visit((Ref *)(IMAGE_HEADER->root_slots.start + ((uintptr_t)slot - ROOT_SLOTS_START)),
              ref_decode(*slot));
    }
}

void boot_image_write(Thread *thread) {
    archived_state_prepare(thread);
    objects_copy();
    archived_state_write();
    layer_write();
    IMAGE_HEADER->checked_size = image_size();
    shapes_write_index();
    image_file_write(image_path(&arena));
}
