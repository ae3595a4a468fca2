#include "cache/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *default_path(Arena *arena) {
    const char *base = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (base && *base == '/') return arena_format(arena, "%s/carafe", base);
    return home && *home == '/' && access(home, F_OK) == 0 ? arena_format(arena, "%s/.cache/carafe", home)
                                                           : NULL;
}

static bool is_trusted(const Folder *folder, int descriptor, const struct stat *status) {
    if (status->st_mode & (S_IWGRP | S_IWOTH)) return false;
    if (status->st_uid == geteuid() || status->st_uid == 0 || status->st_uid == folder->vm_owner) return true;
    // As in a container whose image another user has built.
    struct statvfs volume;
    return folder->is_chosen && fstatvfs(descriptor, &volume) == 0 && volume.f_flag & ST_RDONLY;
}

static bool reopen(Folder *folder) {
    struct stat status;
    int descriptor = folder->path ? open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        folder->is_missing = folder->path && errno == ENOENT;
        folder->trouble = folder->path ? strerrordesc_np(errno) : "There is no home folder";
    } else if (fstat(descriptor, &status) != 0 || !is_trusted(folder, descriptor, &status)) {
        folder->trouble = "Another user can write to it";
        close(descriptor);
        descriptor = -1;
    }
    return (folder->descriptor = descriptor) >= 0;
}

Folder folder_open(Arena *arena, const char *chosen, const char *vm_file) {
    struct stat vm;
    Folder folder = {.path = chosen ? chosen : default_path(arena),
                     .is_chosen = chosen != NULL,
                     .vm_owner = stat(vm_file, &vm) == 0 ? vm.st_uid : 0};
    reopen(&folder);
    return folder;
}

// Under sudo the home folder may be another user's, who could not remove what root makes there.
static bool make_folders(Arena *arena, const Folder *folder, const char *path) {
    const char *parent = dirname(arena_copy_text(arena, text_of(path)));
    struct stat status;
    if (stat(parent, &status) == 0
            ? !folder->is_chosen && status.st_uid != geteuid() && !(status.st_mode & S_ISVTX)
            : errno != ENOENT || strcmp(parent, path) == 0 || !make_folders(arena, folder, parent))
        return false;
    return mkdir(path, folder->is_chosen ? 0755 : 0700) == 0 || errno == EEXIST;
}

bool folder_create(Folder *folder) {
    SCOPED_ARENA(arena);
    return folder->descriptor >= 0 ||
           (folder->path && make_folders(&arena, folder, folder->path) && reopen(folder));
}

FileName file_name(uint64_t program, const char *suffix) {
    FileName name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%s", program, suffix);
    return name;
}

int folder_open_file(const Folder *folder, FileName name, int flags, struct stat *status) {
    int file = openat(folder->descriptor, name.text, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
    if (file < 0 ||
        (fstat(file, status) == 0 && S_ISREG(status->st_mode) && is_trusted(folder, file, status)))
        return file;
    close(file);
    return -1;
}

int folder_claim_draft(const Folder *folder, uint64_t program) {
    FileName name = file_name(program, DRAFT_SUFFIX);
    struct stat opened, named;
    int draft = folder_open_file(folder, name, O_WRONLY | O_CREAT, &opened);
    // Between opening and locking, its builder may have made it the store.
    if (draft < 0 ||
        (flock(draft, LOCK_EX | LOCK_NB) == 0 && fstatat(folder->descriptor, name.text, &named, 0) == 0 &&
         named.st_ino == opened.st_ino))
        return draft;
    close(draft);
    return -1;
}

static int compare_use(const void *one, const void *other) {
    struct timespec a = ((const CacheFile *)one)->used, b = ((const CacheFile *)other)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (int)(b.tv_nsec - a.tv_nsec);
}

CacheFiles folder_list(const Folder *folder, Arena *arena) {
    static const char *const suffixes[] = {STORE_SUFFIX, DRAFT_SUFFIX, REPORT_SUFFIX};
    CacheFiles files = {0};
    DIR *listing = fdopendir(openat(folder->descriptor, ".", O_RDONLY | O_CLOEXEC));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        uint64_t program = strtoull(entry->d_name, NULL, 16);
        for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
            FileName name = file_name(program, suffixes[i]);
            struct stat status;
            if (strcmp(name.text, entry->d_name) == 0 &&
                fstatat(folder->descriptor, name.text, &status, AT_SYMLINK_NOFOLLOW) == 0)
                VECTOR_PUSH(arena, &files,
                            (CacheFile){name, program, suffixes[i], (size_t)status.st_size, status.st_mtim});
        }
    }
    if (listing) closedir(listing);
    if (files.count) qsort(files.items, files.count, sizeof(CacheFile), compare_use);
    return files;
}

void folder_trim(const Folder *folder, size_t size_limit) {
    SCOPED_ARENA(arena);
    CacheFiles files = folder_list(folder, &arena);
    size_t size = 0;
    for (uint32_t i = 0; i < files.count; i++)
        if ((size += files.items[i].size) > size_limit)
            unlinkat(folder->descriptor, files.items[i].name.text, 0);
}

// Each kind of waiter locks a byte of the folder.
void folder_announce_waiter(const Folder *folder, Waiter waiter) {
    fcntl(folder->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = waiter, .l_len = 1});
}

bool folder_has_waiter(const Folder *folder, Waiter waiter) {
    struct flock obstacle = {.l_type = F_WRLCK, .l_start = waiter, .l_len = 1};
    return fcntl(folder->descriptor, F_OFD_GETLK, &obstacle) == 0 && obstacle.l_type != F_UNLCK;
}
