// Verification (JVMS 4.9 and 4.10). It loads classes, so it may run Java code, collect and throw.
// Racing threads may verify the same class.
#pragma once

#include "loader/loader.h"

// True at once for a class that the options exempt.
bool verify_class(Thread *thread, Class *type);
// The same for a file that is to redefine the class, and is checked even if its first file was trusted.
bool verify_version(Thread *thread, Class *type, const Shape *shape);

// Set at start by the warm cache, if it is on. It keeps some bytes for each class that has passed.
typedef struct {
    Text (*find)(Arena *arena, const Class *type); // absent if there are none
    void (*keep)(const Class *type, Text record);
} VerificationKeeper;

extern VerificationKeeper verification_keeper;

// For class files without stack maps (JVMS 4.10.2). Implemented in jdk/.
bool verify_by_inference(Thread *thread, Class *type, const Shape *shape);
