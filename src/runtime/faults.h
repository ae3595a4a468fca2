// The handler for processor faults.
//
// Compiled code faults on purpose: on a null reference, and on returning to a redirected address. Other
// faults go to the handler that the host had installed, or that libjsig keeps. All else, abort() too, is a
// crash: see runtime/crash_report.h.
#pragma once

#include "thread/thread.h"

// Installs the handlers, and ignores SIGPIPE and SIGXFSZ.
void faults_initialize(void);
// For -Xcheck:jni: warns, once for each, of those that native code has replaced.
void faults_report_replaced_handlers(void);

// A program may touch a mapped file beyond its end, which is an InternalError. Compiled code has no frame
// state at such an access, so it skips it and throws at its next poll: it has one before it returns, and
// before it leaves a `try` that catches the error. C code makes the access through this function, which
// abandons `access` at a fault and returns zero.
Value faults_guard(Thread *thread, Value (*access)(Thread *, Value *), Value *arguments);
// Throws the error of such a fault, if there was one.
void faults_deliver(Thread *thread);
