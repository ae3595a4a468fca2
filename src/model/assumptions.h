// How the rest of the VM tells the compiler that a fact has changed. Implemented in jit/.
#pragma once

#include "model/class.h"

// Call after changing Method.is_overridden, Class.has_subclass or Class.implementor of `subject`, and
// before any thread can have an instance of the class that changed it. On return no thread runs code that
// assumed the old fact. May stop the world.
void assumptions_changed(Thread *thread, const void *subject);

// Before Unsafe is told where one of its static final booleans lies. The warm cache's code relies on those
// from a method's third call, much sooner than programs that change them are used to.
void assumptions_expose_flags(Thread *thread, Class *holder);

// After storing a CallSite's target.
void assumptions_call_site_changed(Thread *thread, Object *site);

// In a pause: invalidates all code that was compiled from a MethodBody in the set, whose hash is hash_word.
// If there was any, call the second after the pause: on its return no thread runs that code.
bool jit_invalidate_bodies(const Table *bodies, const char *reason);
void jit_stop_invalid_code(Thread *thread);

// Makes the activations of invalid code on a stopped thread deoptimize when they go on; all, if it is
// stepped. False if one cannot until the thread has run a little further.
bool redirect_invalid_frames(Thread *thread);

// Frees the compiled code that no frame and no entry word uses. Only in a pause.
void jit_free_unused_code(void);
