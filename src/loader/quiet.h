// Loading and resolving ahead of need, where the program cannot tell: none of its code runs, none of its
// loaders is asked, and nothing fails. Each function gives up instead, with nothing pending. They may
// collect.
#pragma once

#include "loader/resolve.h"

// A class of the JDK's image. Unless it is the boot loader's, defining it runs a little of the library's
// code, which `may_run_library` allows.
Class *load_from_image_quietly(Thread *thread, Text name, bool may_run_library);

// Whether the loader gives that class, which is no array, for its name.
bool loader_gives_class(Loader *loader, const Class *type);

// Resolves a Class constant of `from`, provided that it comes to mean `expected`.
bool resolve_class_quietly(Thread *thread, Class *from, int index, const Class *expected);

// Whether a reference from `from` to a member of `holder` binds no loader of the program's own (JVMS 5.3.4).
bool reference_is_unconstrained(const Class *from, const Class *holder, Text descriptor);

// Each resolves a reference whose class is resolved, and known to have the member that `holder` declares with
// those access flags. For a field, `opcode` is zero.
bool resolve_member_quietly(Thread *thread, Class *from, int index, Opcode opcode, Class *holder,
                            uint16_t access);
