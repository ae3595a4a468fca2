#include "runtime/faults.h"

#include "cpu/x64/signal_context.h"
#include "runtime/crash_report.h"
#include "runtime/stubs.h"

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
