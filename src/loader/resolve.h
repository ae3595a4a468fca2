// Resolution and selection (JVMS 5.4.3 to 5.4.6). Whatever takes a Thread may run Java code and throw.
#pragma once

#include "loader/loader.h"
#include "model/pool.h"

// Each resolves a constant, checks access, and publishes it in the pool.
Class *resolve_class(Thread *thread, Pool pool, int index);
Ref *resolve_string(Thread *thread, Pool pool, int index);
// Also throws if `opcode` in `user` may not use the field in that way.
Field *resolve_field(Thread *thread, Pool pool, Method *user, int index, Opcode opcode);
// Not for signature-polymorphic methods: runtime/linking.h handles those.
CallLink *resolve_call(Thread *thread, Pool pool, int index, Opcode opcode);

// The same by name, for method handles and JNI. A NULL `from` checks neither access nor loader constraints.
Field *resolve_named_field(Thread *thread, Class *from, Class *owner, Text name, Text descriptor);
bool resolve_named_call(Thread *thread, Class *from, Class *owner, Text name, Text descriptor, Opcode opcode,
                        CallLink *link);
// Only the loader constraints that resolving the field imposes (JVMS 5.4.3.2).
bool resolve_field_constraints(Thread *thread, const Class *from, const Field *field);

// Lookup through supertypes alone: NULL if there is no such member. These pass no safepoint.
Field *lookup_field(Class *owner, Text name, Text descriptor);
Method *lookup_method(Class *owner, Text name, Text descriptor);
Method *lookup_polymorphic_method(Class *owner, Text name);

// What a call of `method` through `owner` is, without any checks: virtual if it can be, unless `is_special`.
CallLink call_link_for(Class *owner, Method *method, bool is_special);

// What an interface call selects; remembered in the receiver's table.
Method *select_interface_method(Thread *thread, Class *receiver, const Selector *selector);
// The same, but NULL where that would throw. Passes no safepoint.
Method *try_select_interface_method(Class *receiver, const Selector *selector);
// What a virtual or interface call of `method` selects.
Method *select_method(Thread *thread, Class *receiver, Method *method);
// `selected` is abstract, or NULL if nothing was selected. `receiver` is NULL if it is not known.
void throw_abstract_method_error(Thread *thread, const Class *receiver, const Method *resolved,
                                 const Method *selected);

// An attempt to resolve a constant ends as the first one did: with its result, or with its LinkageError
// (JVMS 5.4.3). `key` tells the instructions of one InvokeDynamic apart, and is otherwise 0.
//
//     if (resolution_repeat_failure(...)) return NULL;
//     make the result, or leave an exception pending
//     if (resolution_begin_outcome(...)) publish the result, passing no safepoint
//     return resolution_end_outcome(...);
bool resolution_repeat_failure(Thread *thread, Pool pool, int index, uintptr_t key); // true if it threw
bool resolution_begin_outcome(Thread *thread, Pool pool, int index, uintptr_t key);
void *resolution_end_outcome(Thread *thread, Pool pool, int index, uintptr_t key); // the pool's entry

// Throws only a VirtualMachineError: a class whose claim does not hold is its own host (JVMS 5.4.4).
Class *class_nest_host(Thread *thread, Class *type);
bool classes_are_nestmates(Thread *thread, Class *one, Class *other);
// NestHost or NestMembers, where the class's version has nests and it is not hidden.
Attribute class_nest_attribute(const Class *type, Text name);
bool class_is_accessible(const Class *from, const Class *target);
void throw_inaccessible_class(Thread *thread, const Class *from, const Class *target);
bool classes_share_package(const Class *a, const Class *b);
// "p.A is in unnamed module of loader 'app'", or the form for two classes if `other` is not NULL.
char *class_describe_origin(Arena *arena, const Class *type, const Class *other);
