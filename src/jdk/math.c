// The transcendental functions of java.lang.Math.
#include "jdk/builtins.h"
#include "runtime/java_math.h"

#define AS_FUNCTION(method, leaf, function)                               \
    static Value math_##method(UNUSED Thread *thread, Value *arguments) { \
        return value_double(function(arguments[0].as_double));            \
    }
JAVA_MATH_FUNCTIONS(AS_FUNCTION)
#undef AS_FUNCTION

static Value math_pow(UNUSED Thread *thread, Value *arguments) {
    return value_double(java_pow(arguments[0].as_double, arguments[2].as_double));
}

void math_add_builtins(void) {
#define AS_ROW(method, leaf, function) {#method, "(D)D", math_##method},
    static const Builtin methods[] = {{"pow", "(DD)D", math_pow}, JAVA_MATH_FUNCTIONS(AS_ROW)};
#undef AS_ROW
    ADD_BUILTINS("java/lang/Math", methods);
}
