// The locals, operands and monitors that java.lang.LiveStackFrame reports. Only for the current thread.
#pragma once

#include "thread/stack.h"

// Fills a LiveStackFrameInfo from the walk's present activation. May collect and throw.
bool live_frame_fill(Thread *thread, const StackWalk *walk, Handle info);
