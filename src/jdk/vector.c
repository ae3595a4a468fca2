// The Vector API runs on its Java implementation. The VM reports no vector registers and no processor
// features, so libraries that ask for the preferred species keep to their scalar code.
#include "jdk/builtins.h"
#include "objects/strings.h"

static Value max_lane_count(UNUSED Thread *thread, UNUSED Value *arguments) { return value_int(-1); }
static Value features(Thread *thread, UNUSED Value *arguments) {
    return value_object(string_new(thread, TEXT("")));
}

void vector_add_builtins(void) {
    static const Builtin builtins[] = {
        {"registerNatives", NULL, builtin_nothing},
        {"getMaxLaneCount", NULL, max_lane_count},
        {"getCPUFeatures", NULL, features},
    };
    ADD_BUILTINS("jdk/internal/vm/vector/VectorSupport", builtins);
}
