// Resolution and selection (JVMS 5.4.3 to 5.4.6). Whatever takes a Thread may run Java code and throw.
#pragma once

#include "loader/loader.h"
#include "model/pool.h"

// Each resolves a constant of `from`, checks access, and publishes it in the pool.
Class *resolve_class(Thread *thread, Class *from, int index);
Ref *resolve_string(Thread *thread, Class *from, int index);
// Also throws if `opcode` in `user` may not use the field in that way.
Field *resolve_field(Thread *thread, Method *user, int index, Opcode opcode);
// Not for signature-polymorphic methods: runtime/linking.h handles those.
CallLink *resolve_call(Thread *thread, Class *from, int index, Opcode opcode);

// The same by name, for method handles and JNI. A NULL `from` checks neither access nor loader constraints.
Field *resolve_named_field(Thread *thread, Class *from, Class *owner, Text name, Text descriptor);
bool resolve_named_call(Thread *thread, Class *from, Class *owner, Text name, Text descriptor, Opcode opcode,
                        CallLink *link);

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

// A resolution that failed with a LinkageError fails in the same way ever after (JVMS 5.4.3). `key` tells
// the instructions of one InvokeDynamic apart, and is otherwise 0.
void resolution_remember_failure(Thread *thread, Class *from, int index, uintptr_t key);
bool resolution_has_failed(const Class *from, int index, uintptr_t key); // neither passes a safepoint
bool resolution_repeat_failure(Thread *thread, Class *from, int index, uintptr_t key); // true if it threw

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
