// The functions of java.lang.Math that are far slower in Java than in C.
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

static Value math_sqrt(UNUSED Thread *thread, Value *arguments) {
    return value_double(sqrt(arguments[0].as_double));
}

static Value math_fma(UNUSED Thread *thread, Value *arguments) {
    return value_double(fma(arguments[0].as_double, arguments[2].as_double, arguments[4].as_double));
}

static Value math_fma_float(UNUSED Thread *thread, Value *arguments) {
    return value_float(fmaf(arguments[0].as_float, arguments[1].as_float, arguments[2].as_float));
}

void math_add_builtins(void) {
#define AS_ROW(method, leaf, function) {#method, "(D)D", math_##method},
    static const Builtin methods[] = {{"pow", "(DD)D", math_pow},
                                      {"sqrt", "(D)D", math_sqrt},
                                      {"fma", "(DDD)D", math_fma},
                                      {"fma", "(FFF)F", math_fma_float},
                                      JAVA_MATH_FUNCTIONS(AS_ROW)};
#undef AS_ROW
    static const Builtin strict_methods[] = {{"sqrt", "(D)D", math_sqrt}};
    ADD_BUILTINS("java/lang/Math", methods);
    ADD_BUILTINS("java/lang/StrictMath", strict_methods);
}
