// Root slots: how metadata, machine code and JNI hold on to objects that move. A slot has a fixed address
// below 2 GiB, so code loads a heap constant with one instruction and is never patched.
//
// Threads: any running thread may add and remove; nothing here passes a safepoint.
#pragma once

#include "model/object.h"

// Slots with one owner, allocated in chunks. A zeroed set is empty and strong.
typedef struct RootSet {
    bool is_weak;        // cleared, rather than kept alive, by the collector
    bool is_conditional; // a marking follows it only if its owner is alive
    struct RootChunk *_Atomic chunks, *chunks_with_room;
    struct RootSet *next, *previous; // among the sets that have chunks
} RootSet;

// Adding never fails: those who can refuse ask roots_have_room first, which leaves a reserve for the others.
Ref *roots_add(RootSet *set, Object *object);
bool roots_have_room(void);
// For JNI, which gets only a part of the room so that classes can still be loaded. NULL once that is used up.
Ref *roots_try_add(RootSet *set, Object *object);
void roots_remove(RootSet *set, Ref *slot);
void roots_release(RootSet *set);      // all of them
RootSet *roots_owner(const Ref *slot); // NULL if it is not a root slot
bool roots_holds(const Ref *slot);     // whether a place that has an owner is a slot in use
size_t roots_extent(void);             // the bytes from ROOT_SLOTS_START that were ever used

// Visits the non-null slots of all strong or all weak sets. Only in a pause.
void roots_visit(bool weak, RefVisitor *visit, void *context);
void roots_visit_unconditional(RefVisitor *visit, void *context);
// The same for one set, at any time. Slots that are added meanwhile may be left out.
void roots_visit_set(const RootSet *set, RefVisitor *visit, void *context);

// For what the VM itself keeps.
extern RootSet vm_roots;
