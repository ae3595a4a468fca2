// carafe cache: looking at the warm cache's folder, and tidying it.
#include "cache/folder.h"
#include "cache/store.h"
#include "tools/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_MICROSECONDS 50000

typedef struct {
    Arena *arena;
    Folder folder;       // open, or missing
    const char *program; // part of a name; NULL for all
} CacheRequest;

// Exits if the words or the folder are wrong.
static const CacheRequest *read_request(Arena *arena, char **words, bool takes_program) {
    CacheRequest *request = ARENA_NEW(arena, CacheRequest, 1);
    const char *path = NULL;
    for (; *words; words++) {
        if (strcmp(*words, "--dir") == 0) {
            if (!(path = *++words)) exit(refuse("a folder must follow ", "--dir"));
        } else if (takes_program && !request->program && **words != '-') {
            request->program = *words;
        } else {
            exit(refuse("unexpected argument: ", *words));
        }
    }
    request->arena = arena;
    request->folder = folder_open(arena, path, "/proc/self/exe");
    if (request->folder.descriptor >= 0 || request->folder.is_missing) return request;
    fprintf(stderr, "carafe: %s is not used: %s\n", request->folder.path ? request->folder.path : "the cache",
            request->folder.trouble);
    exit(1);
}

static bool has_suffix(const CacheFile *file, const char *suffix) {
    return strcmp(file->suffix, suffix) == 0;
}

static int open_for_reading(const CacheRequest *request, FileName name, struct stat *status) {
    return folder_open_file(&request->folder, name, O_RDONLY, status);
}

// Zeroed unless the program has a store that can be used.
static StoreHeader header_of(const CacheRequest *request, uint64_t program) {
    Store store;
    store_open(&store, open_for_reading(request, file_name(program, STORE_SUFFIX), &(struct stat){0}));
    StoreHeader header = store.header;
    store_close(&store);
    return header;
}

static bool is_wanted(const CacheRequest *request, const CacheFile *file) {
    return !request->program || strstr(header_of(request, file->program).program, request->program);
}

static int find_nothing(const CacheRequest *request) {
    fprintf(stderr, "carafe: %s has nothing%s%s\n", request->folder.path, request->program ? " of " : "",
            request->program ? request->program : "");
    return 1;
}

static int list(const CacheRequest *request) {
    CacheFiles files = folder_list(&request->folder, request->arena);
    size_t size = 0;
    printf("%-16s %8s %8s  %s\n", "Last used", "MiB", "Records", "Program");
    for (uint32_t i = 0; i < files.count; i++) {
        const CacheFile *file = &files.items[i];
        size += file->size;
        if (!has_suffix(file, STORE_SUFFIX)) continue;
        StoreHeader header = header_of(request, file->program);
        char used[32];
        strftime(used, sizeof used, "%F %R", localtime(&file->used.tv_sec));
        printf("%-16s %8.1f %8u  %s\n", used, (double)file->size / MIB, header.record_count,
               header.build ? arena_printable(request->arena, header.program) : "(damaged, or not trusted)");
    }
    printf("%.1f MiB in %s\n", (double)size / MIB, request->folder.path);
    return 0;
}

int cache_list(Arena *arena, char **words) { return list(read_request(arena, words, false)); }

int cache_why(Arena *arena, char **words) {
    const CacheRequest *request = read_request(arena, words, true);
    CacheFiles files = folder_list(&request->folder, request->arena);
    for (uint32_t i = 0; i < files.count; i++) {
        if (!has_suffix(&files.items[i], REPORT_SUFFIX) || !is_wanted(request, &files.items[i])) continue;
        FILE *report = fdopen(open_for_reading(request, files.items[i].name, &(struct stat){0}), "r");
        if (!report) continue;
        for (int letter; (letter = getc(report)) != EOF;) putchar(letter);
        return fclose(report) != 0;
    }
    return find_nothing(request);
}

// False if its builder has ended without a store.
static bool await_builder(const CacheRequest *request, const CacheFile *draft) {
    struct stat status;
    int file = open_for_reading(request, draft->name, &status);
    if (file < 0) return true;
    char shown[PROGRESS_LINE_SIZE] = "";
    while (flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        char line[PROGRESS_LINE_SIZE] = "";
        uint32_t done, total;
        if (pread(file, line, sizeof line - 1, 0) > 0 && strcmp(line, shown) != 0 &&
            sscanf(line, PROGRESS_FORMAT, &done, &total) == 2) { // NOLINT(cert-err34-c): it is only shown
            printf("%u of %u methods%c", done, total, isatty(STDOUT_FILENO) ? '\r' : '\n');
            fflush(stdout);
            memcpy(shown, line, sizeof line);
        }
        usleep(PROGRESS_MICROSECONDS);
    }
    close(file);
    struct stat store;
    return fstatat(request->folder.descriptor, file_name(draft->program, STORE_SUFFIX).text, &store, 0) ==
               0 &&
           store.st_ino == status.st_ino;
}

// Returns the drafts that have not become stores.
static CacheFiles await_builders(const CacheRequest *request) {
    CacheFiles files = folder_list(&request->folder, request->arena), abandoned = {0};
    for (uint32_t i = 0; i < files.count; i++)
        if (has_suffix(&files.items[i], DRAFT_SUFFIX) && !await_builder(request, &files.items[i]))
            VECTOR_PUSH(request->arena, &abandoned, files.items[i]);
    return abandoned;
}

int cache_build(Arena *arena, char **words) {
    const CacheRequest *request = read_request(arena, words, false);
    folder_announce_waiter(&request->folder, WAITING_COMMAND);
    // A builder that waits for its turn has no draft yet, and takes over the one that another leaves.
    for (; folder_has_waiter(&request->folder, WAITING_BUILDER); usleep(PROGRESS_MICROSECONDS))
        await_builders(request);
    CacheFiles abandoned = await_builders(request);
    for (uint32_t i = 0; i < abandoned.count; i++) {
        fputs("carafe: a builder was stopped or ran out of room; run its program again\n", stderr);
        unlinkat(request->folder.descriptor, abandoned.items[i].name.text, 0);
    }
    list(request);
    return abandoned.count > 0;
}

int cache_clear(Arena *arena, char **words) {
    const CacheRequest *request = read_request(arena, words, true);
    CacheFiles files = folder_list(&request->folder, request->arena), wanted = {0};
    for (uint32_t i = 0; i < files.count; i++)
        if (is_wanted(request, &files.items[i])) VECTOR_PUSH(request->arena, &wanted, files.items[i]);
    if (request->program && wanted.count == 0) return find_nothing(request);
    size_t size = 0;
    for (uint32_t i = 0; i < wanted.count; i++) {
        const CacheFile *file = &wanted.items[i];
        if (unlinkat(request->folder.descriptor, file->name.text, 0) != 0 && errno != ENOENT) {
            fprintf(stderr, "carafe: cannot remove %s/%s: %s\n", request->folder.path, file->name.text,
                    strerror(errno));
            return 1;
        }
        size += file->size;
    }
    printf("Removed %.1f MiB from %s\n", (double)size / MIB, request->folder.path);
    return 0;
}
