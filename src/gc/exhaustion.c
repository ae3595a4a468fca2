// What the command line may ask for when memory runs out, before the program hears of it.
#include "base/events.h"
#include "base/log_file.h"
#include "base/options.h"
#include "gc/heap.h"
#include "thread/safepoint.h"
#include "thread/throw.h"

#include <stdlib.h>
#include <unistd.h>

static void run_commands(Thread *thread, const char *message) {
    SCOPED_ARENA(arena);
    const char *commands = log_expand_pattern(&arena, options.out_of_memory_commands);
    dprintf(fileno(vm_output()),
            "#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n"
            "#   Executing /bin/sh -c \"%s\"...\n",
            message, options.out_of_memory_commands, commands);
    thread_become_safe(thread);
    if (system(commands) == -1) perror("Cannot run the commands of -XX:OnOutOfMemoryError");
    thread_become_running(thread);
}

void heap_throw_exhausted(Thread *thread, const char *message) {
    static _Atomic bool has_happened;
    if (options.dump_on_out_of_memory) heap_dump_exhausted(thread, message);
    // Other threads that run out meanwhile must not end the VM under the commands.
    if (!atomic_exchange(&has_happened, true)) {
        if (options.out_of_memory_commands) run_commands(thread, message);
        if (options.crash_on_out_of_memory || options.exit_on_out_of_memory)
            dprintf(fileno(vm_output()), "%s due to java.lang.OutOfMemoryError: %s\n",
                    options.crash_on_out_of_memory ? "Aborting" : "Terminating", message);
        if (options.crash_on_out_of_memory) abort();
        if (options.exit_on_out_of_memory) {
            EVENT(VmQuitting, .status = 3);
            _exit(3);
        }
    }
    throw_out_of_memory(thread, message);
}
