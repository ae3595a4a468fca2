// jdk.internal.perf.Perf. The library's counters are private memory: no file is shared with monitoring tools.
#include "jdk/builtins.h"
#include "loader/invoke.h"
#include "thread/throw.h"

// A direct buffer of `size` bytes that begins with `contents`. Counters live as long as the process.
static Value new_counter(Thread *thread, const void *contents, size_t contents_size, size_t size) {
    void *memory = memcpy(os_allocate(size), contents, MINIMUM(contents_size, size));
    return value_object(invoke_new(thread, known_class(thread, KNOWN_DirectByteBuffer), "(JJ)V",
                                   (int64_t)memory, (int64_t)size));
}

// Both have the name, variability and units first.
static Value create_long(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 1)) return NO_VALUE;
    return new_counter(thread, &arguments[4].as_long, sizeof(int64_t), sizeof(int64_t));
}

static Value create_byte_array(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 1) || !require_argument(thread, arguments, 4)) return NO_VALUE;
    const Object *bytes = value_get_object(arguments[4]);
    return new_counter(thread, ARRAY_ELEMENTS(char, bytes), (size_t)array_length(bytes),
                       (size_t)MAXIMUM(arguments[5].as_int, 0) + 1);
}

// The library takes this exception to mean that there are no counters.
static Value attach(Thread *thread, UNUSED Value *arguments) {
    throw_new(thread, KNOWN_IllegalArgumentException, "Carafe has no shared performance counters");
    return NO_VALUE;
}

static Value ticks(UNUSED Thread *thread, UNUSED Value *arguments) { return value_long(os_uptime_nanos()); }
static Value ticks_per_second(UNUSED Thread *thread, UNUSED Value *arguments) {
    return value_long(1000000000);
}

void perf_add_builtins(void) {
    static const Builtin builtins[] = {
        {"registerNatives", NULL, builtin_nothing},
        {"createLong", NULL, create_long},
        {"createByteArray", NULL, create_byte_array},
        {"attach0", NULL, attach},
        {"detach", NULL, attach},
        {"highResCounter", NULL, ticks},
        {"highResFrequency", NULL, ticks_per_second},
    };
    ADD_BUILTINS("jdk/internal/perf/Perf", builtins);
}
