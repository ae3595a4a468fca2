// An eighth of a short run goes to the C library and the kernel, loading what nearly every run needs. This
// thread does that on another processor while the VM starts. Nothing depends on it: whoever comes first does
// the work.
#include "base/os.h"
#include "jdk/libraries.h"

#include <locale.h>
#include <sched.h>

#define STACK_SIZE (256 * KIB)

// In the order of need.
static void *run_ahead(UNUSED void *argument) {
    os_memory_size();
    library_open_from_jdk("java");
    // The C library keeps the files of a locale for as long as anything uses them.
    UNUSED locale_t kept = newlocale(LC_ALL_MASK, "", NULL);
    library_open_from_jdk("nio");
    library_open_from_jdk("zip");
    return NULL;
}

void forerunner_start(void) {
    cpu_set_t processors;
    if (sched_getaffinity(0, sizeof processors, &processors) == 0 && CPU_COUNT(&processors) > 1)
        (void)os_start_thread(run_ahead, NULL, STACK_SIZE);
}
