// The boot image: what every start would otherwise work out again. See docs/boot-image.md.
//
// It only ever saves time. A run that has no usable image does the same work itself, with the same result.
// Threads: all of this is called by the thread that starts the VM, in this order.
#pragma once

#include "base/arena.h"
#include "thread/thread.h"

// ---- Using it

// Maps the image, before anything is put into metaspace or the root slots. Its core classes are then loaded.
// Returns why the image cannot be used, or NULL.
const char *boot_image_map(Arena *messages);
bool boot_image_is_used(void);
// Once the VM's own parts are ready, and before any Java code: defines the boot layer's modules, unless the
// options ask for other modules.
void boot_image_activate(Thread *thread);

// ---- Making it (-Xshare:dump). A failure ends the process with a message.

// Instead of boot_image_map: keeps the options and the environment from having any effect on the image.
void boot_image_begin(void);
// Before any code is generated or run: defines the core classes, and copies their metadata as it is then.
void boot_image_define_core(Thread *thread);
// After initPhase2: adds the library's state and the other classes, and writes the file.
void boot_image_write(Thread *thread);
