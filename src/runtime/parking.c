// How a Java thread sleeps, parks and is interrupted: futexes on two words of its Thread.
#include "runtime/java_thread.h"

#include "base/events.h"
#include "cpu/x64/spin.h"
#include "thread/safepoint.h"
#include "thread/throw.h"

#include <sched.h>

#define SPIN_NANOS 20000
#define LONGEST_SPIN_BACKOFF 255

// The values of Thread.permit.
enum { NO_PERMIT, HAS_PERMIT, AWAITS_PERMIT };

int64_t deadline_after(int64_t count, int64_t nanos_each) {
    int64_t deadline;
    if (__builtin_mul_overflow(count, nanos_each, &deadline) ||
        __builtin_add_overflow(deadline, os_monotonic_nanos(), &deadline))
        return NO_DEADLINE;
    return deadline;
}

// When threads hand work back and forth, the answer comes sooner than sleeping and waking take. Each spin in
// vain doubles the number of waits that go without one, so an idle or crowded machine loses next to nothing.
static bool spin_on_word(Thread *thread, _Atomic uint32_t *word, uint32_t expected) {
    if (thread->waits_until_spin > 0) {
        thread->waits_until_spin--;
        return false;
    }
    atomic_store_explicit(&thread->is_spinning, true, memory_order_relaxed);
    for (int64_t end = os_monotonic_nanos() + SPIN_NANOS; *word == expected && os_monotonic_nanos() < end;)
        cpu_relax();
    thread->is_spinning = false;
    bool has_changed = *word != expected;
    thread->spin_backoff =
        has_changed ? thread->spin_backoff / 2 : MINIMUM(2 * thread->spin_backoff + 1, LONGEST_SPIN_BACKOFF);
    thread->waits_until_spin = has_changed ? 0 : thread->spin_backoff;
    return has_changed;
}

static void wait_on_word(Thread *thread, _Atomic uint32_t *word, uint32_t expected, int64_t deadline,
                         bool may_spin) {
    thread_become_safe(thread);
    if (!may_spin || !spin_on_word(thread, word, expected)) futex_wait(word, expected, deadline);
    thread_become_running(thread);
}

void java_thread_await_wakeup(Thread *thread, uint32_t seen, int64_t deadline, bool may_spin) {
    wait_on_word(thread, &thread->wakeups, seen, deadline, may_spin);
}

void java_thread_wake(Thread *thread) {
    thread->wakeups++;
    if (!thread->is_spinning) futex_wake(&thread->wakeups, 1);
}

bool java_thread_is_interrupted(const Thread *thread) {
    return thread->object.bits && KNOWN_FIELD(_Atomic bool, java_thread_object(thread), Thread, interrupted);
}

bool java_thread_throw_if_interrupted(Thread *thread, const char *message) {
    if (!java_thread_is_interrupted(thread)) return false;
    KNOWN_FIELD(_Atomic bool, java_thread_object(thread), Thread, interrupted) = false;
    if (message)
        throw_new(thread, KNOWN_InterruptedException, "%s", message);
    else
        throw_plain(thread, KNOWN_InterruptedException);
    return true;
}

static int64_t deadline_at_epoch_millis(int64_t millis) {
    int64_t delay = millis - os_epoch_nanos() / 1000000;
    return deadline_after(MAXIMUM(delay, 0), 1000000);
}

void java_thread_park(Thread *thread, bool is_absolute, int64_t time) {
    if (atomic_exchange(&thread->permit, NO_PERMIT) == HAS_PERMIT || java_thread_is_interrupted(thread))
        return;
    if (time < 0 || (is_absolute && time == 0)) return;
    int64_t deadline = is_absolute ? deadline_at_epoch_millis(time)
                       : time      ? deadline_after(time, 1)
                                   : NO_DEADLINE;
    java_thread_set_status(thread, time ? STATUS_TIMED_PARKED : STATUS_PARKED);
    int64_t since = UNLIKELY(event_has_listener[EVENT_LockAwaited]) ? os_monotonic_nanos() : 0;
    uint32_t expected = NO_PERMIT;
    if (atomic_compare_exchange_strong(&thread->permit, &expected, AWAITS_PERMIT))
        wait_on_word(thread, &thread->permit, AWAITS_PERMIT, deadline, true);
    atomic_exchange(&thread->permit, NO_PERMIT);
    if (since)
        EVENT(LockAwaited, KNOWN_REFERENCE(java_thread_current(thread), Thread, parkBlocker),
              os_monotonic_nanos() - since, .was_parked = true);
    java_thread_set_status(thread, STATUS_RUNNABLE);
}

static void give_permit(Thread *thread) {
    if (atomic_exchange(&thread->permit, HAS_PERMIT) == AWAITS_PERMIT && !thread->is_spinning)
        futex_wake(&thread->permit, 1);
}

void java_thread_unpark(const Object *object) {
    Thread *thread = java_thread_of(object);
    if (thread) give_permit(thread);
}

void java_thread_interrupt(const Object *object) {
    Thread *thread = java_thread_of(object);
    if (!thread) return;
    give_permit(thread);
    java_thread_wake(thread);
}

bool java_thread_sleep(Thread *thread, int64_t nanos) {
    if (nanos == 0 && !java_thread_is_interrupted(thread)) {
        thread_become_safe(thread);
        sched_yield();
        thread_become_running(thread);
        return true;
    }
    int64_t deadline = deadline_after(nanos, 1);
    java_thread_set_status(thread, STATUS_SLEEPING);
    for (uint32_t seen;
         seen = thread->wakeups, !java_thread_is_interrupted(thread) && os_monotonic_nanos() < deadline;)
        java_thread_await_wakeup(thread, seen, deadline, false);
    java_thread_set_status(thread, STATUS_RUNNABLE);
    return !java_thread_throw_if_interrupted(thread, "sleep interrupted");
}
