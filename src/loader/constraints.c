// Loader constraints (JVMS 5.3.4).
//
// A loader has a Constraint for each name that it has not loaded yet but must agree on with others. Those
// that must agree form a ring. As soon as one of them has a class, all learn it, and the ring dissolves.
//
// Names in java.* are left out: only the JDK's own loaders define them, so all loaders agree anyway.
#include "loader/private.h"

typedef struct Constraint {
    Text name;
    Class *required;                    // NULL while none of the ring has a class
    struct Constraint *next, *previous; // in the ring
} Constraint;

static bool has_name(const void *constraint, const void *name) {
    return text_equal(((const Constraint *)constraint)->name, *(const Text *)name);
}

static Constraint *constraint_for(Loader *loader, Text name) {
    MetaTable *table = &loader->tables->constraints;
    Constraint *constraint = meta_table_find(table, text_hash(name), has_name, &name);
    if (constraint) return constraint;
    constraint = loader_allocate(loader, sizeof *constraint);
    *constraint = (Constraint){.name = metaspace_copy_text(&loader->realm.metaspace, name),
                               .next = constraint,
                               .previous = constraint};
    meta_table_insert(&loader->realm.metaspace, table, text_hash(name), constraint);
    return constraint;
}

// Returns whether the ring can have `type`.
static bool require(Constraint *constraint, Class *type) {
    for (Constraint *each = constraint, *next; !each->required; each = next) {
        next = each->next;
        each->required = type;
        each->next = each->previous = each;
    }
    return constraint->required == type;
}

// Walks both at once, to be done when the smaller ring is.
static bool share_ring(const Constraint *one, const Constraint *other) {
    for (const Constraint *a = one->next, *b = other->next;; a = a->next, b = b->next) {
        if (a == other || b == one) return true;
        if (a == one || b == other) return false;
    }
}

// Makes one ring of two, or two of one.
static void splice(Constraint *one, Constraint *other) {
    Constraint *next = one->next;
    one->next = other->next;
    other->next = next;
    one->next->previous = one;
    other->next->previous = other;
}

static bool join(Constraint *one, Constraint *other) {
    if (one->required) return require(other, one->required);
    if (other->required) return require(one, other->required);
    if (share_ring(one, other)) return true;
    splice(one, other);
    return true;
}

static bool impose(Text name, Loader *one, Loader *other) {
    mutex_lock(&tables_lock);
    Class *first = loader_find_loaded(one, name), *second = loader_find_loaded(other, name);
    bool agree = first && second ? first == second
                 : first         ? require(constraint_for(other, name), first)
                 : second        ? require(constraint_for(one, name), second)
                                 : join(constraint_for(one, name), constraint_for(other, name));
    mutex_unlock(&tables_lock);
    return agree;
}

// Returns the next name in a descriptor that loaders could disagree on, and leaves the rest.
static Text next_name(Text *descriptor) {
    const char *end = descriptor->bytes + descriptor->length;
    for (const char *cursor = descriptor->bytes; cursor < end; cursor++) {
        if (*cursor != 'L') continue;
        const char *start = cursor + 1;
        cursor = memchr(start, ';', (size_t)(end - start));
        Text name = {start, (size_t)(cursor - start)};
        if (name_is_reserved(name)) continue;
        *descriptor = (Text){cursor, (size_t)(end - cursor)};
        return name;
    }
    return (Text){0};
}

bool descriptor_needs_constraints(Text descriptor) { return next_name(&descriptor).bytes; }

Text constraints_impose(Text descriptor, Loader *one, Loader *other) {
    if (one == other) return (Text){0};
    Text name, rest = descriptor;
    do name = next_name(&rest);
    while (name.bytes && impose(name, one, other));
    if (!name.bytes) return name;
    const char *letter = name.bytes - 1, *start = letter;
    while (start > descriptor.bytes && start[-1] == '[') start--;
    return start == letter ? name : (Text){start, (size_t)(rest.bytes + 1 - start)};
}

Class *constraints_settle(Loader *loader, Class *type) {
    Constraint *constraint = meta_table_find(&loader->tables->constraints, type->hash, has_name, &type->name);
    return !constraint || require(constraint, type) ? NULL : constraint->required;
}

// ---- Unloading ----

static bool has_requirement(const void *constraint, const void *type) {
    return ((const Constraint *)constraint)->required == type;
}

// Those that required the same dead class must still agree with each other, so they form a ring again.
static void regroup(Table *rings, Constraint *constraint) {
    Class *type = constraint->required;
    Constraint *first = table_find(rings, hash_word((uintptr_t)type), has_requirement, type);
    if (!first) {
        table_insert(rings, hash_word((uintptr_t)type), constraint);
        return;
    }
    constraint->required = NULL;
    splice(first, constraint);
}

void constraints_forget(const Loader *dead) {
    Constraint *each;
    for (const Loader *loader = dead; loader; loader = loader->next)
        for (uint32_t position = 0; (each = meta_table_next(&loader->tables->constraints, &position));)
            splice(each->previous, each);
    Table rings = {0};
    for (const Loader *loader = loaders_first(); loader; loader = loader->next)
        for (uint32_t position = 0; (each = meta_table_next(&loader->tables->constraints, &position));)
            if (each->required && each->required->realm->is_dead) regroup(&rings, each);
    for (uint32_t position = 0; (each = table_next(&rings, &position));) each->required = NULL;
    table_release(&rings);
}
