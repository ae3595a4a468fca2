// Allocation outside generated code: thread-local buffers, large objects, and what happens when memory is
// short. A buffer is small enough to stay in the cache between being zeroed and being used.
#include "gc/allocation.h"

#include "base/events.h"
#include "base/options.h"
#include "base/stress.h"
#include "base/table.h"
#include "gc/cards.h"
#include "gc/collector.h"
#include "gc/heap.h"
#include "gc/marks.h"
#include "gc/residency.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "thread/safepoint.h"

#define SMALLEST_BUFFER (2 * KIB)

// A buffer with more left than this is kept, and the object that does not fit gets memory of its own.
#define BUFFER_WASTE_LIMIT KIB
// When so many full collections in a row leave less than a fiftieth of the heap, the program is told that
// memory has run out, rather than left to crawl.
#define STARVED_SHARE 50
#define STARVED_LIMIT 5
// When no region is free, this part of the last one is kept for deoptimization, which has no good way to
// fail.
#define RESERVE_SHARE 16
// -XX:Stress=gc: one in so many allocations that come here collects; one in so many of those compacts.
#define STRESS_PERIOD 512
#define STRESS_FULL_PERIOD 16

static Region *eden; // that buffers come from
bool allocation_has_reopened_region;

static void retire_buffer(Thread *thread) {
    thread->allocated_bytes += (uint64_t)(thread->allocation_top - thread->allocation_start);
    thread->allocation_start = thread->allocation_top = thread->allocation_end = NULL;
}

void allocation_retire_buffers(void) {
    for (Thread *thread = threads_first(); thread; thread = thread->next) retire_buffer(thread);
    eden = NULL;
}

void heap_attach_thread(Thread *thread) { thread->is_marking = marks.phase == MARKS_SNAPSHOT; }
void heap_detach_thread(Thread *thread) { retire_buffer(thread); }

uint64_t heap_allocated_by(const Thread *thread) {
    size_t in_buffer = (size_t)(thread->allocation_top - thread->allocation_start);
    return thread->allocated_bytes + (in_buffer <= heap.region_size ? in_buffer : 0);
}

// New regions count against Eden's budget whatever their kind; right after a collection any is allowed.
static bool is_within_budget(size_t regions, bool has_collected) {
    size_t counted = MINIMUM(regions, (sizing.eden_regions + 1) / 2);
    return has_collected ||
           heap.counts[REGION_EDEN] + sizing.pretenured_regions + counted <= sizing.eden_regions;
}

static char *usable_end(const Thread *thread, const Region *region) {
    bool keeps_reserve = heap.counts[REGION_FREE] == 0 && !thread->may_use_heap_reserve;
    return region_end(region) - (keeps_reserve ? heap.region_size / RESERVE_SHARE : 0);
}

static Span claim_from_eden(const Thread *thread, size_t needed, size_t wanted, bool has_collected) {
    mutex_lock(&heap.lock);
    Region *region = eden;
    if (!region || usable_end(thread, region) - region->top < (ptrdiff_t)needed)
        region = is_within_budget(1, has_collected) ? region_claim(REGION_EDEN) : NULL;
    Span buffer = {0};
    if (region) {
        eden = region;
        buffer = (Span){region->top, MINIMUM(region->top + wanted, usable_end(thread, region))};
        region->top = buffer.end;
    }
    mutex_unlock(&heap.lock);
    regions_note_use(buffer.end);
    if (region && region->is_dirty) memset(buffer.top, 0, (size_t)(buffer.end - buffer.top));
    return buffer;
}

// Threads that allocate little get little. Generated code allocates whatever fits, so a buffer is smaller
// than any object that is to be pretenured.
static size_t next_buffer_size(const Thread *thread) {
    if (!options.use_tlab || thread->may_use_heap_reserve) return 0;
    size_t size =
        stress_enabled[STRESS_GC] ? 0 : MINIMUM(thread->allocated_bytes / 4, ALLOCATION_BUFFER_SIZE);
    size = MAXIMUM(size, SMALLEST_BUFFER);
    // With buffers of one size, a loop would always miss at the same one of its objects.
    if (UNLIKELY(event_has_listener[EVENT_AllocatedSlowly]))
        size -= hash_word(thread->allocated_bytes) % (size / 2);
    if (options.pretenure_size_threshold) size = MINIMUM(size, options.pretenure_size_threshold);
    return size & ~(size_t)(OBJECT_ALIGNMENT - 1);
}

static char *allocate_young(Thread *thread, size_t size, bool has_collected) {
    size_t wanted = next_buffer_size(thread);
    bool is_apart =
        size >= wanted || (size_t)(thread->allocation_end - thread->allocation_top) > BUFFER_WASTE_LIMIT;
    Span buffer = claim_from_eden(thread, size, is_apart ? size : wanted, has_collected);
    if (!buffer.top) return NULL;
    if (is_apart) {
        thread->allocated_bytes += size;
    } else {
        retire_buffer(thread);
        thread->allocation_start = buffer.top;
        thread->allocation_top = buffer.top + size;
        thread->allocation_end = buffer.end;
    }
    return buffer.top;
}

