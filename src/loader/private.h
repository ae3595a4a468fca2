// What the files of this folder share, and nobody else needs.
#pragma once

#include "loader/modules.h"
#include "loader/redefine.h"
#include "loader/resolve.h"
#include "thread/throw.h"

typedef struct LoaderTables {
    MetaTable classes;     // by name: those it has defined, and those it has initiated
    MetaTable packages;    // by name
    MetaTable modules;     // by name
    MetaTable constraints; // by name: see constraints.c
    MetaTable initiations; // by class: see fingerprint.c
    Module unnamed_module;
} LoaderTables;

// The attributes that list classes.
typedef enum { LIST_OF_NEST_MEMBERS, LIST_OF_PERMITTED_SUBCLASSES, CLASS_LIST_COUNT } ClassList;

// What few classes need.
typedef struct ClassRarities {
    MetaTable failed_resolutions;
    Ref *initialization_error;
    const uint16_t *_Atomic list_indexes[CLASS_LIST_COUNT]; // of long ones: see access.c
    Thread *_Atomic announcer;                              // see link.c
    // See redefine.c.
    Text untransformed_file;
    const struct ClassVersion *versions; // the newest
    const struct BorrowedConstant *_Atomic borrowed_constants;
} ClassRarities;

// NULL until first used.
extern Loader *_Atomic platform_loader, *_Atomic application_loader;

// Keeps apart the writers of all these tables, and of those in modules and packages. Readers take no lock.
extern Mutex tables_lock;

static inline void *loader_allocate(Loader *loader, size_t size) {
    return metaspace_allocate(&loader->realm.metaspace, size);
}

// Only the JDK's own loaders may define such a class.
static inline bool name_is_reserved(Text name) { return text_starts_with(name, TEXT("java/")); }

// The boot image's classes are loaded from the start, but their packages show only once a run uses them.
static inline void package_note_use(const Class *type) {
    if (type->loader == boot_loader && type->is_in_image && !type->package->source)
        type->package->source = class_module(type)->location;
}

// ---- loaders.c ----

void loaders_initialize(void);
// Takes the dead loaders off that list, and returns a list of them. In a pause.
Loader *loaders_remove_dead(size_t unloaded_classes);
// Enters a new class in its loader's tables. Returns it, or the class that already had its name.
Class *loader_publish(Thread *thread, Class *type, KnownClass known);
// Records that `loader` has initiated the loading of `type`. Returns what it now has under that name.
Class *loader_record(Thread *thread, Loader *loader, Class *type);

// ---- boot_path.c ----

[[nodiscard]] bool boot_path_initialize(void);
// Fills in where the boot loader's class of that name is. Files that are not in the image go to `arena`.
bool boot_path_find(Arena *arena, Text name, ClassDefinition *definition);
bool boot_path_has_patches(const Module *module);

// ---- builtin.c ----

// What the platform or application loader would give, where the VM can tell; else NULL with nothing pending.
Class *builtin_find_class(Thread *thread, const Loader *loader, Text name);

// ---- define.c ----

// loader_define, for a file whose origin is settled.
Class *define_class(Thread *thread, const ClassDefinition *definition);

// ---- load.c ----

bool class_name_fits(Thread *thread, Text name); // in a class file; else throws

// ---- redefine.c and schema.c ----

void class_keep_untransformed_file(Class *type, Text bytes);
// Whether a class can be given that shape, which is its own to change: its methods get the class's order.
RedefinitionFault schema_adopt(const Class *type, Shape *shape);

// ---- fingerprint.c ----

uint64_t fingerprint_of_draft(const Class *draft); // whose supertypes are resolved
// For a class that is being published, and one that another loader is recording. The caller holds
// tables_lock.
void fingerprint_claim(Class *type);
void initiation_note(Loader *loader, const Class *type);
void fingerprints_forget_dead(void); // in a pause

// ---- supertypes.c ----

// Loads and checks the direct supertypes of a class that is being defined (JVMS 5.3.5).
bool supertypes_resolve(Thread *thread, Arena *arena, Class *draft);

// Sets depth, display and secondaries. `parent` is the next type on the way to Object, or NULL; `others` are
// the remaining direct supertypes.
void supertypes_index(Class *type, const Class *parent, bool can_be_primary, Class *const *others,
                      size_t count);

// ---- layout.c ----

