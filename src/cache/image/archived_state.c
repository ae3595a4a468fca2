// The static fields whose values are in the image. All others start at zero, and their initializers run.
//
// What goes into the table must depend on no property, option, file, clock or native library, and its making
// must have no other effect. The builder checks the rest: that no other static leads to one of the objects,
// since a run would get a second object for it where the builder had one.
#include "cache/image/format.h"

#include "base/buffer.h"
#include "loader/image.h"
#include "thread/throw.h"
#include "thread/upcall.h"

typedef enum {
    HOOKED,  // the initializer asks for the field, through CDS.initializeFromArchive
    LAYER,   // the same, but only a run that has the image's boot layer gets it
    WHOLE,   // all statics, and the initializer does not run
    DERIVED, // nothing; its initializer takes the objects from another class of this table
} Archiving;

// clang-format off
static const struct {
    Archiving archiving;
    const char *name, *field;
} table[] = {
    {HOOKED,  "java/lang/Byte$ByteCache",                      "archivedCache"},
    {HOOKED,  "java/lang/Character$CharacterCache",            "archivedCache"},
    {HOOKED,  "java/lang/Integer$IntegerCache",                "archivedCache"},
    {HOOKED,  "java/lang/Long$LongCache",                      "archivedCache"},
    {HOOKED,  "java/lang/Short$ShortCache",                    "archivedCache"},
    {HOOKED,  "java/lang/Module$ArchivedData",                 "archivedData"},
    {HOOKED,  "java/lang/ModuleLayer",                         "EMPTY_LAYER"},
    {HOOKED,  "java/lang/module/Configuration",                "EMPTY_CONFIGURATION"},
    {HOOKED,  "java/util/ImmutableCollections",                "archivedObjects"},
    {HOOKED,  "java/util/jar/Attributes$Name",                 "KNOWN_NAMES"},
    {HOOKED,  "jdk/internal/math/FDBigInteger",                "archivedCaches"},
    {HOOKED,  "sun/util/locale/BaseLocale",                    "constantBaseLocales"},
    {LAYER,   "jdk/internal/loader/ArchivedClassLoaders",      "archivedClassLoaders"},
    {LAYER,   "jdk/internal/module/ArchivedBootLayer",         "archivedBootLayer"},

    // The module graph shares these objects with the rest of a run.
    {WHOLE,   "java/lang/module/ModuleDescriptor$Requires$Modifier", NULL},
    {WHOLE,   "java/util/ArrayList",                           NULL},
    {WHOLE,   "java/util/HashSet",                             NULL},

    {DERIVED, "java/lang/Module",                              NULL},
    {DERIVED, "java/lang/System",                              NULL},
    {DERIVED, "java/lang/reflect/AccessFlag$Location",         NULL},
    {DERIVED, "jdk/internal/loader/BuiltinClassLoader",        NULL},
    {DERIVED, "jdk/internal/loader/ClassLoaders",              NULL},
    {DERIVED, "jdk/internal/module/Builder",                   NULL}, // remembers the last version that it parsed
    {DERIVED, "jdk/internal/module/ModuleLoaderMap$Mapper",    NULL},
    {DERIVED, "jdk/internal/reflect/Reflection",               NULL},
};
// clang-format on

// ---- Making

const char *archived_class_name(size_t number) {
    return number < COUNT_OF(table) ? table[number].name : NULL;
}

static Class *class_in_row(size_t row) { return loader_find_loaded(boot_loader, text_of(table[row].name)); }

static size_t row_of(const Class *type) {
    size_t row = 0;
    while (row < COUNT_OF(table) && strcmp(table[row].name, type->name.bytes) != 0) row++;
    return row;
}

void archived_state_flag_classes(bool is_set) {
    for (size_t row = 0; row < COUNT_OF(table); row++)
        if (table[row].archiving == WHOLE) class_in_row(row)->has_archived_statics = is_set;
}

bool archived_state_includes(const Field *field) {
    size_t row = row_of(field->holder);
    if (row == COUNT_OF(table)) return false;
    return table[row].archiving == WHOLE ||
           (table[row].field && text_equal(field_name(field), text_of(table[row].field)));
}

static const Field *require_field(const Class *type, const char *name) {
    const Field *field = class_find_field(type, text_of(name), (Text){0});
    if (!field) image_fail("%s has no field %s", type->name.bytes, name);
    return field;
}

