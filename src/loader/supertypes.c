// A new class's supertypes: loading them, checking that it may have them, and the tables for subtype tests.
#include "loader/private.h"

// Each class has a table of all its supertypes, and some searches recurse through them.
#define GENERATION_LIMIT 2000

// ---- Circularity ----

// A definition that is waiting for a supertype. These lie on the stacks of their threads.
typedef struct Waiting {
    const Thread *thread;
    const Class *draft;
    Text awaited;
    struct Waiting *next;
} Waiting;

static Mutex waiting_lock;
static Waiting *all_waiting;

static bool is_defining(const Waiting *waiting, const Loader *loader, Text name) {
    return waiting->draft->loader == loader && text_equal(waiting->draft->name, name);
}

static const Waiting *find_waiting(const Waiting *list, const Loader *loader, Text name) {
    while (list && !is_defining(list, loader, name)) list = list->next;
    return list;
}

// A cycle brings a thread back to a class that it is already defining. Within one loader it also shows in
// what other threads wait for, which keeps two that enter it at different classes from deadlocking.
static bool closes_cycle(const Waiting *new) {
    const Class *draft = new->draft;
    size_t count = 0;
    for (const Waiting *each = all_waiting; each; each = each->next, count++)
        if (each->thread == new->thread && is_defining(each, draft->loader, draft->name)) return true;
    for (const Waiting *link = new; link;
         link = count-- ? find_waiting(all_waiting, draft->loader, link->awaited) : NULL)
        if (text_equal(link->awaited, draft->name)) return true;
    return false;
}

static bool begin_waiting(Waiting *waiting) {
    mutex_lock(&waiting_lock);
    bool is_cycle = closes_cycle(waiting);
    if (!is_cycle) {
        waiting->next = all_waiting;
        all_waiting = waiting;
    }
    mutex_unlock(&waiting_lock);
    return !is_cycle;
}

static void end_waiting(const Waiting *waiting) {
    mutex_lock(&waiting_lock);
    Waiting **link = &all_waiting;
    while (*link != waiting) link = &(*link)->next;
    *link = waiting->next;
    mutex_unlock(&waiting_lock);
}

static Class *load_supertype(Thread *thread, const Class *draft, int index) {
    Text name = shape_text(draft->shape, index);
    Class *super = loader_find_loaded(draft->loader, name);
    if (super) return super;
    if (!recursion_has_room(thread)) return NULL;
    if (draft->is_hidden) return loader_require(thread, draft->loader, name);
    Waiting waiting = {thread, draft, name, NULL};
    if (!begin_waiting(&waiting)) {
        throw_new(thread, KNOWN_ClassCircularityError, "%.*s", TEXT_ARGUMENTS(name));
        return NULL;
    }
    super = loader_require(thread, draft->loader, name);
    end_waiting(&waiting);
    return super;
}

// ---- Checks (JVMS 5.3.5, steps 3 and 4) ----

static const char *module_label(const Class *type) {
    return module_is_named(class_module(type)) ? class_module(type)->name : "unnamed module";
}

static const char *sealing_failure(Arena *arena, const Class *draft, Class *super) {
    if (!super->super) return NULL;
    Attribute permitted =
        shape_attribute(super->shape, super->shape->attributes, TEXT("PermittedSubclasses"));
    if (!permitted.bytes) return NULL;
    bool is_in_module = class_module(draft) == class_module(super);
    bool is_in_reach = draft->access & ACC_PUBLIC || classes_share_package(draft, super);
    if (is_in_module && is_in_reach && !draft->is_hidden &&
        class_list_contains(super, LIST_OF_PERMITTED_SUBCLASSES, permitted, draft->name))
        return NULL;
    const char *name = name_with_dots(arena, draft->name), *super_name = class_external_name(arena, super);
    const char *loader = loader_describe(arena, draft->loader),
               *super_loader = loader_describe(arena, super->loader);
    if (!is_in_module)
        return arena_format(
            arena,
            "Failed same module check: subclass %s is in module '%s' with loader %s, and sealed "
            "class %s is in module '%s' with loader %s",
            name, module_label(draft), loader, super_name, module_label(super), super_loader);
    if (!is_in_reach)
        return arena_format(
            arena,
            "Failed same package check: non-public subclass %s is in package '%s' with classloader "
            "%s, and sealed class %s is in package '%s' with classloader %s",
            name, draft->package->name.bytes, loader, super_name, super->package->name.bytes, super_loader);
    return arena_format(arena,
                        "Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
                        name, super_name);
}

static const char *incompatibility(Arena *arena, const Class *draft, Class *super, bool as_interface) {
    if (as_interface && !class_is_interface(super))
        return arena_format(arena, "class %s can not implement %s, because it is not an interface (%s)",
                            class_external_name(arena, draft), class_external_name(arena, super),
                            class_describe_origin(arena, super, NULL));
    if (!as_interface && class_is_interface(super))
        return arena_format(arena, "class %s has interface %s as super class",
                            class_external_name(arena, draft), class_external_name(arena, super));
    if (super->access & ACC_FINAL)
        return arena_format(arena, "class %s cannot inherit from final class %s",
                            class_external_name(arena, draft), class_external_name(arena, super));
    return sealing_failure(arena, draft, super);
}

