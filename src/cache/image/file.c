// The image as a file: putting it together in memory, writing it, and telling whether one can be trusted.
#include "cache/image/format.h"

#include "base/checksum.h"
#include "base/options.h"
#include "cache/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SIZE_LIMIT (JDK_MODULES_START - BOOT_IMAGE_START)
// The system caches a file in pieces as large as the writes, and maps a whole piece when one byte is touched.
#define WRITE_SIZE (64 * KIB)

const char *image_path(Arena *arena) {
    return options.boot_image ? options.boot_image
                              : arena_format(arena, "%s/lib/server/boot.image", options.java_home);
}

static uint64_t checksum_of(const ImageHeader *header) {
    return checksum(&header->file_size, header->checked_size - offsetof(ImageHeader, file_size), 0);
}

// ---- The stamp
//
// Checking the image would take a fifth of a start and touch all its pages. So whoever has checked it leaves
// a stamp beside it, which holds until the file is changed, replaced or copied: none of that can keep its
// inode and its change time. Where no stamp can be left, as in a container, the image is trusted like
// libjvm.so.

typedef struct {
    uint64_t checksum, inode;
    struct timespec changed;
} Stamp;

static Stamp stamp_for(const struct stat *status) {
    return (Stamp){IMAGE_HEADER->checksum, status->st_ino, status->st_ctim};
}

static int open_stamp(const char *path, int flags) {
    SCOPED_ARENA(arena);
    return open(arena_format(&arena, "%s.checked", path), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
}

static bool is_stamped(const char *path, const struct stat *status) {
    int file = open_stamp(path, O_RDONLY);
    if (file < 0) return false;
    Stamp found, wanted = stamp_for(status);
    bool matches =
        read(file, &found, sizeof found) == sizeof found && memcmp(&found, &wanted, sizeof found) == 0;
    close(file);
    return matches;
}

static bool can_leave_stamp(const char *path) {
    int file = open_stamp(path, O_WRONLY | O_CREAT);
    return file >= 0 && close(file) == 0;
}

static void leave_stamp(const char *path, const struct stat *status) {
    int file = open_stamp(path, O_WRONLY | O_CREAT);
    if (file < 0) return;
    Stamp stamp = stamp_for(status);
    UNUSED ssize_t written = write(file, &stamp, sizeof stamp);
    close(file);
}

// ---- Reading

static const char *find_fault(const char *path, const struct stat *status) {
    const ImageHeader *header = IMAGE_HEADER;
    if (memcmp(header->magic, IMAGE_MAGIC, sizeof header->magic) != 0) return "it is not a boot image";
    if (header->identity != build_identity()) return "it was made by another build of the VM or the JDK";
    if (header->file_size != (size_t)status->st_size) return "it has the wrong size";
    if (is_stamped(path, status) || !can_leave_stamp(path)) return NULL;
    bool is_whole = header->checked_size >= sizeof *header && header->checked_size <= header->file_size &&
                    header->checksum == checksum_of(header);
    if (!is_whole) return "it is damaged";
    leave_stamp(path, status);
    return NULL;
}

static const char *map_and_check(const char *path, int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return strerror(errno);
    size_t size = (size_t)status.st_size;
    if (!S_ISREG(status.st_mode) || size < sizeof(ImageHeader) || size > SIZE_LIMIT)
        return "it is not a boot image";
    if (mmap(IMAGE_HEADER, size, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, file, 0) != IMAGE_HEADER)
        return "it cannot be mapped at its address";
    const char *fault = find_fault(path, &status);
    if (fault) munmap(IMAGE_HEADER, size);
    return fault;
}

static int descriptor;

size_t image_file_read(void *bytes, size_t size, size_t offset) {
    ssize_t length = pread(descriptor, bytes, size, (off_t)offset);
    return length > 0 ? (size_t)length : 0;
}

int image_file_open(const char *path, const char **fault) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *fault = file < 0 ? strerror(errno) : map_and_check(path, file);
    if (!*fault) return descriptor = file;
    if (file >= 0) close(file);
    return -1;
}

// ---- Writing

static size_t size_so_far;

void image_fail(const char *format, ...) {
    SCOPED_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "Cannot make the boot image: %s\n", arena_format_list(&arena, format, arguments));
    va_end(arguments);
    _exit(1);
}

void image_file_begin(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (mmap(IMAGE_HEADER, SIZE_LIMIT, PROT_READ | PROT_WRITE, flags, -1, 0) != IMAGE_HEADER)
        image_fail("its addresses are not free");
    madvise(IMAGE_HEADER, SIZE_LIMIT, MADV_HUGEPAGE);
    image_allocate(sizeof(ImageHeader));
}

size_t image_size(void) { return size_so_far; }

void *image_allocate(size_t size) {
    void *memory = (char *)IMAGE_HEADER + size_so_far;
    size_so_far += align_up(size, 8);
    if (size_so_far > SIZE_LIMIT) image_fail("it is too large");
    return memory;
}

void *image_append(const void *bytes, size_t size) {
    return size ? memcpy(image_allocate(size), bytes, size) : NULL;
}

Text image_append_text(Text text) {
    if (text.bytes) text.bytes = memcpy(image_allocate(text.length + 1), text.bytes, text.length);
    return text;
}

Extent image_append_pages(const void *bytes, size_t size) {
    size_so_far = align_up(size_so_far, IMAGE_PAGE_SIZE);
    return (Extent){memcpy(image_allocate(align_up(size, IMAGE_PAGE_SIZE)), bytes, size), size};
}

static bool write_all(int file) {
    for (size_t done = 0; done < size_so_far; done += WRITE_SIZE)
        if (!os_write_all(file, (char *)IMAGE_HEADER + done, MINIMUM(size_so_far - done, WRITE_SIZE)))
            return false;
    return true;
}

// The file is renamed into place, so running programs keep the old one and no start sees half of the new.
void image_file_write(const char *path) {
    ImageHeader *header = IMAGE_HEADER;
    memcpy(header->magic, IMAGE_MAGIC, sizeof header->magic);
    header->identity = build_identity();
    header->file_size = size_so_far;
    header->checksum = checksum_of(header);

    SCOPED_ARENA(arena);
    char *draft = arena_format(&arena, "%s.XXXXXX", path);
    int file = mkstemp(draft);
    struct stat status;
    if (file < 0 || !write_all(file) || fchmod(file, 0644) != 0 || rename(draft, path) != 0 ||
        fstat(file, &status) != 0) {
        const char *reason = strerror(errno);
        if (file >= 0) unlink(draft);
        image_fail("%s: %s", path, reason);
    }
    close(file);
    leave_stamp(path, &status);
}
