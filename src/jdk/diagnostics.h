// What the boot and the signal dispatcher do for tools. Implemented in diagnostics/.
#pragma once

#include "thread/thread.h"

#define TOOLS_FOLDER "/tmp" // where they look for a VM's files, whatever java.io.tmpdir says

// A VM shows itself to tools only once it has lived this long, so a short run pays nothing for them.
#define DIAGNOSTICS_PERIOD_NANOS 50000000

// SIGQUIT: a tool knocks, or the user wants a thread dump.
void diagnostics_answer_quit(Thread *thread);

// After the first period: starts the thread that does the next for ever, since that may wait for a disk.
void diagnostics_begin(Thread *thread);
// Shows the VM to tools, or brings what they see up to date. Any RUNNING thread. False if there is no file.
bool diagnostics_refresh(Thread *thread);

// Until the library has booted, requests that run Java code wait.
void diagnostics_admit_java(void);

// In jdk/: starts the dispatcher, unless it runs.
void signals_start_dispatcher(void);

// Starts -XX:Profile, before any Java code runs and before the recorder. On failure prints why.
[[nodiscard]] bool profiler_initialize(Thread *thread);
