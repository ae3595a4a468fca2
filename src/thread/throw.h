// Throwing from C. Declared here because every layer throws; implemented in runtime/.
// Each replaces any pending exception, may run Java code, and may end up with another error pending.
#pragma once

#include "model/known.h"
#include "thread/thread.h"

static inline void throw_object(Thread *thread, Object *exception) {
    thread->exception = ref_encode(exception);
}

// The message is in modified UTF-8.
void throw_new(Thread *thread, KnownClass type, const char *format, ...) PRINTF_LIKE(3);
void throw_plain(Thread *thread, KnownClass type); // without a message
// The pending exception becomes the cause. `message` may be NULL.
void throw_caused(Thread *thread, KnownClass type, const char *message);
void throw_instance_of(Thread *thread, Class *type, const char *message, Handle cause);

// These run no Java code and work when the heap or the stack is exhausted.
void throw_out_of_memory(Thread *thread, const char *message);
void throw_stack_overflow(Thread *thread);

// Whether an exception is pending that is an instance of `type`.
bool exception_is(Thread *thread, KnownClass type);

// Ends the process over an error that strikes too early to be thrown. `message` may be NULL. Implemented by
// jdk/boot.c.
_Noreturn void vm_fail_to_start(const char *error, const char *message);
