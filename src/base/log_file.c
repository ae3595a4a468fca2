#include "base/log_file.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FILE_COUNT_LIMIT 1000

struct LogFile {
    Mutex lock;
    int descriptor;
    char *path;
    size_t file_count, file_size; // zero for a file that is never rotated
    size_t written, next_number;
};

LogFile *log_file_of_descriptor(int descriptor) {
    LogFile *file = os_allocate(sizeof *file);
    file->descriptor = descriptor;
    return file;
}

char *log_expand_pattern(Arena *arena, const char *pattern) {
    Buffer path = {.arena = arena};
    for (; *pattern; pattern++) {
        char part[HOST_NAME_MAX + 1] = {*pattern};
        if (pattern[0] == '%' && pattern[1] == 'p') snprintf(part, sizeof part, "%d", getpid());
        if (pattern[0] == '%' && pattern[1] == 't')
            strftime(part, sizeof part, "%Y-%m-%d_%H-%M-%S",
                     localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
        if (strncmp(pattern, "%hn", 3) == 0 && gethostname(part, sizeof part) == 0)
            pattern += 2;
        else
            pattern += part[0] != *pattern;
        buffer_append_text(&path, text_of(part));
    }
    return arena_copy_text(arena, buffer_text(&path));
}

static char *archive_path(Arena *arena, const LogFile *file, size_t number) {
    return arena_format(arena, "%s.%0*zu", file->path, snprintf(NULL, 0, "%zu", file->file_count - 1),
                        number);
}

// The first number that is free, or else that of the oldest file.
static size_t first_archive_number(const LogFile *file) {
    SCOPED_ARENA(arena);
    size_t oldest = 0;
    int64_t oldest_time = INT64_MAX;
    for (size_t number = 0; number < file->file_count; number++) {
        struct stat status;
        if (stat(archive_path(&arena, file, number), &status) != 0) return number;
        int64_t time = status.st_mtim.tv_sec * NANOS_PER_SECOND + status.st_mtim.tv_nsec;
        if (time < oldest_time) oldest = number;
        oldest_time = MINIMUM(time, oldest_time);
    }
    return oldest;
}

static void start_anew(LogFile *file, bool archives) {
    SCOPED_ARENA(arena);
    if (archives) rename(file->path, archive_path(&arena, file, file->next_number++ % file->file_count));
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    file->written = 0;
}

LogFile *log_file_open(const char *path, size_t file_count, size_t file_size) {
    SCOPED_ARENA(arena);
    LogFile *file = log_file_of_descriptor(-1);
    file->path = strdup(log_expand_pattern(&arena, path));
    struct stat status;
    bool exists = lstat(file->path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) file_count = 0; // a pipe, or /dev/stdout
    file->file_count = MINIMUM(file_count, FILE_COUNT_LIMIT);
    file->file_size = file_count ? file_size : 0;
    file->next_number = first_archive_number(file);
    start_anew(file, exists && file_count);
    if (file->descriptor >= 0) return file;
    free(file->path);
    free(file);
    return NULL;
}

// What cannot be written is lost: a full disk must not stop the program.
void log_file_write(LogFile *file, Text text) {
    mutex_lock(&file->lock);
    os_write_all(file->descriptor, text.bytes, text.length);
    file->written += text.length;
    if (file->file_size && file->written >= file->file_size) {
        close(file->descriptor);
        start_anew(file, true);
    }
    mutex_unlock(&file->lock);
}

char *log_format_date(Arena *arena, int64_t uptime_nanos, bool in_utc) {
    int64_t nanos = os_epoch_nanos() - (os_uptime_nanos() - uptime_nanos);
    struct tm fields;
    (in_utc ? gmtime_r : localtime_r)(&(time_t){nanos / NANOS_PER_SECOND}, &fields);
    char date[32], zone[8];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &fields);
    strftime(zone, sizeof zone, "%z", &fields);
    return arena_format(arena, "%s.%03" PRId64 "%s", date, nanos % NANOS_PER_SECOND / 1000000, zone);
}

char *log_format_decimal(Arena *arena, int64_t value, int64_t unit, int decimals) {
    int64_t scale = 1;
    for (int i = 0; i < decimals; i++) scale *= 10;
    int64_t scaled = value / unit * scale + (value % unit * scale + unit / 2) / unit;
    return arena_format(arena, "%" PRId64 ".%0*" PRId64, scaled / scale, decimals, scaled % scale);
}
