// What the natives of Thread share with the management beans.
#pragma once

#include "runtime/thread_snapshot.h"

// Their threads as a Thread[]. May collect and throw.
Object *thread_snapshots_to_array(Thread *thread, ThreadSnapshots snapshots);
