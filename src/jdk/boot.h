// The life of the VM: start-up, the library's boot, and the ways to end.
#pragma once

#include "thread/thread.h"

#include <stdarg.h>
#include <stdio.h>

// What a program that embeds the VM may ask to be called. Set before vm_create; each may be NULL.
typedef struct {
    int (*print)(FILE *stream, const char *format, va_list arguments);
    void (*exit)(int status);
    void (*abort)(void);
} VmHooks;

extern VmHooks vm_hooks;

// Starts the VM, whose options are parsed, and boots the library. Returns the calling thread, RUNNING, as
// "main". A failure is reported as HotSpot does and ends the process. Once for each process.
Thread *vm_create(void);

// DestroyJavaVM: waits for the other non-daemon threads and runs the shutdown hooks. Daemon threads then stop
// for good at their next safepoint. The caller must not use the VM again.
void vm_destroy(Thread *thread);

// Whether the world has been stopped for good, by either way of ending.
bool vm_has_ended(void);

// Implemented in api/jvmti: the moments of the VM's life that agents see. The first two are called only if
// the options name agents. `agents_load` comes before all else, and says whether they may want to change the
// JDK's classes as those are loaded.
bool agents_load(void);
void agents_start(Thread *thread);      // once the modules are defined
void agents_initialize(Thread *thread); // once the library has booted
void agents_end(Thread *thread);
