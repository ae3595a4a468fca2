#include "model/code.h"

#include "base/events.h"

#include <sys/mman.h>

#define CODE_SPACE_SIZE (METASPACE_START - CODE_SPACE_START)
#define GRANULE 64
// Kept back from compiled methods, for stubs.
#define PERMANENT_RESERVE (4 * MIB)
// Pages that were written count as resident once in each mapping, so the writable one lets go of them.
#define WRITE_WINDOW (64 * KIB)

static Mutex lock;
static uint8_t *writable;
static _Atomic uint32_t *owners; // a narrow Code pointer for each granule
static size_t used, released;
static MetaArena permanent_headers;

bool code_space_initialize(void) {
    int flags = MAP_ANONYMOUS | MAP_NORESERVE;
    owners = mmap(NULL, CODE_SPACE_SIZE / GRANULE * sizeof *owners, PROT_READ | PROT_WRITE,
                  flags | MAP_PRIVATE, -1, 0);
    writable = mmap(NULL, CODE_SPACE_SIZE, PROT_READ | PROT_WRITE, flags | MAP_SHARED, -1, 0);
    if (owners == MAP_FAILED || writable == MAP_FAILED) return false;
    // Remapping no bytes of a shared mapping makes a second view of it.
    void *executable = mremap(writable, 0, CODE_SPACE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, CODE_SPACE_START);
    return executable != MAP_FAILED && mprotect(executable, CODE_SPACE_SIZE, PROT_READ | PROT_EXEC) == 0;
}

static bool install_below(size_t limit, Code *code, const uint8_t *instructions, uint32_t size) {
    // A call may be the last instruction, and its return address must still lie in this code.
    size_t room = align_up(size + 1, GRANULE);
    mutex_lock(&lock);
    bool fits = used + room <= limit;
    if (fits) {
        code->start = CODE_SPACE_START + used;
        code->size = size;
        memcpy(writable + used, instructions, size);
        for (size_t granule = used / GRANULE; granule < (used + room) / GRANULE; granule++)
            atomic_store_explicit(&owners[granule], narrow_pointer(code), memory_order_release);
        used += room;
        size_t finished = used & ~(WRITE_WINDOW - 1);
        if (finished > released) madvise(writable + released, finished - released, MADV_DONTNEED);
        released = finished;
    }
    mutex_unlock(&lock);
    return fits;
}

bool code_install(Code *code, const uint8_t *instructions, uint32_t size) {
    return install_below(CODE_SPACE_SIZE - PERMANENT_RESERVE, code, instructions, size);
}

CodeAddress code_install_permanent(CodeKind kind, const char *name, const uint8_t *instructions,
                                   uint32_t size) {
    Code *code = metaspace_allocate(&permanent_headers, sizeof *code);
    *code = (Code){.kind = kind, .name = name};
    if (!install_below(CODE_SPACE_SIZE, code, instructions, size))
        fatal("no room in the code space for %s", name);
    EVENT(CodeGenerated, .name = name, .start = code->start, .size = size);
    return code->start;
}

const Code *code_find(CodeAddress pc) {
    size_t offset = pc - CODE_SPACE_START;
    if (offset >= CODE_SPACE_SIZE || !owners) return NULL;
    return widen_pointer(atomic_load_explicit(&owners[offset / GRANULE], memory_order_acquire));
}

const CodeSite *code_site_at(const Code *code, CodeAddress pc) {
    uint32_t offset = (uint32_t)(pc - code->start);
    const CodeSite *site = code->sites;
    if (code->site_count == 0) return NULL;
    for (uint32_t count = code->site_count; count > 1; count -= count / 2)
        if (site[count / 2].offset <= offset) site += count / 2;
    return site->offset == offset ? site : NULL;
}

size_t code_space_used(void) { return used; }

void code_visit_references(const Code *code, const CodeSite *site, char *sp, RefVisitor *visit,
                           void *context) {
    const uint8_t *cursor = code->details + site->details;
    for (uint32_t word; (word = details_read(&cursor)) != 0;)
        visit((Ref *)details_location(sp, word), context);
}
