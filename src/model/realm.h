// A realm is metadata that lives and dies as one: a class loader's, or that of one hidden class which its
// loader does not keep (JLS 12.7). Those of the built-in loaders are immortal.
//
// Only a marking of the whole heap decides that a realm is dead: see gc/unloading.h. So a pointer into a
// realm is good for as long as its holder can reach an instance or the mirror of one of the realm's classes,
// or its anchor, or has a frame of one of its methods, or lies in a realm that keeps it. Other pointers are
// weak, and the two functions at the end clear them.
//
// Threads: any RUNNING thread; nothing here passes a safepoint.
#pragma once

#include "model/meta_table.h"
#include "model/roots.h"

typedef struct Realm {
    MetaArena metaspace; // where the Realm itself lies
    RootSet roots;
    Ref *anchor;             // one of those: the ClassLoader, or the hidden class's mirror
    Class *_Atomic classes;  // the latest; Class.next_defined leads on
    MetaTable selectors;     // those that name its classes: private to model/dispatch.c
    MetaTable kept;          // the other realms that it keeps alive
    struct Realm *next;      // among the mortal ones, or the dead
    _Atomic uint32_t holds;  // by C code that has no object to keep it with
    _Atomic uint32_t marked; // the last marking that reached it
    bool is_mortal;
    bool is_doomed; // a marking found that only compiled code still leads to it
    bool is_dead;   // unloaded; its metaspace stays until the heap has no dead instance left to parse
} Realm;

// The marking that is under way, or the last one. A new realm counts as reached by it.
extern uint32_t realm_marking;
// The mortal realms that are alive. Read it only in a pause.
extern Realm *_Atomic mortal_realms;

// A realm at the start of `size` zeroed bytes.
Realm *realm_create(size_t size, bool is_mortal);
// For when `keeper` stores a pointer into `kept`.
void realm_keep(Realm *keeper, Realm *kept);

static inline bool realm_is_reached(const Realm *realm) {
    return !realm->is_mortal || realm->marked == realm_marking;
}

static inline bool realm_is_going(const Realm *realm) { return realm->is_dead || realm->is_doomed; }

// In the pause that ends a marking: unloads the realms that it has not reached.
void realms_unload(void);
// Frees their metaspace.
void realms_purge(void);

// Implemented in loader/, which gets the list of the newly dead, and in jit/, which forgets all that are
// going.
void loader_forget_realms(Realm *dead);
void jit_forget_realms(void);
