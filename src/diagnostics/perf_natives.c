// jdk.internal.perf.Perf: the library's own counters, and how a tool that runs on this VM reads another's.
#include "diagnostics/counters.h"
#include "jdk/builtins.h"
#include "jdk/diagnostics.h"
#include "loader/invoke.h"
#include "objects/strings.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static Value direct_buffer(Thread *thread, const void *memory, size_t size) {
    return value_object(invoke_new(thread, known_class(thread, KNOWN_DirectByteBuffer), "(JJ)V",
                                   (int64_t)memory, (int64_t)size));
}

// The arguments begin with the name, variability and unit. Tools are told at once, since JConsole looks for
// the address of a JMX agent as soon as it has started one.
static Value new_counter(Thread *thread, const Value *arguments, Text contents, size_t text_size) {
    if (!require_argument(thread, arguments, 1)) return NO_VALUE;
    int32_t variability = arguments[2].as_int, unit = arguments[3].as_int;
    if (variability < COUNTER_CONSTANT || variability > COUNTER_VARIABLE || unit < UNIT_NONE ||
        unit > UNIT_HERTZ || (text_size && unit != UNIT_STRING)) {
        throw_plain(thread, KNOWN_IllegalArgumentException);
        return NO_VALUE;
    }
    SCOPED_ARENA(arena);
    size_t size = text_size ? text_size : sizeof(int64_t);
    void *memory =
        counter_add(string_text(&arena, value_get_object(arguments[1])), unit, variability, text_size);
    memcpy(memory, contents.bytes, MINIMUM(contents.length, size - (text_size > 0)));
    if (text_size) counter_file_flush(thread);
    return direct_buffer(thread, memory, size);
}

static Value create_long(Thread *thread, Value *arguments) {
    return new_counter(thread, arguments, (Text){(char *)&arguments[4].as_long, sizeof(int64_t)}, 0);
}

static Value create_byte_array(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 4)) return NO_VALUE;
    const Object *bytes = value_get_object(arguments[4]);
    return new_counter(thread, arguments, (Text){ARRAY_ELEMENTS(char, bytes), (size_t)array_length(bytes)},
                       (size_t)MAXIMUM(arguments[5].as_int, 0) + 1);
}

static Value attach(Thread *thread, Value *arguments) {
    pid_t process = arguments[1].as_int;
    if (process == 0 || process == getpid()) {
        diagnostics_refresh(thread);
        if (counter_area().length) return direct_buffer(thread, counter_area().bytes, COUNTER_AREA_SIZE);
    }
    Text file = other_counters_map(process);
    if (file.bytes) return direct_buffer(thread, file.bytes, file.length);
    throw_new(thread, KNOWN_IllegalArgumentException, "Cannot read the counters of process %d: %s", process,
              strerror(errno));
    return NO_VALUE;
}

static Value detach(UNUSED Thread *thread, Value *arguments) {
    const Object *buffer = value_get_object(arguments[1]);
    char *address = KNOWN_FIELD(char *, buffer, Buffer, address);
    if (address != counter_area().bytes)
        munmap(address, (size_t)KNOWN_FIELD(int32_t, buffer, Buffer, capacity));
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
        {"detach", NULL, detach},
        {"highResCounter", NULL, ticks},
        {"highResFrequency", NULL, ticks_per_second},
    };
    ADD_BUILTINS("jdk/internal/perf/Perf", builtins);
}
