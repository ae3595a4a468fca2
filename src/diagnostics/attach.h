// The socket through which the JDK's tools reach a running VM: /tmp/.java_pidPID.
//
// It does not exist until a tool asks for it, by making a file and sending SIGQUIT. Only the VM's own user
// and root are served. Each connection has a thread of its own, which is known to the VM only while it runs
// the request, so a tool that stalls or dies holds up nothing.
#pragma once

#include "diagnostics/commands.h"
#include "jdk/diagnostics.h"

// Any RUNNING thread. Returns false, having done nothing, if the socket is there, or attaching is disabled.
bool attach_listen(void);

// Removes the socket that a killed VM with that id has left.
void attach_remove_stale_socket(pid_t process);

// attach_requests.c: runs one operation of the protocol. Returns the status for the tool.
#define ATTACH_ARGUMENT_COUNT 3
int attach_run(Request *request, const char *operation, const char *const arguments[ATTACH_ARGUMENT_COUNT]);
