// Classes and fields as one loader defined them. What the class file alone decides is in the Shape.
// All of it lies in a realm's metaspace and points to objects only through root slots.
#pragma once

#include "model/members.h"
#include "model/realm.h"

typedef struct Method Method;
typedef struct Thread Thread;

// The VM's side of a class loader.
typedef struct Loader {
    Realm realm;
    Ref *object;                 // the ClassLoader; the slot holds null for the boot loader
    bool is_builtin;             // boot, platform or application
    struct LoaderTables *tables; // classes, packages and modules: private to loader/
    struct Loader *next;
} Loader;

typedef struct Field {
    Class *holder;
    const MemberShape *shape;
    uint32_t offset; // in the instance, or for a static in the holder's mirror
    uint16_t access;
    uint8_t kind, bytes; // the size of that kind, for the interpreter
} Field;

typedef enum { CLASS_LOADED, CLASS_LINKED, CLASS_INITIALIZING, CLASS_INITIALIZED, CLASS_FAILED } ClassState;

// How the collector finds the size and the references of an instance.
typedef enum {
    LAYOUT_INSTANCE,
    LAYOUT_REFERENCE, // a java.lang.ref.Reference: `referent` is not among its reference runs
    LAYOUT_MIRROR,    // a java.lang.Class: the statics follow, references first
    LAYOUT_REFERENCE_ARRAY,
    LAYOUT_PRIMITIVE_ARRAY,
    LAYOUT_NONE, // a primitive type
} Layout;

typedef enum {
    STRENGTH_STRONG,
    STRENGTH_SOFT,
    STRENGTH_WEAK,
    STRENGTH_FINAL,
    STRENGTH_PHANTOM
} ReferenceStrength;

typedef struct {
    uint32_t offset, count;
} ReferenceRun;

#define CLASS_DISPLAY_SIZE 8
#define SLOW_ALLOCATION_SIZE ((uint32_t)INT32_MAX)

// Subtype tests. A class or array-of-class type fewer than CLASS_DISPLAY_SIZE steps below Object is primary:
// S is a subtype of T when S->display[T->depth] is T. All other supertypes of S, and S itself if it is one
// of them, are in S->secondaries: a table of mask + 1 entries, at most half full, probed linearly from
// T->hash & mask until T or a zero is found. Most types that are not there have their bit in
// S->absent_secondaries.
struct Class {
    uint32_t display[CLASS_DISPLAY_SIZE + 1]; // the last stays zero: secondary types have that depth
    uint32_t hash;                            // of the name
    const uint32_t *secondaries;
    uint32_t secondary_mask;
    uint8_t depth;
    uint8_t layout;
    uint8_t element_kind, element_shift; // arrays; a primitive type has its own Kind here

    uint32_t instance_size; // aligned; for arrays, the offset of the first element
    // instance_size once `new` needs no more than memory; else SLOW_ALLOCATION_SIZE, which fits no buffer.
    _Atomic uint32_t allocation_size;
    uint64_t absent_secondaries;
    const ReferenceRun *reference_runs; // inherited ones too
    uint16_t reference_run_count;
    uint8_t reference_strength;
    _Atomic uint8_t state;
    uint16_t access;
    bool is_hidden, is_privileged, is_record, has_finalizer, is_cloneable;
    bool must_be_verified, is_in_image;
    bool has_archived_statics; // the boot image has filled them in, so its initializer does not run
    bool is_class_loader;
    bool leads_to_realm;        // an instance may keep a mortal realm alive: see gc/unloading.h
    uint8_t static_finals_memo; // the compiler's; zero until it has looked

    _Atomic uint64_t interface_table; // see model/dispatch.h
    Thread *_Atomic initializer;      // while CLASS_INITIALIZING
    Ref *mirror;                      // its java.lang.Class
    _Atomic uint32_t *pool;           // see model/pool.h
    Class *component;                 // arrays
    Class *_Atomic array_class;       // of this, once it exists

    const Shape *shape; // NULL for arrays and primitive types
    Text name;          // in internal form, and terminated: "p/A", "[Lp/A;", "int", "p/A+0x..." if hidden
    Loader *loader;
    Realm *realm; // the loader's, unless it can be unloaded alone
    struct Package *package;
    Class *super; // Object for interfaces and arrays
    Class **interfaces;
    Field *fields;   // in the shape's order
    Method *methods; // in the shape's order
    uint16_t interface_count, field_count, method_count;
    Class *_Atomic nest_host; // once it was asked for
    // Narrow pointers to hash indexes of the members, made at the first search of a long list.
    _Atomic uint32_t field_index, method_index;

