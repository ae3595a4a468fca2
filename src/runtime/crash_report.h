// What is written when the VM dies of a signal. It trusts nothing that it reads, and survives its own faults.
#pragma once

#include <signal.h>
#include <ucontext.h>

// Prints a summary, writes the report and aborts. Of threads that crash together, the first reports.
_Noreturn void crash_report_and_abort(const siginfo_t *signal, const ucontext_t *context);

// If the calling thread faulted while writing the report, goes on with the next section and does not return.
void crash_report_recover(void);

// Called last, for a program that embeds the VM. May be NULL.
extern void (*crash_abort_hook)(void);
