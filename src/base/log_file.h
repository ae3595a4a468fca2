// Where log lines go. Each text is one write, so lines keep their order with the program's own output and
// survive a crash. Threads: any.
#pragma once

#include "base/arena.h"
#include "base/os.h"

typedef struct LogFile LogFile;

LogFile *log_file_of_descriptor(int descriptor);

// Puts the process for %p, the time for %t and the host for %hn.
char *log_expand_pattern(Arena *arena, const char *pattern);

// The path is such a pattern. With a file count, a file that is there already, or that outgrows a size other
// than zero, becomes PATH.0, PATH.1 and so on, in place of the oldest once there are that many. NULL on
// failure, with errno set.
LogFile *log_file_open(const char *path, size_t file_count, size_t file_size);

void log_file_write(LogFile *file, Text text);

// The moment of that uptime, as in "2027-01-02T08:42:12.755+0100".
char *log_format_date(Arena *arena, int64_t uptime_nanos, bool in_utc);
// With a point whatever the locale, which the JDK sets for the whole process.
char *log_format_decimal(Arena *arena, int64_t value, int64_t unit, int decimals);

static inline char *log_format_seconds(Arena *arena, int64_t nanos, int decimals) {
    return log_format_decimal(arena, nanos, NANOS_PER_SECOND, decimals);
}
