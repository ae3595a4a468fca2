#include "model/code.h"

#include "base/events.h"
#include "base/options.h"
#include "base/range.h"

#include <sys/mman.h>

#define GRANULE CODE_GRANULE
static_assert(GRANULE == RANGE_GRANULE);
// Kept back from compiled methods, for stubs.
#define PERMANENT_RESERVE (4 * MIB)
// Pages that were written count as resident once in each mapping, so the writable one lets go of them.
#define WRITE_WINDOW (64 * KIB)

Code *leased_code;
uint32_t code_invalidations;
_Atomic uint32_t *code_owners;
_Atomic uint16_t code_site_guesses[SITE_GUESS_COUNT];

static Mutex lock;
static uint8_t *writable;
static Range space = {.size = CODE_SPACE_SIZE};
static size_t compiled_bytes, recently_written;
static _Atomic size_t optional_bytes;
static MetaArena permanent_headers;
static RootSet keepers = {.is_weak = true};

bool code_space_initialize(void) {
    int flags = MAP_ANONYMOUS | MAP_NORESERVE;
    code_owners = mmap(NULL, CODE_SPACE_SIZE / GRANULE * sizeof *code_owners, PROT_READ | PROT_WRITE,
                       flags | MAP_PRIVATE, -1, 0);
    writable = mmap(NULL, CODE_SPACE_SIZE, PROT_READ | PROT_WRITE, flags | MAP_SHARED, -1, 0);
    if (code_owners == MAP_FAILED || writable == MAP_FAILED) return false;
    // Remapping no bytes of a shared mapping makes a second view of it.
    void *executable = mremap(writable, 0, CODE_SPACE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, CODE_SPACE_START);
    return executable != MAP_FAILED && mprotect(executable, CODE_SPACE_SIZE, PROT_READ | PROT_EXEC) == 0;
}

void code_space_detach(void) { munmap(writable, CODE_SPACE_SIZE); }

// A call may be the last instruction, and its return address must still lie in this code.
static size_t room_for(uint32_t size) { return align_up(size + 1, GRANULE); }

static void set_owner(size_t offset, size_t room, const Code *code) {
    for (size_t granule = offset / GRANULE; granule < (offset + room) / GRANULE; granule++)
        atomic_store_explicit(&code_owners[granule], narrow_pointer(code), memory_order_release);
}

static void write_code(Code *code, size_t offset, const uint8_t *instructions, uint32_t size) {
    code->start = CODE_SPACE_START + offset;
    code->size = size;
    memcpy(writable + offset, instructions, size);
    set_owner(offset, room_for(size), code);
    if ((recently_written += size) < WRITE_WINDOW) return;
    madvise(writable, space.top & ~(4 * KIB - 1), MADV_DONTNEED);
    recently_written = 0;
}

static void begin_lease(Code *code) {
    code->lease.next = leased_code;
    if (leased_code) leased_code->lease.previous = code;
    leased_code = code;
}

static void end_lease(const Lease *lease) {
    *(lease->previous ? &lease->previous->lease.next : &leased_code) = lease->next;
    if (lease->next) lease->next->lease.previous = lease->previous;
}

bool code_install(Code *code, const uint8_t *instructions, uint32_t size) {
    size_t counted = code->kind == CODE_COMPILED ? room_for(size) : 0;
    mutex_lock(&lock);
    bool is_allowed = !counted || compiled_bytes + counted <=
                                      MINIMUM(options.code_space_size, space.size - PERMANENT_RESERVE);
    size_t offset = is_allowed ? range_take(&space, room_for(size)) : RANGE_FULL;
    if (offset != RANGE_FULL) {
        compiled_bytes += counted;
        write_code(code, offset, instructions, size);
        if (code->lease.realm_count) begin_lease(code);
    }
    mutex_unlock(&lock);
    return offset != RANGE_FULL;
}

void code_change_bytes(const Code *code, const uint8_t *instructions, uint32_t size) {
    if (size != code->size) fatal("%s would change its size", code->name);
    volatile uint8_t *bytes = writable + (code->start - CODE_SPACE_START);
    for (uint32_t i = 0; i < size; i++)
        if (bytes[i] != instructions[i]) bytes[i] = instructions[i];
}

// They may take as much again as compiled methods may.
bool code_install_optional(Code *code, const uint8_t *instructions, uint32_t size) {
    if (optional_bytes + size > options.code_space_size ||
        space.used + size > space.size - PERMANENT_RESERVE || !code_install(code, instructions, size))
        return false;
    optional_bytes += room_for(size);
    return true;
}

void code_offer_keeper(Code *code, Object *keeper) {
    mutex_lock(&lock);
    if (!code->keeper)
        code->keeper = roots_add(&keepers, keeper);
    else if (!code->keeper->bits)
        __atomic_store_n(&code->keeper->bits, ref_encode(keeper).bits, __ATOMIC_RELEASE);
    mutex_unlock(&lock);
}

// Realms are unloaded before weak roots are cleared, and a keeper that lives keeps its realms.
bool code_may_be_frozen(const Code *code) {
    if (!code->keeper || !code->keeper->bits) return false;
    for (uint32_t i = 0; i < code->lease.realm_count; i++)
        if (code->lease.realms[i]->is_dead) return false;
    return true;
}

void code_free(Code *code) {
    if (code->keeper) roots_remove(&keepers, code->keeper);
    size_t offset = code->start - CODE_SPACE_START, room = room_for(code->size);
    mutex_lock(&lock);
    if (code->lease.realm_count) end_lease(&code->lease);
    set_owner(offset, room, NULL);
    range_give_back(&space, offset, room);
    if (code->kind == CODE_COMPILED)
        compiled_bytes -= room;
    else
        optional_bytes -= room;
    mutex_unlock(&lock);
}

CodeAddress code_install_permanent(CodeKind kind, const char *name, const uint8_t *instructions,
                                   uint32_t size) {
    Code *code = metaspace_allocate(&permanent_headers, sizeof *code);
    *code = (Code){.kind = kind, .name = name};
    if (!code_install(code, instructions, size)) fatal("no room in the code space for %s", name);
    EVENT(CodeGenerated, .name = name, .start = code->start, .size = size);
    return code->start;
}

const CodeSite *code_search_site(const Code *code, CodeAddress pc) {
    uint32_t offset = (uint32_t)(pc - code->start);
    const CodeSite *site = code->sites;
    if (code->site_count == 0) return NULL;
    for (uint32_t count = code->site_count; count > 1; count -= count / 2)
        if (site[count / 2].offset <= offset) site += count / 2;
    atomic_store_explicit(&code_site_guesses[pc % SITE_GUESS_COUNT], (uint16_t)(site - code->sites),
                          memory_order_relaxed);
    return site->offset == offset ? site : NULL;
}

const Code *code_after(const Code *code) {
    size_t offset = code ? code->start - CODE_SPACE_START + room_for(code->size) : 0;
    while (offset < space.top && !code_owners[offset / GRANULE]) offset += GRANULE;
    return code_find(CODE_SPACE_START + offset);
}

size_t code_space_used(void) { return space.used; }
size_t code_space_extent(void) { return space.top; }
size_t code_compiled_bytes(void) { return compiled_bytes; }