static void throw_inaccessible(Thread *thread, Arena *arena, const Class *draft, const Class *super) {
    bool is_interface = class_is_interface(super);
    const char *reason = module_access_failure(arena, draft, super);
    if (reason)
        throw_new(thread, KNOWN_IllegalAccessError, "%s check failed: %s",
                  is_interface ? "superinterface" : "superclass access", reason);
    else
        throw_new(thread, KNOWN_IllegalAccessError, "class %s cannot access its %s %s (%s)",
                  class_external_name(arena, draft),
                  is_interface                   ? "superinterface"
                  : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                 : "superclass",
                  class_external_name(arena, super), class_describe_origin(arena, draft, super));
}

static Class *resolve_supertype(Thread *thread, Arena *arena, Class *draft, int index, bool as_interface) {
    Class *super = load_supertype(thread, draft, index);
    if (!super) return NULL;
    const char *reason = incompatibility(arena, draft, super, as_interface);
    draft->generation = MAXIMUM(draft->generation, super->generation + 1);
    if (draft->generation > GENERATION_LIMIT)
        throw_new(thread, KNOWN_LinkageError, "class %s lies more than %d levels below java.lang.Object",
                  class_external_name(arena, draft), GENERATION_LIMIT);
    else if (reason)
        throw_new(thread, KNOWN_IncompatibleClassChangeError, "%s", reason);
    else if (!class_is_accessible(draft, super))
        throw_inaccessible(thread, arena, draft, super);
    else
        return super;
    return NULL;
}

bool supertypes_resolve(Thread *thread, Arena *arena, Class *draft) {
    const Shape *shape = draft->shape;
    draft->interfaces = ARENA_NEW(arena, Class *, shape->interface_count);
    for (size_t number = 0; number < shape->interface_count; number++) {
        draft->interfaces[number] =
            resolve_supertype(thread, arena, draft, shape_interface(shape, number), true);
        if (!draft->interfaces[number]) return false;
    }
    return !shape->super_class ||
           (draft->super = resolve_supertype(thread, arena, draft, shape->super_class, false));
}

// ---- Subtype tables: see model/class.h ----

typedef struct {
    uint32_t *entries;
    uint32_t mask, count;
} SecondarySet;

static uint32_t mask_for(uint32_t count) { return count ? UINT32_MAX >> __builtin_clz(2 * count - 1) : 0; }

static void add_secondary(SecondarySet *set, const Class *type) {
    uint32_t position = type->hash & set->mask;
    for (; set->entries[position]; position = (position + 1) & set->mask)
        if (set->entries[position] == narrow_pointer(type)) return;
    set->entries[position] = narrow_pointer(type);
    set->count++;
}

static void add_secondaries_of(SecondarySet *set, const Class *type) {
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));) add_secondary(set, each);
}

// Gathers them first where there is room for the worst case, and then keeps a table that fits.
static void build_secondaries(Class *type, const Class *parent, Class *const *others, size_t count) {
    SCOPED_ARENA(arena);
    uint32_t bound = 1 + (parent ? (parent->secondary_mask + 1) / 2 : 0);
    for (size_t number = 0; number < count; number++) bound += (others[number]->secondary_mask + 1) / 2;
    SecondarySet all = {ARENA_NEW(&arena, uint32_t, mask_for(bound) + 1), mask_for(bound), 0};
    if (!class_is_primary(type)) add_secondary(&all, type);
    for (size_t number = 0; number < count; number++) add_secondaries_of(&all, others[number]);
    if (parent) add_secondaries_of(&all, parent);

    uint32_t mask = mask_for(all.count);
    SecondarySet kept = {metaspace_allocate(&type->realm->metaspace, (mask + 1) * sizeof(uint32_t)), mask, 0};
    for (uint32_t position = 0; position <= all.mask; position++)
        if (all.entries[position]) add_secondary(&kept, widen_pointer(all.entries[position]));
    type->secondaries = kept.entries;
    type->secondary_mask = mask;
    type->absent_secondaries = UINT64_MAX;
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));)
        type->absent_secondaries &= ~(1ULL << class_secondary_bit(each));
}

void supertypes_index(Class *type, const Class *parent, bool can_be_primary, Class *const *others,
                      size_t count) {
    if (parent) memcpy(type->display, parent->display, sizeof type->display);
    int depth = parent ? parent->depth + 1 : 0;
    type->depth = can_be_primary ? MINIMUM(depth, CLASS_DISPLAY_SIZE) : CLASS_DISPLAY_SIZE;
    if (class_is_primary(type)) type->display[depth] = narrow_pointer(type);

    bool adds_nothing = parent && class_is_primary(type);
    for (size_t number = 0; adds_nothing && number < count; number++)
        adds_nothing = class_is_subtype(parent, others[number]);
    if (!adds_nothing) return build_secondaries(type, parent, others, count);
    type->secondaries = parent->secondaries;
    type->secondary_mask = parent->secondary_mask;
    type->absent_secondaries = parent->absent_secondaries;
}
