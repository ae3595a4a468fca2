// Deriving a class from a class file (JVMS 5.3.5).
//
// The format and the supertypes are checked on a draft on the stack, so that a refusal costs no metaspace.
#include "base/checksum.h"
#include "base/events.h"
#include "base/options.h"
#include "gc/heap.h"
#include "loader/private.h"
#include "thread/upcall.h"

#include <stdio.h>

// Follows the name of a hidden class, with the address of its Class.
#define HIDDEN_SUFFIX_FORMAT "+0x%016x"
#define HIDDEN_SUFFIX_LENGTH 19

// A smaller file is parsed sooner than its shape is read from the warm cache.
#define LEAST_KEPT_SIZE 1000

ClassKeeper shape_keeper;

// Sets *new_checksum where the warm cache would like the shape.
static const Shape *recall_shape(Arena *arena, const ClassDefinition *definition, uint64_t *new_checksum) {
    if (!shape_keeper.find || definition->is_trusted || definition->size < LEAST_KEPT_SIZE) return NULL;
    uint64_t sum = checksum(definition->file, definition->size, 0);
    Shape *shape = (Shape *)shape_keeper.find(arena, sum).bytes;
    if (shape)
        shape_set_file(shape, definition->file);
    else
        *new_checksum = sum;
    return shape;
}

static const Shape *parse(Thread *thread, Arena *arena, const ClassDefinition *definition) {
    static const KnownClass errors[] = {
        [SHAPE_FORMAT_ERROR] = KNOWN_ClassFormatError,
        [SHAPE_VERSION_ERROR] = KNOWN_UnsupportedClassVersionError,
        [SHAPE_IS_MODULE] = KNOWN_NoClassDefFoundError,
    };
    ShapeRequest request = {.name = definition->name,
                            .is_trusted = definition->is_in_image,
                            .allow_preview = options.enable_preview};
    ShapeError error;
    const Shape *shape = shape_parse(arena, definition->file, definition->size, request, &error);
    if (!shape) throw_new(thread, errors[error.kind], "%s", error.message);
    return shape;
}

// A hidden class takes the name that it is given, whatever its file says.
static bool name_draft(Thread *thread, Arena *arena, const ClassDefinition *definition, Class *draft) {
    Text declared = shape_text(draft->shape, draft->shape->this_class);
    draft->name = definition->name.bytes ? definition->name : declared;
    if (!draft->is_hidden && !text_equal(draft->name, declared)) {
        throw_new(thread, KNOWN_NoClassDefFoundError, "%.*s (wrong name: %.*s)", TEXT_ARGUMENTS(draft->name),
                  TEXT_ARGUMENTS(declared));
        return false;
    }
    if (!loader_is_of_the_jdk(draft->loader) && name_is_reserved(draft->name)) {
        throw_new(thread, KNOWN_SecurityException,
                  "Class loader (instance of): %s tried to load prohibited package name: %s",
                  loader_describe(arena, draft->loader), name_with_dots(arena, package_name_of(draft->name)));
        return false;
    }
    draft->package = loader_package_for(draft->loader, draft->name);
    return true;
}

static void create_fields(Class *type) {
    const MemberShape *shapes = shape_fields(type->shape);
    for (int number = 0; number < type->field_count; number++)
        type->fields[number] = (Field){.holder = type,
                                       .shape = &shapes[number],
                                       .access = shapes[number].access,
                                       .kind = shapes[number].kind,
                                       .bytes = kind_info[shapes[number].kind].bytes};
}

static void create_methods(Class *type) {
    const MemberShape *shape = shape_methods(type->shape);
    for (Method *method = type->methods; method < type->methods + type->method_count; method++, shape++)
        *method = (Method){
            .entry = method_first_entry,
            .holder = type,
            .shape = shape,
            .access = shape->access,
            .hints = type->is_privileged ? shape->hints : 0,
            .argument_slots = shape->argument_slots,
            .result_kind = shape->kind,
            .is_initializer =
                shape->kind == KIND_VOID && shape_utf8(type->shape, shape->name).bytes[0] == '<',
        };
}

static void *take(char **cursor, size_t size) {
    void *part = *cursor;
    *cursor += align_up(size, 8);
    return part;
}

