// Method.invoke, Constructor.newInstance and Field.get and set, done by the VM and not by a method handle.
//
// The library builds a method handle at a member's first reflective use, which costs as much as a thousand
// uses served from C, and most members are used only once or twice. So while a member is cold the VM hands
// the library a native accessor, without letting the library remember it (cold_reflection.c, cold_fields.c).
#pragma once

#include "thread/handles.h"

// A member's count of cold uses, once it has the library's own accessor.
#define WARM INT32_MAX

// Counts one more use; false if the member is to be warm from now on. Races only lose uses.
bool count_cold_use(int32_t *uses);

// Whether that Method or Constructor has had a native accessor only because it is cold.
bool member_is_cold(const Object *member);

// Gives a cold one its real accessor and calls that. A constructor ignores `receiver`.
Object *member_call_warm(Thread *thread, Handle member, Handle receiver, Handle arguments);
