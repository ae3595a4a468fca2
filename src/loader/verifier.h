// Verification (JVMS 4.9 and 4.10). It loads classes, so it may run Java code, collect and throw.
// Racing threads may verify the same class.
#pragma once

#include "loader/loader.h"

// True at once for a class that the options exempt.
bool verify_class(Thread *thread, Class *type);

// For class files without stack maps (JVMS 4.10.2). Implemented in jdk/.
bool verify_by_inference(Thread *thread, Class *type);
