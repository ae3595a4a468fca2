// What is kept about one java.lang.Thread, platform or virtual. It is found by the thread's id, so the thread
// has no field for it, and it exists only while it has something to say. All of this is under jvmti_lock.
#pragma once

#include "api/jvmti/environment.h"

// One environment's part of it.
typedef struct Outlook {
    Environment *environment;
    const void *storage;
    EventSet enabled;
    struct Outlook *next;
} Outlook;

typedef struct {
    int64_t id;
    Outlook *outlooks;
} ThreadRecord;

static inline int64_t thread_id_of(const Object *object) {
    return object ? KNOWN_FIELD(int64_t, object, Thread, tid) : 0;
}

// The first two give NULL if there is none; the others make one.
ThreadRecord *record_find(const Object *object);
Outlook *outlook_find(const Object *object, const Environment *environment);
ThreadRecord *record_of(const Object *object);
Outlook *outlook_of(const Object *object, Environment *environment);

// After a change: frees it if it has become empty, or in any case if its thread is ending.
void record_tidy(const Object *object, bool is_ending);
