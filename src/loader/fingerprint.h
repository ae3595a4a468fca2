// Recognizing a class in another run.
//
// A class's fingerprint covers the bytes that were really defined, the kind of its loader and the
// fingerprints of its supertypes: all that its layout, its vtable and its place in the hierarchy depend on.
// No two living classes have the same one. A second definition of the same class has none, which is zero, and
// neither have its subtypes. Arrays and primitive types have none.
//
// Threads: any RUNNING thread; nothing here passes a safepoint.
#pragma once

#include "loader/loader.h"

// Advances whenever a class is defined, initiated or initialized, so that moments can be told apart.
extern _Atomic uint32_t class_clock;

// A TableMatch.
static inline bool class_has_fingerprint(const void *type, const void *fingerprint) {
    return ((const Class *)type)->fingerprint == *(const uint64_t *)fingerprint;
}

// The living class with that fingerprint, unless it is in the JDK's image: those are found by name.
// The pointer is weak (see model/realm.h).
Class *class_with_fingerprint(uint64_t fingerprint);

// Whether at that moment the loader would have given that class for its name without being asked.
bool loader_knew_class(const Loader *loader, const Class *type, uint32_t moment);
