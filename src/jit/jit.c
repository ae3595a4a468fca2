#include "jit/jit.h"

#include "model/assumptions.h"
#include "runtime/stubs.h"

static Value keep_interpreting(Thread *thread, UNUSED Value first, UNUSED Value second) {
    MethodBody *body = ((InterpretedFrame *)thread->java_sp)->body;
    body->call_countdown = body->loop_countdown = INT32_MAX;
    return NO_VALUE;
}

void jit_initialize(void) {
    method_first_call_countdown = method_first_loop_countdown = INT32_MAX;
    stub_define(STUB_HOT_METHOD, keep_interpreting);
    stub_define(STUB_HOT_LOOP, keep_interpreting);
}

int64_t jit_total_nanos(void) { return 0; }

void assumptions_changed(UNUSED Thread *thread, UNUSED const void *subject) {}
