// Where the program allocates, what becomes of those objects, and where it waits for locks.
//
// An object is sampled when it does not fit its thread's buffer, which happens to each in proportion to its
// size. It stands for all that the thread has allocated since its last sample.
#include "gc/heap.h"
#include "gc/regions.h"
#include "recorder/recording.h"

// Samples lie further apart as a thread goes on, up to this.
#define WIDEST_INTERVAL (512 * KIB)
#define INTERVAL_SHARE 64
#define SITE_LIMIT 20000
// Shorter waits end while the thread is still spinning.
#define SHORTEST_WAIT_NANOS 10000

typedef struct {
    int stack, type;
    int64_t count;
    int64_t bytes, promoted, died_old;     // of an allocation
    int64_t nanos, longest, longest_since; // of a lock
} Site;

typedef struct {
    Moment allocated;
    const Site *site;
    int64_t size, freed_at;
} Humongous;

typedef struct {
    Ref object; // weak
    bool is_old, was_promoted;
    int64_t bytes;
    Site *site;
    Humongous *humongous;
} Sample;

typedef struct {
    VECTOR(Site *) all;
    int64_t left_out;
} Sites;

static struct {
    Sites allocations, locks;
    VECTOR(Sample) samples; // whose objects were alive at the last pause
    VECTOR(Humongous *) humongous;
    int64_t humongous_left_out;
} sites;

// NULL past the limit.
static Site *site_at(Sites *list, EntryKind kind, StackWalk walk, const Class *class) {
    int stack = stack_id(walk), type = class_id(class);
    uint64_t key = (uint64_t)(stack + 1) << 32 | (uint32_t)type;
    if (list->all.count == SITE_LIMIT && !entry_find(kind, key)) return list->left_out++, NULL;
    Site *site = entry_of(kind, key, sizeof *site);
    if (site->count++ == 0) VECTOR_PUSH(&recording.arena, &list->all, site);
    site->stack = stack;
    site->type = type;
    return site;
}

static Json *open_site(List list, const Site *site) {
    Json *json = record_open(list);
    json_optional(json, "stack", site->stack);
    json_number(json, "class", site->type);
    return json;
}

// ---- Allocation

static Humongous *note_humongous(const Site *site, size_t size) {
    if (sites.humongous.count == SITE_LIMIT) return sites.humongous_left_out++, NULL;
    Humongous *humongous = ARENA_NEW(&recording.arena, Humongous, 1);
    *humongous = (Humongous){moment_now(), site, .size = (int64_t)size};
    VECTOR_PUSH(&recording.arena, &sites.humongous, humongous);
    return humongous;
}

void record_allocation(const AllocatedSlowlyEvent *event) {
    const Thread *thread = current_thread;
    uint64_t *sampled = entry_of(ENTRY_SAMPLED_THREAD, thread->id, sizeof *sampled),
             allocated = heap_allocated_by(thread);
    if (!*sampled) *sampled = allocated - event->size; // what came before may be older than the recording
    uint64_t bytes = allocated - *sampled;
    bool is_humongous = size_is_humongous(event->size);
    if (!is_humongous && bytes < MINIMUM(allocated / INTERVAL_SHARE, WIDEST_INTERVAL)) return;
    if (!class_mirror(object_class(event->object))) return; // the VM is still making its first classes
    // Every humongous object is seen, so it stands for itself alone.
    if (is_humongous) bytes = event->size;
    *sampled += bytes;
    Site *site =
        site_at(&sites.allocations, ENTRY_ALLOCATION_SITE, stack_walk(thread), object_class(event->object));
    if (!site) return;
    site->bytes += (int64_t)bytes;
    VECTOR_PUSH(&recording.arena, &sites.samples,
                (Sample){ref_encode(event->object), .is_old = region_is_old(region_of(event->object)),
                         .bytes = (int64_t)bytes, .site = site,
                         .humongous = is_humongous ? note_humongous(site, event->size) : NULL});
}

void sites_end_thread(uint64_t id) {
    uint64_t *sampled = entry_retire(ENTRY_SAMPLED_THREAD, id);
    if (sampled) *sampled = 0;
}

