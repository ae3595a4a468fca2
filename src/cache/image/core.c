// Making the image: the core classes, and the order of the whole.
//
// The core is defined and resolved by the ordinary code before anything has run, and its metadata is then
// copied byte for byte. So nothing here needs to know what a Class or a Method holds.
#include "cache/image/format.h"

#include "base/options.h"
#include "gc/immortal.h"
#include "loader/image.h"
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
EMBED(common_classes, "common-classes.txt");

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

typedef VECTOR(Text) Names;

// One name on each line. A list may also name classes that this JDK's java.base does not have.
static void add_names(Names *names, const char *list) {
    char *lines = arena_copy_text(&arena, text_of(list));
    for (char *line; (line = strsep(&lines, "\n"));) {
        SCOPED_ARENA(scratch);
        Text name = {line, strcspn(line, " ")};
        if (name.length && *line != '#' && *line != '@' &&
            image_find_file(&scratch, java_base->name, name, &(ClassDefinition){0}))
            VECTOR_PUSH(&arena, names, name);
    }
}

// The JDK has its own choice of commonly used classes.
static void add_names_from_jdk(Names *names) {
    FILE *file = fopen(arena_format(&arena, "%s/lib/classlist", options.java_home), "re");
    if (!file) return;
    char *list = NULL;
    if (getdelim(&list, &(size_t){0}, '\0', file) > 0) add_names(names, list);
    free(list);
    fclose(file);
}

static void define_all(Thread *thread, Names names) {
    for (uint32_t number = 0; number < names.count; number++) {
        loader_find_boot_class(thread, names.items[number]);
        check(thread);
    }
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
    if (tag == CONSTANT_String) resolve_string(thread, class_pool(from), index);
    if (tag == CONSTANT_Class && is_at_hand(shape_text(from->shape, index)))
        resolve_class(thread, class_pool(from), index);
    if (tag != CONSTANT_Fieldref && tag != CONSTANT_Methodref && tag != CONSTANT_InterfaceMethodref) return;

    MemberReference member = shape_member_reference(from->shape, index);
    if (!is_at_hand(shape_text(from->shape, member.owner))) return;
    Class *owner = resolve_class(thread, class_pool(from), member.owner);
    if (tag == CONSTANT_Fieldref)
        resolve_field(thread, class_pool(from), method, index, instruction.opcode);
    else if (owner && !lookup_polymorphic_method(owner, member.name))
        resolve_call(thread, class_pool(from), index, instruction.opcode);
}

static void resolve_method(Thread *thread, Method *method) {
    Bytecode bytecode = bytecode_of(method->holder->shape, method->shape);
    Instruction instruction;
    for (int bci = 0; bci < bytecode.length; bci += instruction.length) {
        instruction = instruction_decode(bytecode.code, bci);
        if (!instruction_names_constant(instruction)) continue;
        resolve_operand(thread, method, instruction);
        Class *component = instruction.opcode == OP_anewarray
                               ? pool_entry(class_pool(method->holder), instruction.operand)
                               : NULL;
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
    // Hashing it in a run would copy the page.
    if (object_class(ref_decode(*slot))->layout == LAYOUT_MIRROR) object_identity_hash(ref_decode(*slot));
}

static int compare_slots(const void *one, const void *other) {
    return (int)(*(Ref *const *)one - *(Ref *const *)other);
}

// A run has no package until it uses one of its classes.
static void forget_source(Package *package, UNUSED void *context) { package->source = NULL; }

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
    Names busy = {0}, calm = {0};
    add_names(&busy, start_classes);
    add_names(&calm, common_classes);
    add_names_from_jdk(&calm);
    // Defining the boot layer changes every package.
    for (uint32_t number = 0; number < calm.count; number++)
        loader_package_for(boot_loader, calm.items[number]);
    define_all(thread, busy);

    MetaArena *metaspace = &boot_loader->realm.metaspace;
    metaspace->cursor = (char *)IMAGE_METASPACE_START;
    metaspace->limit = (char *)METASPACE_END;
    define_archived_classes(thread);
    define_all(thread, calm);
    resolve_core(thread);
    if (metaspace->limit != (char *)METASPACE_END) image_fail("the core classes are too large");
    size_t calm_size = (uintptr_t)metaspace->cursor - IMAGE_METASPACE_START;
    metaspace->cursor = metaspace->limit = NULL;
    shapes_record(false);
    loader_visit_packages(boot_loader, forget_source, NULL);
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