// Sets the offsets of instance fields, the size and the reference runs.
void layout_instance(Arena *arena, Class *type, KnownClass known);
// Sets the offsets of static fields. Returns the size of the mirror.
uint32_t layout_statics(Class *type, uint32_t *reference_count);

// ---- vtable.c ----

// A vtable before there are Methods to put into it.
typedef struct {
    uint16_t *overriders; // for each slot, one more than the number of the class's method in it; else zero
    int32_t *indexes;     // for each method
    uint32_t length;
} VtablePlan;

// Throws if the class overrides a final method.
bool vtable_plan(Thread *thread, Arena *arena, const Class *draft, VtablePlan *plan);
void vtable_fill(Class *type, const VtablePlan *plan);

// ---- mirror.c and arrays.c ----

bool mirror_create(Thread *thread, Class *type, Handle protection_domain, Handle class_data);
// Gives the mirrors of a class and of its array classes their Module. The caller holds tables_lock.
void mirror_set_module(Class *type);

// Creates the primitive types and their array classes.
bool primitives_initialize(Thread *thread);

// ---- modules.c ----

void modules_initialize(void);
Text package_name_of(Text class_name);
// Takes dead modules out of those that the loader's read and export to. In a pause.
void modules_forget_dead(Loader *loader);

// ---- constraints.c ----

// Makes two loaders agree on every class that a descriptor names (JVMS 5.3.4). Returns the type that they
// cannot agree on, or absent text.
Text constraints_impose(Text descriptor, Loader *one, Loader *other);
bool descriptor_needs_constraints(Text descriptor);
// Notes that `loader` is about to have `type` under its name. Returns the class that it must have instead,
// or NULL. The caller holds tables_lock.
Class *constraints_settle(Loader *loader, Class *type);
// Frees the living loaders of constraints with that list of dead ones, and with their classes. In a pause.
void constraints_forget(const Loader *dead);

// ---- access.c ----

// Whether `list`, the class's attribute of that kind, has that name.
bool class_list_contains(Class *type, ClassList kind, Attribute list, Text name);
// Why modules keep `from` away from the public class `target`; NULL if they do not.
char *module_access_failure(Arena *arena, const Class *from, const Class *target);
// JVMS 5.4.4. `owner` is the class that the reference names. Finding nest hosts may throw.
bool member_is_accessible(Thread *thread, Class *from, const Class *owner, Class *holder, uint16_t access);
// The end of the message where it is not: where both classes are from, and why they are not nestmates.
char *member_describe_refusal(Thread *thread, Arena *arena, Class *from, Class *holder, uint16_t access);

// ---- lookup.c ----

// The maximally specific superinterface methods (JVMS 5.4.3.3).
typedef VECTOR(Method *) MethodList;
MethodList lookup_maximally_specific(Arena *arena, const Class *type, const MemberKey *key);

// ---- select.c ----

// May be abstract or out of reach; NULL unless there is one method to select.
Method *select_silently(const Class *receiver, Method *resolved);
// The default method that `type` inherits. NULL, with an error pending, unless there is exactly one.
Method *select_default_method(Thread *thread, const Class *type, const Method *resolved);

// ---- link.c ----

// Returns once a debugger has heard that the class is linked.
void class_await_announcement(Thread *thread, const Class *type);

// ---- initialize.c ----

bool declares_concrete_instance_method(const Class *interface);

// ---- failures.c ----

ClassRarities *class_rarities(Class *type); // made at first use
// The pending exception ended the initialization of `type`. It stays pending.
void initialization_remember_failure(Thread *thread, Class *type);
void initialization_repeat_failure(Thread *thread, Class *type);

// ---- describe.c ----

const char *loader_describe(Arena *arena, const Loader *loader); // "'app'"
const char *class_describe_kind(const Class *type);              // "class", "abstract class" or "interface"
const char *member_describe_access(uint16_t access);             // "private ", "protected " or ""
// Like class_describe_origin for one class, with the loader's parent.
char *class_describe_lineage(Arena *arena, const Class *type);

// Hierarchies are walked by recursion, which may use a little of the stack's room for C, but not all.
static inline bool recursion_has_room(Thread *thread) {
    if (LIKELY((uintptr_t)__builtin_frame_address(0) + 16 * KIB > thread->stack_limit)) return true;
    throw_stack_overflow(thread);
    return false;
}

// Implemented in runtime/.
void monitor_enter(Thread *thread, Handle object);
bool monitor_exit(Thread *thread, Handle object);
