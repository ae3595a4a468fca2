// Signals that Java code handles. A handler may do next to nothing, so it counts the signal and wakes the
// dispatcher, which calls Signal.dispatch. It also shows the VM to tools in time, and is a bare OS thread
// until it first has something to do.
#include "base/options.h"
#include "jdk/diagnostics.h"
#include "loader/invoke.h"
#include "runtime/java_thread.h"
#include "runtime/jni_bridge.h"

#include <errno.h>
#include <signal.h>

// How the library spells handlers, besides SIG_DFL and SIG_IGN.
#define JAVA_HANDLER ((sighandler_t)2)
#define REFUSED ((sighandler_t)-1)

#define DISPATCHER_STACK_SIZE (512 * KIB)

static _Atomic uint32_t pending[NSIG];
static _Atomic uint32_t arrivals;

static bool is_for_shutdown(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

static void note_signal(int number) {
    int saved_errno = errno;
    pending[number]++;
    arrivals++;
    futex_wake(&arrivals, 1);
    errno = saved_errno;
}

// Returns zero at the deadline.
static int await_signal(int64_t deadline) {
    for (;;) {
        uint32_t seen = arrivals;
        for (int number = 1; number < NSIG; number++) {
            if (pending[number] == 0) continue;
            pending[number]--;
            return number;
        }
        if (os_monotonic_nanos() >= deadline) return 0;
        futex_wait(&arrivals, seen, deadline);
    }
}

static void dispatch(Thread *thread, int number) {
    HANDLE_SCOPE(thread);
    if (number == SIGQUIT) {
        diagnostics_answer_quit(thread);
    } else if (thread->object.bits ||
               java_thread_attach(thread, handle_new(thread, java_thread_system_group()), "Signal Dispatcher",
                                  true)) {
        invoke_static(thread, KNOWN_Signal, "dispatch", "(I)V", number);
    }
    const Object *exception = exception_take(thread);
    if (exception)
        fprintf(stderr, "Carafe: SIG%s was lost to %s; the VM may have to be killed\n", sigabbrev_np(number),
                object_class(exception)->name.bytes);
}

static void *run_dispatcher(UNUSED void *argument) {
    // A parent may have left signals blocked, as HotSpot does SIGQUIT. One thread that takes them is enough.
    sigset_t ours;
    sigemptyset(&ours);
    for (int number = 1; number < NSIG; number++)
        if (is_for_shutdown(number) || number == SIGQUIT) sigaddset(&ours, number);
    if (!options.reduce_signal_usage) pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
    int64_t deadline = os_monotonic_nanos() + DIAGNOSTICS_PERIOD_NANOS;
    int number = await_signal(deadline);
    thread_set_os_name("Signal Dispatcher");
    for (Thread *thread = thread_attach();; thread_become_running(thread)) {
        if (number) {
            dispatch(thread, number);
        } else {
            diagnostics_begin(thread);
            deadline = NO_DEADLINE;
        }
        thread_become_safe(thread);
        number = await_signal(deadline);
    }
    return NULL;
}

static sighandler_t install(int number, sighandler_t handler) {
    struct sigaction previous, action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : REFUSED;
}

static void start_dispatcher(void) {
    if (!os_start_thread(run_dispatcher, NULL, DISPATCHER_STACK_SIZE))
        fputs("Carafe: cannot start the thread that dispatches signals\n", stderr);
    if (!options.reduce_signal_usage) install(SIGQUIT, note_signal);
}

void signals_start_dispatcher(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_dispatcher);
}

static bool is_ignored(int number) {
    struct sigaction present;
    return sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

JNIEXPORT void *JVM_RegisterSignal(jint number, void *requested) {
    if (number == SIGSEGV || number == SIGILL || number == SIGFPE || number == SIGQUIT) return REFUSED;
    if (is_for_shutdown(number) && options.reduce_signal_usage) return REFUSED;
    if (requested == JAVA_HANDLER) signals_start_dispatcher();
    if (is_for_shutdown(number) && is_ignored(number)) return SIG_IGN; // as under nohup
    sighandler_t previous = install(number, requested == JAVA_HANDLER ? note_signal : requested);
    return previous == note_signal ? JAVA_HANDLER : previous;
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number) {
    if (is_for_shutdown(number) && (options.reduce_signal_usage || is_ignored(number))) return JNI_FALSE;
    return raise(number) == 0;
}

JNIEXPORT jint JVM_FindSignal(const char *name) {
    // The C library knows these as POLL and CHLD.
    if (strcmp(name, "IO") == 0) return SIGIO;
    if (strcmp(name, "CLD") == 0) return SIGCLD;
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(name, sigabbrev_np(number)) == 0) return number;
    return -1;
}
