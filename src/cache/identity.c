#include "cache/identity.h"

#include "base/checksum.h"
#include "base/options.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

// The linker's name for the start of this library. It is an array, since the segments follow the header.
extern const Elf64_Ehdr library_header[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

// One of the library's notes is the build id, which the linker derives from all the rest.
static uint64_t vm_identity(void) {
    const char *start = (const char *)library_header;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(start + library_header->e_phoff);
    uint64_t identity = 0;
    for (int number = 0; number < library_header->e_phnum; number++)
        if (segments[number].p_type == PT_NOTE)
            identity = checksum(start + segments[number].p_vaddr, segments[number].p_filesz, identity);
    return identity;
}

static uint64_t add_size_and_head(uint64_t identity, const char *name) {
    SCOPED_ARENA(arena);
    int file = open(arena_format(&arena, "%s/%s", options.java_home, name), O_RDONLY | O_CLOEXEC);
    if (file < 0) return identity;
    char head[4 * KIB];
    struct stat status;
    ssize_t count = read(file, head, sizeof head);
    if (count > 0 && fstat(file, &status) == 0)
        identity = checksum(head, (size_t)count, identity + (uint64_t)status.st_size);
    close(file);
    return identity;
}

// `release` names the JDK's version, vendor and sources; lib/modules starts with a hash table of its
// contents.
uint64_t build_identity(void) {
    static _Atomic uint64_t identity;
    if (!identity)
        identity = add_size_and_head(add_size_and_head(vm_identity(), "release"), "lib/modules") | 1;
    return identity;
}