    const struct ClassVersion *_Atomic version; // NULL unless it is redefined: see model/version.h

    // See loader/fingerprint.h.
    uint64_t fingerprint;
    uint32_t defined_at, initialized_at;

    // Private to loader/.
    struct ClassRarities *_Atomic rarities; // resolution errors and the like
    Class *next_defined;                    // in the same realm
    uint32_t fields_end;                    // where a subclass's fields may start
    uint32_t gap_start, gap_end;            // unused bytes before that
    uint16_t generation;                    // the length of its longest chain of supertypes
    _Atomic uint8_t descriptor_reach;       // see loader/link.c

    // Facts about linked classes that compiled code may assume: see model/assumptions.h.
    _Atomic bool has_subclass, has_exposed_flags;
    Class *_Atomic implementor; // interfaces: NULL, the one class that all implementors extend, or itself

    uint32_t vtable_length;
    uint32_t vtable[]; // narrow Method pointers; only methods that classes declare, no interface's
};

static inline bool class_is_interface(const Class *type) { return type->access & ACC_INTERFACE; }
static inline bool class_is_array(const Class *type) { return type->component != NULL; }
static inline bool class_is_primitive(const Class *type) { return type->layout == LAYOUT_NONE; }
static inline bool class_is_primary(const Class *type) { return type->depth < CLASS_DISPLAY_SIZE; }
static inline bool class_is_initialized(const Class *type) { return type->state == CLASS_INITIALIZED; }
static inline Kind class_kind(const Class *type) {
    return class_is_primitive(type) ? type->element_kind : KIND_REFERENCE;
}
static inline Object *class_mirror(const Class *type) { return ref_decode(*type->mirror); }

static inline int class_secondary_bit(const Class *type) { return (int)(type->hash >> 26); }
bool class_has_secondary(const Class *type, const Class *super);

static inline bool class_is_subtype(const Class *type, const Class *super) {
    if (class_is_primary(super)) return type->display[super->depth] == narrow_pointer(super);
    return class_has_secondary(type, super);
}

// for (uint32_t position = 0; (each = class_next_secondary(type, &position));) visits the secondaries.
static inline Class *class_next_secondary(const Class *type, uint32_t *position) {
    while (*position <= type->secondary_mask) {
        uint32_t entry = type->secondaries[(*position)++];
        if (entry) return widen_pointer(entry);
    }
    return NULL;
}

// The innermost component of an array class; any other class itself.
static inline const Class *class_element(const Class *type) {
    while (type->component) type = type->component;
    return type;
}

// Members that the class itself declares, or NULL.
Field *class_find_field_by_key(const Class *type, const MemberKey *key);
Method *class_find_method_by_key(const Class *type, const MemberKey *key);
Field *class_find_field(const Class *type, Text name, Text descriptor); // an absent descriptor matches any
Method *class_find_method(const Class *type, Text name, Text descriptor);

// As Class.getName gives it: "p.A", "[Lp.A;", "p.A/0x...".
char *class_external_name(Arena *arena, const Class *type);
// A name in internal form, with dots for its slashes.
char *name_with_dots(Arena *arena, Text name);
// A field descriptor or "V" as the language writes it: "int", "p.A[]".
char *descriptor_external_name(Arena *arena, Text descriptor);

static inline Text field_name(const Field *field) {
    return shape_utf8(field->holder->shape, field->shape->name);
}
static inline Text field_descriptor(const Field *field) {
    return shape_utf8(field->holder->shape, field->shape->descriptor);
}
// Whether not even reflection may set it.
static inline bool field_is_trusted_final(const Field *field) {
    return field->access & ACC_FINAL &&
           (field->access & ACC_STATIC || field->holder->is_hidden || field->holder->is_record);
}
static inline bool field_is_program_flag(const Field *field) {
    return (field->access & (ACC_STATIC | ACC_FINAL)) == (ACC_STATIC | ACC_FINAL) &&
           field->kind == KIND_BOOLEAN && !field->holder->is_in_image;
}
static inline bool field_has_hint(const Field *field, int hint) {
    return field->holder->is_privileged && field->shape->hints & hint;
}