// Each class that a loader is an instance of may have a private method for this.
static void reset_loader(Thread *thread, const char *name) {
    const Class *loaders = loader_find_loaded(boot_loader, TEXT("jdk/internal/loader/ClassLoaders"));
    uint32_t offset = require_field(loaders, name)->offset;
    for (const Class *type = object_class(object_get_reference(class_mirror(loaders), offset));
         type && !exception_pending(thread); type = type->super) {
        Method *reset = class_find_method(type, TEXT("resetArchivedStates"), TEXT("()V"));
        if (reset)
            upcall(thread, reset,
                   (Value[]){value_object(object_get_reference(class_mirror(loaders), offset))});
    }
}

void archived_state_prepare(Thread *thread) {
    for (size_t row = 0; row < COUNT_OF(table); row++)
        if (!class_initialize(thread, class_in_row(row)))
            image_fail("%s cannot be initialized", table[row].name);
    reset_loader(thread, "BOOT_LOADER");
    reset_loader(thread, "PLATFORM_LOADER");
    reset_loader(thread, "APP_LOADER");
    if (exception_pending(thread)) image_fail("the class loaders cannot be reset");
}

static bool is_the_same_in_every_run(Object *object) {
    return object_class(object)->layout == LAYOUT_MIRROR ||
           (object_class(object) == known_classes[KNOWN_String] && string_is_interned(object));
}

static void audit_statics(Class *type, void *faults) {
    if (row_of(type) < COUNT_OF(table)) return;
    for (int number = 0; number < type->field_count; number++) {
        const Field *field = &type->fields[number];
        if (!(field->access & ACC_STATIC) || field->kind != KIND_REFERENCE) continue;
        Object *value = object_get_reference(class_mirror(type), field->offset);
        if (!value || !objects_find_copy(value) || is_the_same_in_every_run(value)) continue;
        Buffer *list = faults;
        buffer_append_text(list, text_of(arena_format(list->arena, "\n  %s.%.*s", type->name.bytes,
                                                      TEXT_ARGUMENTS(field_name(field)))));
    }
}

static void audit(void) {
    SCOPED_ARENA(arena);
    Buffer faults = {.arena = &arena};
    loader_visit_classes(audit_statics, &faults);
    if (faults.length)
        image_fail("these statics lead into the image but are not part of it:%.*s",
                   TEXT_ARGUMENTS(buffer_text(&faults)));
}

static void describe(ArchivedClass *archived, size_t row) {
    archived->type = class_in_row(row);
    if (table[row].field) {
        uint32_t offset = require_field(archived->type, table[row].field)->offset;
        if (!object_get_reference(class_mirror(archived->type), offset))
            image_fail("%s.%s was not set", table[row].name, table[row].field);
        if (table[row].archiving == LAYER) archived->layer_field = offset;
    } else if (class_find_field(archived->type, TEXT("$assertionsDisabled"), (Text){0})) {
        image_fail("%s has assertions, which each run must be free to enable", table[row].name);
    }
    objects_list_instantiated(archived);
}

void archived_state_write(void) {
    audit();
    ImageHeader *header = IMAGE_HEADER;
    ArchivedClass *archived = image_allocate(COUNT_OF(table) * sizeof *archived);
    for (size_t row = 0; row < COUNT_OF(table); row++)
        if (table[row].archiving != DERIVED) describe(&archived[header->archived_count++], row);
    header->archived = archived;
}

// ---- Using

static bool has_image_layer;

#define FOR_EACH_ARCHIVED(each)                              \
    for (const ArchivedClass *each = IMAGE_HEADER->archived; \
         each < IMAGE_HEADER->archived + IMAGE_HEADER->archived_count; each++)

// A mirror leads to its module, and so to the whole layer, before the library has asked for it. The compiler
// takes a class that is not linked to have no instances.
void archived_state_activate(Thread *thread, bool has_layer) {
    has_image_layer = has_layer;
    FOR_EACH_ARCHIVED(archived) {
        if (!archived->layer_field) continue;
        if (!has_layer) object_set_reference(class_mirror(archived->type), archived->layer_field, NULL);
        for (uint32_t number = 0; has_layer && number < archived->instantiated_count; number++)
            if (!class_link(thread, archived->instantiated[number])) return;
    }
}

void boot_image_initialize_instantiated(Thread *thread, const Class *type) {
    if (!boot_image_is_used()) return;
    FOR_EACH_ARCHIVED(archived) {
        if (archived->type != type || (archived->layer_field && !has_image_layer)) continue;
        for (uint32_t number = 0; number < archived->instantiated_count; number++)
            if (!class_initialize(thread, archived->instantiated[number])) return;
    }
}
