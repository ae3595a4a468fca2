#include "diagnostics/profiler/timers.h"

#include "base/arena.h"
#include "base/events.h"
#include "base/os.h"
#include "base/table.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    pid_t thread;
    uint32_t round; // in which the thread was last seen
    timer_t timer;
} Timer;

static Mutex lock;
static Table timers;
static int64_t interval; // zero when stopped
static uint32_t current_round;

static bool is_timer_of(const void *timer, const void *thread) {
    return ((const Timer *)timer)->thread == *(const pid_t *)thread;
}

static struct timespec as_timespec(int64_t nanos) {
    return (struct timespec){nanos / 1000000000, nanos % 1000000000};
}

// The first signal comes early, by chance, so that threads which run for less than an interval get their
// share.
static void provide_timer(pid_t thread) {
    Timer *timer = table_find(&timers, hash_word(thread), is_timer_of, &thread), made = {.thread = thread};
    if (!timer) {
        struct sigevent event = {
            .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = thread};
        if (timer_create(os_thread_clock(thread, true), &event, &made.timer) != 0) return;
        timer_settime(
            made.timer, 0,
            &(struct itimerspec){as_timespec(interval), as_timespec(1 + hash_word(thread) % interval)}, NULL);
        timer = memcpy(os_allocate(sizeof made), &made, sizeof made);
        table_insert(&timers, hash_word(thread), timer);
    }
    timer->round = current_round;
}

static void delete_unseen_timers(void) {
    Table kept = {0};
    Timer *each;
    for (uint32_t position = 0; (each = table_next(&timers, &position));) {
        if (each->round == current_round) {
            table_insert(&kept, hash_word(each->thread), each);
        } else {
            timer_delete(each->timer);
            free(each);
        }
    }
    table_release(&timers);
    timers = kept;
}

static void note_new_thread(UNUSED const void *event) {
    mutex_lock(&lock);
    if (interval) provide_timer(gettid());
    mutex_unlock(&lock);
}

void timers_renew(void) {
    mutex_lock(&lock);
    DIR *threads = interval ? opendir("/proc/self/task") : NULL;
    if (threads) {
        current_round++;
        for (const struct dirent *each; (each = readdir(threads));)
            if (*each->d_name != '.') provide_timer((pid_t)strtol(each->d_name, NULL, 10));
        closedir(threads);
        delete_unseen_timers();
    }
    mutex_unlock(&lock);
}

void timers_start(int64_t interval_nanos) {
    mutex_lock(&lock);
    interval = interval_nanos;
    mutex_unlock(&lock);
    event_listen(EVENT_ThreadStarted, note_new_thread);
    timers_renew();
}

void timers_stop(void) {
    event_ignore(EVENT_ThreadStarted, note_new_thread);
    mutex_lock(&lock);
    interval = 0;
    current_round++;
    delete_unseen_timers();
    mutex_unlock(&lock);
}
