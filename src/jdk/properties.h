// The system properties that the VM gives the library.

#pragma once

#include "base/arena.h"
#include "thread/thread.h"

typedef VECTOR(const char *) StringList;

// Keys and values in turn. Of two with the same key the later wins. May throw. Without a thread, as before
// any class is loaded, the version is left out.
StringList vm_properties(Thread *thread, Arena *arena);

// Decodes text from the command line or the environment, whose encoding libjava knows. May throw.
Object *platform_string(Thread *thread, const char *text);

// One of those, whatever the program has made of it since; empty if there is none. Runs no Java code.
const char *initial_property(Thread *thread, Arena *arena, const char *key);

// The VM's arguments, with spaces between them.
const char *joined_vm_arguments(Arena *arena);
