// Method.invoke and Constructor.newInstance, made by the VM and not through a method handle.
//
// The library builds a method handle at a member's first reflective call, which costs as much as a thousand
// calls made from C, and most members are called only once or twice. So while a member is cold the VM hands
// the library its "native accessor", without letting the library remember it (cold_reflection.c).
#pragma once

#include "thread/handles.h"

// Whether that Method or Constructor has had a native accessor only because it is cold.
bool member_is_cold(const Object *member);

// Gives a cold member its real accessor and calls that. A constructor ignores `receiver`.
Object *member_call_warm(Thread *thread, Handle member, Handle receiver, Handle arguments);