void sites_sweep(WeakUpdate *update) {
    for (Sample *sample = sites.samples.items; sample < sites.samples.items + sites.samples.count; sample++)
        if (sample->object.bits && !update(&sample->object)) sample->object = (Ref){0};
}

// A full collection makes all that lives old, which says nothing against it.
void sites_note_pause(bool has_evacuated) {
    uint32_t count = 0;
    for (Sample *sample = sites.samples.items; sample < sites.samples.items + sites.samples.count; sample++) {
        if (!sample->object.bits) {
            if (sample->was_promoted) sample->site->died_old += sample->bytes;
            if (sample->humongous) sample->humongous->freed_at = os_uptime_nanos();
            continue;
        }
        if (!sample->is_old && region_is_old(region_of(ref_decode(sample->object)))) {
            sample->is_old = true;
            sample->was_promoted = has_evacuated;
            if (has_evacuated) sample->site->promoted += sample->bytes;
        }
        sites.samples.items[count++] = *sample;
    }
    sites.samples.count = count;
}

static void write_allocations(void) {
    for (uint32_t i = 0; i < sites.allocations.all.count; i++) {
        const Site *site = sites.allocations.all.items[i];
        Json *json = open_site(LIST_ALLOCATIONS, site);
        json_number(json, "samples", site->count);
        json_number(json, "bytes", site->bytes);
        json_number(json, "promoted", site->promoted);
        json_number(json, "diedOld", site->died_old);
        record_close(json);
    }
    for (uint32_t i = 0; i < sites.humongous.count; i++) {
        const Humongous *humongous = sites.humongous.items[i];
        Json *json = open_site(LIST_HUMONGOUS, humongous->site);
        json_time(json, "t", humongous->allocated.nanos);
        json_number(json, "step", humongous->allocated.step);
        json_number(json, "size", humongous->size);
        if (humongous->freed_at) json_time(json, "freed", humongous->freed_at);
        record_close(json);
    }
}

// ---- Locks

static bool belongs_to_locks(const Class *type) {
    return text_starts_with(type->name, TEXT("java/util/concurrent/locks/"));
}

// Threads also park for conditions, latches and work, which is no contention.
static bool is_lock(const Object *blocker) {
    return blocker && belongs_to_locks(object_class(blocker)) &&
           !strstr(object_class(blocker)->name.bytes, "Condition");
}

// The walk's next frame is the first that is not part of the lock.
static StackWalk walk_past_lock(StackWalk walk) {
    stack_next_method(&walk); // Unsafe.park
    for (StackWalk next = walk; stack_next_method(&next) && belongs_to_locks(next.body->method->holder);)
        walk = next;
    return walk;
}

void record_lock_wait(const LockAwaitedEvent *event) {
    if (event->was_parked && !is_lock(event->lock)) return;
    recording.totals.lock_nanos += event->nanos;
    if (event->nanos < SHORTEST_WAIT_NANOS) return;
    StackWalk walk = stack_walk(current_thread);
    Site *site = site_at(&sites.locks, ENTRY_LOCK_SITE, event->was_parked ? walk_past_lock(walk) : walk,
                         object_class(event->lock));
    if (!site) return;
    site->nanos += event->nanos;
    if (event->nanos <= site->longest) return;
    site->longest = event->nanos;
    site->longest_since = os_uptime_nanos() - event->nanos;
}

static void write_locks(void) {
    for (uint32_t i = 0; i < sites.locks.all.count; i++) {
        const Site *site = sites.locks.all.items[i];
        Json *json = open_site(LIST_LOCKS, site);
        json_number(json, "count", site->count);
        json_time(json, "waited", site->nanos);
        json_time(json, "longest", site->longest);
        json_time(json, "t", site->longest_since);
        record_close(json);
    }
}

void sites_finish_recording(void) {
    write_allocations();
    write_locks();
    const char *why = phrase("Only the first %d are kept.", SITE_LIMIT);
    if (sites.allocations.left_out) recording_omit("allocations", sites.allocations.left_out, why);
    if (sites.locks.left_out) recording_omit("locks", sites.locks.left_out, why);
    if (sites.humongous_left_out) recording_omit("humongous", sites.humongous_left_out, why);
    memset(&sites, 0, sizeof sites);
}
