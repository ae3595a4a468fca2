#include "gc/unloading.h"

#include "base/options.h"
#include "gc/collector.h"
#include "gc/heap.h"
#include "gc/marks.h"
#include "gc/sizing.h"
#include "model/assumptions.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

// ---- Marking

static void reach(Realm *realm, RefVisitor *shade, void *worker) {
    if (!realm_is_reached(realm) && atomic_exchange(&realm->marked, realm_marking) != realm_marking)
        roots_visit_set(&realm->roots, shade, worker);
}

void unloading_follow_object(const Object *object, RefVisitor *shade, void *worker) {
    const Class *type = object_class(object);
    reach(type->realm, shade, worker);
    if (type->layout == LAYOUT_MIRROR) {
        if (mirror_class(object)) reach(mirror_class(object)->realm, shade, worker);
    } else if (type->is_class_loader) {
        Loader *loader = widen_pointer(KNOWN_FIELD(_Atomic uint32_t, object, ClassLoader, vmLoader));
        if (loader) reach(&loader->realm, shade, worker);
    }
}

static void follow_lease(Lease *lease, RefVisitor *shade, void *worker) {
    if (lease->realm_count == 0 || lease->marked == realm_marking) return;
    lease->marked = realm_marking;
    for (uint32_t i = 0; i < lease->realm_count; i++) reach(lease->realms[i], shade, worker);
    for (uint32_t i = 0; i < lease->slot_count; i++) shade(widen_pointer(lease->slots[i]), worker);
}

void unloading_begin(void) {
    jit_free_unused_code();
    realm_marking++;
}

static void follow_frames(const Thread *thread, RefVisitor *shade, void *worker) {
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);) {
        if (walk.site)
            follow_lease((Lease *)&walk.code->lease, shade, worker);
        else if (walk.body)
            reach(walk.body->method->holder->realm, shade, worker);
    }
}

void unloading_follow_roots(RefVisitor *shade, void *worker) {
    if (!mortal_realms) return;
    // An incremental marking has no barrier that tells it of slots that have changed since it passed.
    bool rescans = marks.phase == MARKS_INCREMENTAL;
    for (Code *code = leased_code; rescans && code; code = code->lease.next) code->lease.marked = 0;
    for (Realm *realm = mortal_realms; realm; realm = realm->next) {
        if (marks.phase == MARKS_STOPPED) realm->is_doomed = false;
        if (rescans && realm_is_reached(realm)) roots_visit_set(&realm->roots, shade, worker);
        if (realm->holds) reach(realm, shade, worker);
    }
    for (const Thread *thread = threads_first(); thread; thread = thread->next)
        follow_frames(thread, shade, worker);
}

static bool conditions_are_reached(const Lease *lease) {
    for (uint32_t i = 0; i < lease->condition_count; i++)
        if (!realm_is_reached(lease->realms[i])) return false;
    return true;
}

bool unloading_follow_code(RefVisitor *shade, void *worker) {
    bool has_followed = false;
    for (Code *code = leased_code; code; code = code->lease.next) {
        if (code->lease.marked == realm_marking || !conditions_are_reached(&code->lease)) continue;
        follow_lease(&code->lease, shade, worker);
        has_followed = true;
    }
    return has_followed;
}

// Code loads its constants without a barrier, so it may have stored one that nothing else held at the
// snapshot. Freeing it keeps them for this cycle, and perhaps its unreached conditions with them. But those
// are doomed: no new code counts on them, so the next cycle finds them dead.
void unloading_doom_realms(void) {
    bool has_doomed = false;
    for (Realm *realm = mortal_realms; realm; realm = realm->next)
        has_doomed |= realm->is_doomed = !realm_is_reached(realm);
    if (has_doomed) jit_forget_realms();
}

// ---- Collections that metaspace asks for

// What the mortal realms had after the last marking.
static _Atomic size_t surviving_bytes;

static size_t threshold(void) { return MAXIMUM(options.metaspace_size, 2 * surviving_bytes); }

void unloading_purge(void) {
    realms_purge();
    surviving_bytes = metaspace_mortal_bytes();
    metaspace_trim(2 * threshold()); // what a program that goes on like this would fault in again
}

static void collect_at_threshold(Thread *thread) {
    static const char cause[] = "Metadata GC Threshold";
    // A program that defines classes faster than a cycle runs has to wait for it.
    if (cycle_is_running() && metaspace_mortal_bytes() > 2 * threshold()) cycle_await(thread);
    if (cycle_is_running()) return;
    if (collector->run_cycle) background_start(thread);
    safepoint_begin(thread);
    if (metaspace_mortal_bytes() > threshold() && !cycle_is_running()) {
        // To a concurrent marking all that is young is alive.
        sizing.tenuring_threshold = 0;
        if (collector->run_cycle && cycle_can_start() && collection_has_room())
            collector->start_cycle(cause);
        else
            collect_full(cause, false);
    }
    safepoint_end(thread);
}

static bool has_room(size_t size) { return metaspace_has_room(size) && roots_have_room(); }

bool heap_make_metaspace_room(Thread *thread, size_t size) {
    if (UNLIKELY(metaspace_mortal_bytes() > threshold())) collect_at_threshold(thread);
    for (int attempt = 0; attempt < 2 && !has_room(size) && metaspace_mortal_bytes() > 0; attempt++) {
        safepoint_begin(thread);
        if (!has_room(size))
            collect_full(attempt ? "Metadata GC Clear Soft References" : "Metadata GC Threshold", attempt);
        safepoint_end(thread);
    }
    return has_room(size);
}
