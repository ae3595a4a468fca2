// The folder of the warm cache. The VM and the carafe command share this.
//
// Each program has up to three files, named by 16 hexadecimal digits and a suffix. Nothing else in the folder
// is ever touched. A file holds machine code that will be run, so neither it nor the folder is used if
// somebody could have written it who cannot change the VM itself.
#pragma once

#include "base/arena.h"

#include <sys/stat.h>

#define STORE_SUFFIX ".cache" // see cache/store.h
#define DRAFT_SUFFIX ".new"   // the next store, which its builder keeps locked; until then a line of progress
#define REPORT_SUFFIX ".why"  // text: what stayed cold in the last run

#define PROGRESS_FORMAT "%6u of %6u\n" // methods
#define PROGRESS_LINE_SIZE 32

typedef struct {
    const char *path; // NULL if there is no home folder
    bool is_chosen;   // by the user, who may want to share it; otherwise only its owner may read it
    uid_t vm_owner;
    int descriptor;      // -1 unless it is open
    const char *trouble; // why not
    bool is_missing;     // which may be the reason
} Folder;

// `chosen` may be NULL. `vm_file` is any file that is part of the VM.
Folder folder_open(Arena *arena, const char *chosen, const char *vm_file);
// Makes the folder if it is missing.
bool folder_create(Folder *folder);

typedef struct {
    char text[32];
} FileName;

FileName file_name(uint64_t program, const char *suffix);

// Returns -1 where the file cannot be opened or trusted.
int folder_open_file(const Folder *folder, FileName name, int flags, struct stat *status);
// The draft, made if need be, and locked until it is closed. -1 if another builder has it.
int folder_claim_draft(const Folder *folder, uint64_t program);

typedef struct {
    FileName name;
    uint64_t program;
    const char *suffix; // one of the three
    size_t size;
    struct timespec used;
} CacheFile;

typedef VECTOR(CacheFile) CacheFiles;

// The most recently used first.
CacheFiles folder_list(const Folder *folder, Arena *arena);
// Removes the least recently used files until the rest fit.
void folder_trim(const Folder *folder, size_t size_limit);

typedef enum {
    WAITING_COMMAND, // `carafe cache build`, for which builders keep no limit
    WAITING_BUILDER, // for a draft that another has
} Waiter;

// It holds until the last copy of the folder's descriptor is closed.
void folder_announce_waiter(const Folder *folder, Waiter waiter);
bool folder_has_waiter(const Folder *folder, Waiter waiter);
