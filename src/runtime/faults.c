#include "runtime/faults.h"

#include "base/log.h"
#include "base/options.h"
#include "cpu/x64/signal_context.h"
#include "runtime/crash_report.h"
#include "runtime/stubs.h"
#include "thread/throw.h"

#include <stdio.h>

// No field lies this far into an object.
#define NULL_PAGES_END MIB

static const int handled_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE, SIGXFSZ};
static struct sigaction previous_actions[NSIG];

// The JDK's libjsig, if it was preloaded. It keeps the handlers that others install later, instead of
// letting them replace ours.
__attribute__((weak, visibility("default"))) void JVM_begin_signal_setting(void),
    JVM_end_signal_setting(void);
__attribute__((weak, visibility("default"))) struct sigaction *JVM_get_signal_action(int number);

static bool resume_compiled_code(const siginfo_t *signal, ucontext_t *context) {
    CodeAddress pc = context_pc(context);
    const Code *code = code_find(code_original(pc));
    if (!code || code->kind != CODE_COMPILED) return false;
    if (pc & CODE_REDIRECTION) {
        context_call(context, *stub_slot(STUB_DEOPTIMIZE), code_original(pc));
        return true;
    }
    if ((uintptr_t)signal->si_addr >= NULL_PAGES_END || !code_site_at(code, pc + 1)) return false;
    context_call(context, *stub_slot(STUB_TRAP), pc + 1);
    return true;
}

// The thread is RUNNING, so a pause that has asked it to stop cannot end meanwhile.
static void change_poll_limit(Thread *thread, uintptr_t from, uintptr_t to) {
    atomic_compare_exchange_strong(&thread->poll_limit, &from, to);
}

static bool resume_after_mapped_access(ucontext_t *context) {
    Thread *thread = current_thread;
    const Code *code = code_find(context_pc(context));
    if (!thread || !(thread->fault_exit || (code && code->kind == CODE_COMPILED))) return false;
    thread->has_memory_fault = true;
    change_poll_limit(thread, thread->stack_limit, POLL_FOR_FAULT);
    if (thread->fault_exit) __builtin_longjmp(thread->fault_exit, 1);
    context_skip_access(context);
    return true;
}

Value faults_guard(Thread *thread, Value (*access)(Thread *, Value *), Value *arguments) {
    void *exit[5]; // the compiler's own kind of jump costs a few stores
    if (__builtin_setjmp(exit)) {
        thread->fault_exit = NULL;
        return NO_VALUE;
    }
    thread->fault_exit = exit;
    Value result = access(thread, arguments);
    thread->fault_exit = NULL;
    return result;
}

void faults_deliver(Thread *thread) {
    if (LIKELY(!thread->has_memory_fault)) return;
    thread->has_memory_fault = false;
    change_poll_limit(thread, POLL_FOR_FAULT, thread->stack_limit);
    throw_new(thread, KNOWN_InternalError, "a fault occurred in an unsafe memory access operation");
}

static bool call_chained_handler(int number, siginfo_t *signal, void *context) {
    struct sigaction *chained = JVM_get_signal_action ? JVM_get_signal_action(number) : NULL;
    if (!chained) chained = &previous_actions[number];
    struct sigaction action = *chained;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
    if (action.sa_flags & SA_RESETHAND) chained->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER)) sigaddset(&action.sa_mask, number);
    // Returning from our handler restores the mask.
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, signal, context);
    else
        action.sa_handler(number);
    return true;
}

static bool resume(int number, const siginfo_t *signal, void *context) {
    if (number == SIGSEGV && (signal->si_code == SEGV_MAPERR || signal->si_code == SEGV_ACCERR))
        return resume_compiled_code(signal, context);
    return number == SIGBUS && signal->si_code == BUS_ADRERR && resume_after_mapped_access(context);
}

// Exported for a program that puts a handler of its own in place of ours, and asks this first.
__attribute__((visibility("default"))) int JVM_handle_linux_signal(int number, siginfo_t *signal,
                                                                   void *context, int must_abort) {
    if (resume(number, signal, context)) return true;
    // The failing system call reports these. A handler, unlike SIG_IGN, is not inherited by child processes.
    bool is_harmless = number == SIGPIPE || number == SIGXFSZ;
    if (!is_harmless) crash_report_recover();
    if (call_chained_handler(number, signal, context) || is_harmless) return true;
    if (must_abort) crash_report_and_abort(signal, context);
    return false;
}

static void handle_signal(int number, siginfo_t *signal, void *context) {
    JVM_handle_linux_signal(number, signal, context, true);
}

static void install(int number) {
    int flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
    sigaction(number, &(struct sigaction){.sa_sigaction = handle_signal, .sa_flags = flags},
              &previous_actions[number]);
}

void faults_initialize(void) {
    install(SIGABRT); // not through libjsig, which would keep a crash from restoring the default
    if (JVM_begin_signal_setting) JVM_begin_signal_setting();
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) install(handled_signals[i]);
    if (!JVM_end_signal_setting) return;
    JVM_end_signal_setting();
    if (options.check_jni)
        log_print(LOG_JNI_RESOLVE, LEVEL_DEBUG,
                  "Info: libjsig is activated, so signal handlers are not checked");
}

void faults_report_replaced_handlers(void) {
    static _Atomic bool was_reported[NSIG];
    for (size_t i = 0; i < COUNT_OF(handled_signals) && !JVM_get_signal_action; i++) {
        int number = handled_signals[i];
        struct sigaction present;
        if (sigaction(number, NULL, &present) != 0 || present.sa_sigaction == handle_signal) continue;
        if (atomic_exchange(&was_reported[number], true)) continue;
        fprintf(vm_output(), "Warning: SIG%s handler modified!\nConsider using jsig library.\n",
                sigabbrev_np(number));
        fflush(vm_output());
    }
}