static char *allocate_pretenured(size_t size, bool has_collected) {
    static size_t uncounted_bytes;
    mutex_lock(&heap.lock);
    object_starts_initialize();
    bool is_allowed = is_within_budget(1, has_collected);
    if (is_allowed && (uncounted_bytes += size) >= heap.region_size) {
        uncounted_bytes -= heap.region_size;
        sizing.pretenured_regions++;
    }
    mutex_unlock(&heap.lock);
    char *memory = is_allowed ? space_claim(REGION_OLD, size, size, false).top : NULL;
    if (!memory) return NULL;
    object_starts_record(memory, size);
    return memset(memory, 0, size);
}

static char *allocate_humongous(size_t size, bool has_collected) {
    mutex_lock(&heap.lock);
    Region *first = is_within_budget(regions_for(size), has_collected) ? region_claim_humongous(size) : NULL;
    if (first) {
        *region_role(first) = ROLE_YOUNG | ROLE_FLEETING;
        sizing.pretenured_regions += regions_for(size);
    }
    mutex_unlock(&heap.lock);
    if (!first) return NULL;
    for (Region *region = first; region < first + regions_for(size); region++)
        if (region->is_dirty) memset(region->start, 0, region_used(region));
    return first->start;
}

bool heap_allocates_in_eden(size_t size) {
    return !size_is_humongous(size) &&
           (!options.pretenure_size_threshold || size <= options.pretenure_size_threshold);
}

static char *try_allocate(Thread *thread, size_t size, bool has_collected) {
    if (heap_allocates_in_eden(size)) return allocate_young(thread, size, has_collected);
    char *memory = (size_is_humongous(size) ? allocate_humongous : allocate_pretenured)(size, has_collected);
    if (memory) thread->allocated_bytes += size;
    return memory;
}

// With no region free, the old one with most room becomes Eden, so that a program can at least handle its
// OutOfMemoryError. No card tells what points into it: only a full collection can follow.
static void reopen_region(void) {
    Region *emptiest = NULL;
    FOR_EACH_REGION (region)
        if (region->kind == REGION_OLD && (!emptiest || region_used(region) < region_used(emptiest)))
            emptiest = region;
    if (!emptiest) return;
    region_change_kind(emptiest, REGION_EDEN);
    space_continue_in(REGION_OLD, NULL);
    emptiest->is_dirty = allocation_has_reopened_region = true;
    eden = emptiest;
}

static bool is_starved(void) { return (size_t)heap.counts[REGION_FREE] * STARVED_SHARE < region_count(); }

// The memory is taken before the world goes on, so that other threads cannot use up what was freed.
static char *collect_and_allocate(Thread *thread, size_t size) {
    static int starved_collections;
    const char *cause = collector->old_full_cause;
    uint32_t full_pauses = full_pause_count;
    collector->collect(collector->eden_full_cause);
    char *memory = NULL;
    if (full_pauses == full_pause_count && !(memory = try_allocate(thread, size, true)))
        collect_full(cause, false);
    if (!memory && !is_starved()) memory = try_allocate(thread, size, true);
    if (!memory) collect_full(cause, true);
    starved_collections = !memory && is_starved() ? (starved_collections + 1) % (STARVED_LIMIT + 1) : 0;
    if (memory) return memory;
    if (heap.counts[REGION_FREE] == 0) reopen_region();
    bool may_crawl = starved_collections < STARVED_LIMIT || thread->may_use_heap_reserve;
    return may_crawl ? try_allocate(thread, size, true) : NULL;
}

static void collect_for_stress(Thread *thread) {
    static uint32_t count;
    if (!known_classes[KNOWN_Thread]) return; // the first classes are not yet whole
    background_start(thread);
    safepoint_begin(thread);
    if (++count % STRESS_FULL_PERIOD == 0 && marks.phase == MARKS_UNUSED)
        collect_full("Stress", false);
    else
        collector->collect("Stress");
    safepoint_end(thread);
}

static __attribute__((noinline)) char *allocate_slowly(Thread *thread, size_t size) {
    // With a large Eden, the program may go idle before its first collection.
    if (heap_is_worth_shrinking(heap.fresh_claims * heap.region_size)) background_start(thread);
    for (;;) {
        uint32_t pauses = pause_count;
        char *memory = try_allocate(thread, size, false);
        if (memory) return memory;
        background_start(thread);
        safepoint_begin(thread);
        bool is_first = pauses == pause_count;
        if (is_first) memory = collect_and_allocate(thread, size);
        safepoint_end(thread);
        if (is_first) return memory;
    }
}

Object *heap_allocate(Thread *thread, Class *type, size_t size) {
    size = align_up(size, OBJECT_ALIGNMENT);
    if (stress_strikes(STRESS_GC, STRESS_PERIOD)) collect_for_stress(thread);
    char *memory = thread->allocation_top;
    if (LIKELY((size_t)(thread->allocation_end - memory) >= size)) {
        thread->allocation_top += size;
        ((Object *)memory)->type = narrow_pointer(type);
    } else if ((memory = allocate_slowly(thread, size))) {
        ((Object *)memory)->type = narrow_pointer(type);
        EVENT(AllocatedSlowly, (Object *)memory, size);
    } else {
        heap_throw_exhausted(thread, "Java heap space");
    }
    return (Object *)memory;
}
