// The stacks and locks of all threads as text, laid out as the readers of HotSpot's dumps expect.
#pragma once

#include "thread/thread.h"

#include <stdio.h>

// Stops the world for a moment. Runs no Java code and allocates no object.
void thread_dump(Thread *thread, FILE *out);
