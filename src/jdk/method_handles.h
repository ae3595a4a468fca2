// What MemberNames and stack frames share.
#pragma once

#include "thread/handles.h"

// A new ResolvedMethodName. May collect and throw.
Object *resolved_method_name_new(Thread *thread, Method *method);

// A method's modifiers and marks, as in MemberName.flags.
int32_t member_flags_of_method(const Method *method);
