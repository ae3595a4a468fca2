#include "runtime/faults.h"

#include "cpu/x64/signal_context.h"
#include "runtime/crash_report.h"
#include "runtime/stubs.h"
#include "thread/throw.h"

// No field lies this far into an object.
#define NULL_PAGES_END MIB

static struct sigaction previous_actions[NSIG];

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
    if (thread->fault_exit) _longjmp(*thread->fault_exit, 1);
    context_skip_access(context);
    return true;
}

Value faults_guard(Thread *thread, Value (*access)(Thread *, Value *), Value *arguments) {
    jmp_buf exit;
    if (_setjmp(exit)) {
        thread->fault_exit = NULL;
        return NO_VALUE;
    }
    thread->fault_exit = &exit;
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

static bool call_previous_handler(int number, siginfo_t *signal, void *context) {
    const struct sigaction *action = &previous_actions[number];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
    // Returning from our handler restores the mask.
    pthread_sigmask(SIG_BLOCK, &action->sa_mask, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, signal, context);
    else
        action->sa_handler(number);
    return true;
}

static void handle_fault(int number, siginfo_t *signal, void *context) {
    bool is_bad_address =
        number == SIGSEGV && (signal->si_code == SEGV_MAPERR || signal->si_code == SEGV_ACCERR);
    if (is_bad_address && resume_compiled_code(signal, context)) return;
    if (number == SIGBUS && signal->si_code == BUS_ADRERR && resume_after_mapped_access(context)) return;
    crash_report_recover();
    if (!call_previous_handler(number, signal, context)) crash_report_and_abort(signal, context);
}

// The failing system call reports these. A handler, unlike SIG_IGN, is not inherited by child processes.
static void handle_harmless(int number, siginfo_t *signal, void *context) {
    call_previous_handler(number, signal, context);
}

static void install(int number, void (*handler)(int, siginfo_t *, void *)) {
    int flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
    sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = flags},
              &previous_actions[number]);
}

void faults_initialize(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(faults); i++) install(faults[i], handle_fault);
    install(SIGPIPE, handle_harmless);
    install(SIGXFSZ, handle_harmless);
}