//   | Class | vtable | name | interfaces | fields | methods | pool | shape |
static Class *allocate_class(Thread *thread, const Class *draft, uint32_t vtable_length,
                             const ClassDefinition *definition) {
    const Shape *shape = draft->shape;
    enum { HEAD, NAME, INTERFACES, FIELDS, METHODS, POOL, SHAPE, PART_COUNT };
    size_t sizes[PART_COUNT] = {
        [HEAD] = sizeof(Class) + vtable_length * sizeof(uint32_t),
        [NAME] = draft->name.length + (draft->is_hidden ? HIDDEN_SUFFIX_LENGTH : 0) + 1,
        [INTERFACES] = shape->interface_count * sizeof(Class *),
        [FIELDS] = shape->field_count * sizeof(Field),
        [METHODS] = shape->method_count * sizeof(Method),
        [POOL] = shape->constant_count * sizeof(uint32_t),
        [SHAPE] = definition->is_in_core ? 0 : shape->size,
    };
    size_t total = 0, file_size = definition->is_in_core ? 0 : shape->file_size;
    for (int part = 0; part < PART_COUNT; part++) total += align_up(sizes[part], 8);
    // The boot loader may use the reserve: throwing and handling the error takes some of its classes.
    if ((draft->loader != boot_loader || draft->is_hidden) &&
        !heap_make_metaspace_room(thread, total + file_size)) {
        heap_throw_exhausted(thread, "Metaspace");
        return NULL;
    }
    Realm *realm = definition->is_weak ? realm_create(sizeof *realm, true) : &draft->loader->realm;
    char *cursor = metaspace_allocate(&realm->metaspace, total);
    Class *type = memcpy(take(&cursor, sizes[HEAD]), draft, sizeof *draft);
    type->realm = realm;
    char *name = memcpy(take(&cursor, sizes[NAME]), draft->name.bytes, draft->name.length);
    if (type->is_hidden) sprintf(name + draft->name.length, HIDDEN_SUFFIX_FORMAT, narrow_pointer(type));
    type->name = (Text){name, sizes[NAME] - 1};
    type->interfaces = memcpy(take(&cursor, sizes[INTERFACES]), draft->interfaces, sizes[INTERFACES]);
    type->fields = take(&cursor, sizes[FIELDS]);
    type->methods = take(&cursor, sizes[METHODS]);
    type->pool = take(&cursor, sizes[POOL]);
    const uint8_t *file = shape_file(shape);
    if (file_size) file = memcpy(metaspace_allocate_wide(&realm->metaspace, file_size), file, file_size);
    if (!definition->is_in_core) type->shape = shape_copy(shape, cursor, file);
    return type;
}

// An empty finalize method, like Object's own, needs no finalizer.
static bool has_finalizer(const Class *type) {
    static IMAGE_STATE int32_t slot;
    if (!type->super) {
        const Method *original = class_find_method(type, TEXT("finalize"), TEXT("()V"));
        if (!original) vm_fail_to_start("Incompatible definition of java.lang.Object", NULL);
        slot = original->vtable_index;
    }
    if (class_is_interface(type) || !options.finalization) return false;
    const Method *method = dispatch_virtual(type, slot);
    if (method->holder != type) return type->super->has_finalizer;
    return !method->shape->code || bytecode_of(type->shape, method->shape).code[0] != OP_return;
}

static void classify(Class *type, KnownClass known) {
    const Class *cloneable = known_classes[KNOWN_Cloneable], *super = type->super;
    type->is_cloneable = cloneable && class_is_subtype(type, cloneable);
    type->is_class_loader = known == KNOWN_ClassLoader || (super && super->is_class_loader);
    type->leads_to_realm = type->realm->is_mortal || type->is_class_loader || known == KNOWN_Class;
    type->has_finalizer = has_finalizer(type);
    type->is_record = super && super == known_classes[KNOWN_Record] && type->access & ACC_FINAL &&
                      shape_attribute(type->shape, type->shape->attributes, TEXT("Record")).bytes;
}

static void complete(Arena *arena, Class *type, const VtablePlan *vtable, KnownClass known) {
    type->hash = text_hash(type->name);
    type->pool[type->shape->this_class] = narrow_pointer(type);
    create_fields(type);
    create_methods(type);
    vtable_fill(type, vtable);
    supertypes_index(type, type->super, !class_is_interface(type), type->interfaces, type->interface_count);
    layout_instance(arena, type, known);
    classify(type, known);
    type->mirror = roots_add(&type->realm->roots, NULL);
}

static Class *refuse_duplicate(Thread *thread, const ClassDefinition *definition, Class *present) {
    const Loader *loader = definition->loader;
    if (loader == boot_loader || definition->may_race) return present;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_LinkageError, "loader %s attempted duplicate %s definition for %s. (%s)",
              loader_describe(&arena, loader), class_describe_kind(present),
              class_external_name(&arena, present), class_describe_lineage(&arena, present));
    return NULL;
}

