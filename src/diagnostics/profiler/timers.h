// A timer on the processor clock of each thread, which sends that thread SIGPROF. One timer for the process
// would lose signals whenever several threads run. Threads: any.
#pragma once

#include "base/common.h"

void timers_start(int64_t interval_nanos);
// Gives new threads their timers, and takes back those of threads that have ended. The VM's own threads get
// theirs as they start.
void timers_renew(void);
void timers_stop(void);
