// The numbers that agents give objects. Each environment has a table that holds its objects weakly and finds
// them by identity hash, so a collection only updates it.
#pragma once

#include "api/jvmti/environment.h"

// On a RUNNING thread, under jvmti_lock or in a pause. Zero is no tag.
jlong tag_get(const Environment *environment, Object *object);
void tag_set(Environment *environment, Object *object, jlong tag);

void tags_release(Environment *environment); // under jvmti_lock

// ObjectFree is posted by a thread of its own, which the first starts if the event is wanted, and by the
// second.
void tags_start_reporting(Thread *thread);
void tags_report_freed(Thread *thread);

// Beside the filters of the heap functions: the class that they are given stands for its subtypes too.
#define HEAP_FILTER_SUBTYPES_TOO (1 << 30)