static bool tell_class_loader(Thread *thread, Class *type) {
    static Method *_Atomic add_class;
    if (!add_class)
        add_class = class_find_method(known_classes[KNOWN_ClassLoader], TEXT("addClass"),
                                      TEXT("(Ljava/lang/Class;)V"));
    upcall(thread, add_class,
           (Value[]){value_object(ref_decode(*type->loader->object)), value_object(class_mirror(type))});
    return !exception_pending(thread);
}

static Class *publish(Thread *thread, Class *type, const ClassDefinition *definition, KnownClass known) {
    bool has_mirror = !known_classes[KNOWN_Class] ||
                      mirror_create(thread, type, definition->protection_domain, definition->class_data);
    Class *present = has_mirror ? loader_publish(thread, type, known) : NULL;
    if (present != type) {
        roots_remove(&type->realm->roots, type->mirror);
        return present ? refuse_duplicate(thread, definition, present) : NULL;
    }
    EVENT(ClassLoaded, .type = type, .source = definition->source);
    return type->loader == boot_loader || type->is_hidden || tell_class_loader(thread, type) ? type : NULL;
}

// Until it has a mirror, no object keeps the class.
static Class *publish_weak(Thread *thread, Class *type, const ClassDefinition *definition) {
    type->realm->anchor = type->mirror;
    type->realm->holds++;
    Class *published = publish(thread, type, definition, KNOWN_CLASS_COUNT);
    if (published) handle_new(thread, class_mirror(type));
    type->realm->holds--;
    return published;
}

static Class *derive_class(Thread *thread, const ClassDefinition *definition, Text untransformed_file) {
    SCOPED_ARENA(arena);
    uint64_t new_checksum = 0;
    const Shape *shape =
        definition->shape ? definition->shape : recall_shape(&arena, definition, &new_checksum);
    if (!shape && !(shape = parse(thread, &arena, definition))) return NULL;
    Loader *loader = definition->loader;
    Class draft = {
        .allocation_size = SLOW_ALLOCATION_SIZE,
        .access = shape->access,
        .is_hidden = definition->is_hidden,
        .is_privileged = definition->is_privileged || loader_is_of_the_jdk(loader),
        .must_be_verified = !definition->is_trusted,
        .is_in_image = definition->is_in_image,
        .interface_table = dispatch_empty_table(),
        .shape = shape,
        .loader = loader,
        .interface_count = shape->interface_count,
        .field_count = shape->field_count,
        .method_count = shape->method_count,
        .nest_host = definition->nest_host,
    };
    VtablePlan vtable;
    if (!name_draft(thread, &arena, definition, &draft) || !supertypes_resolve(thread, &arena, &draft) ||
        !vtable_plan(thread, &arena, &draft, &vtable))
        return NULL;
    Class *present = draft.is_hidden ? NULL : loader_find_loaded(loader, draft.name);
    if (present) return refuse_duplicate(thread, definition, present);

    draft.fingerprint = fingerprint_of_draft(&draft);
    Class *type = allocate_class(thread, &draft, vtable.length, definition);
    if (!type) return NULL;
    KnownClass known = loader == boot_loader ? known_class_named(type->name) : KNOWN_CLASS_COUNT;
    complete(&arena, type, &vtable, known);
    if (new_checksum)
        shape_keeper.keep(new_checksum, type, (Text){(const char *)definition->file, definition->size});
    if (untransformed_file.bytes) class_keep_untransformed_file(type, untransformed_file);
    if (type->nest_host) realm_keep(type->realm, type->nest_host->realm);
    return definition->is_weak ? publish_weak(thread, type, definition)
                               : publish(thread, type, definition, known);
}

ClassFileHook *_Atomic class_file_hook;

static Class *define(Thread *thread, const ClassDefinition *given) {
    ClassFileHook *hook = class_file_hook;
    if (LIKELY(!hook) || given->is_hidden) return derive_class(thread, given, (Text){0});
    SCOPED_ARENA(arena);
    Text bytes = {(const char *)given->file, given->size};
    ClassFile file = {.bytes = bytes};
    hook(thread, &arena, given, &file);
    ClassDefinition definition = *given;
    if (!text_equal(file.bytes, bytes)) {
        definition.file = (const uint8_t *)file.bytes.bytes;
        definition.size = file.bytes.length;
        definition.shape = NULL;
        definition.is_in_image = definition.is_trusted = false;
    }
    return derive_class(thread, &definition, file.untransformed);
}

Class *define_class(Thread *thread, const ClassDefinition *definition) {
    EVENT(ClassWorkBegan, WORK_DEFINE, definition->loader, definition->name);
    Class *type = define(thread, definition);
    EVENT(ClassWorkEnded, WORK_DEFINE, type, .failed = !type);
    return type;
}
