// The stacks and locks of all threads as text, laid out as the readers of HotSpot's dumps expect.
#pragma once

#include "thread/thread.h"

// Prints where the VM's reports go. Stops the world for a moment, runs no Java code and allocates no object.
void thread_dump_to_output(Thread *thread);
