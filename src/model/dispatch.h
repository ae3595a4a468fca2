// Interface dispatch. Each class has a small hash table from selector to method, which fills as calls
// miss: linking builds nothing, and selection (JVMS 5.4.6) with all its errors is written once, in C.
//
// Class.interface_table packs the table's narrow address (low half) and its mask (high half) into one
// word. An entry packs a narrow Selector (low half) and the narrow Method that it selects (high half).
// Probing is linear from hash & mask until the selector or a zero is found. A new class has a shared empty
// table; a table that would be over half full is replaced, never changed in size.
//
// Threads: any; readers take no lock; nothing here passes a safepoint.
#pragma once

#include "model/method.h"

// A resolved interface method together with the type that the call names, which the receiver must have.
typedef struct Selector {
    uint32_t hash;
    bool is_special; // of an invokespecial inside the named type: selects `method` itself
    Class *named_type;
    Method *method;
} Selector;

// The Class.interface_table of a new class. The first call is made before there is a second thread.
uint64_t dispatch_empty_table(void);

// The one selector for that pair.
Selector *selector_for(Class *named_type, Method *method);
Selector *special_selector_for(Class *named_type, Method *method);

Method *dispatch_find(const Class *receiver, const Selector *selector); // NULL on a miss
void dispatch_remember(Class *receiver, const Selector *selector, Method *target);

static inline Method *dispatch_virtual(const Class *receiver, int32_t vtable_index) {
    return widen_pointer(receiver->vtable[vtable_index]);
}
