// A thread's stack of handles. JNI's local references are these too.
// Making one passes no safepoint. They live until the enclosing scope or native method ends.
#pragma once

#include "thread/thread.h"

void handles_grow(Thread *thread);
void handles_visit(Thread *thread, RefVisitor *visit, void *context);
void handles_free(Thread *thread);
// How many of the thread's handles are older than `slot`: all, if that is none of them.
size_t handles_before(const Thread *thread, const Ref *slot);

// Always has a slot, even for null, so that handle_set works.
static inline Handle handle_new(Thread *thread, Object *object) {
    if (UNLIKELY(thread->handle_top == thread->handle_end)) handles_grow(thread);
    *thread->handle_top = ref_encode(object);
    return (Handle){thread->handle_top++};
}

static inline void handle_set(Handle handle, Object *object) { *handle.slot = ref_encode(object); }
static inline Handle class_mirror_handle(const Class *type) { return (Handle){type->mirror}; }

// Blocks stay chained for reuse, and `handle_end` identifies the current one, so a mark is just two words.
typedef struct {
    Thread *thread;
    Ref *top, *end;
} HandleMark;

static inline HandleMark handles_mark(Thread *thread) {
    return (HandleMark){thread, thread->handle_top, thread->handle_end};
}
static inline void handles_release(const HandleMark *mark) {
    mark->thread->handle_top = mark->top;
    mark->thread->handle_end = mark->end;
}

// Frees the handles that are made from here to the end of the C block.
#define HANDLE_SCOPE(thread) \
    __attribute__((cleanup(handles_release))) HandleMark handle_scope = handles_mark(thread)
