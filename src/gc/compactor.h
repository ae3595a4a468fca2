// The full collection: marks the whole heap and slides what is alive towards its start, keeping the order.
// Afterwards every object is old, and every card clean. Only in a pause.
#pragma once

#include "base/common.h"

// A thorough one also clears soft references, squeezes regions that are nearly full and moves humongous
// objects: it is the last thing tried before an OutOfMemoryError.
void compact(int workers, bool is_thorough);
