// The handler for processor faults, and the crash report.
//
// Compiled code faults on purpose: on a null reference, and on returning to a redirected address. Other
// faults go to the handler that the host had installed, if any. All else, abort() too, is a crash: a summary
// goes to standard error and a report to carafe_crash_PID.log.
#pragma once

// Installs the handlers, and ignores SIGPIPE and SIGXFSZ.
void faults_initialize(void);
