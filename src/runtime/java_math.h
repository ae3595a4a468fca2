// The functions of java.lang.Math that the C library computes within Math's error bounds. The interpreter and
// compiled code both use these, so a result does not change when its caller gets hot.
#pragma once

#include <math.h>

// C says that 1 to any power, and -1 to an infinite one, is 1; Java says NaN.
static inline double java_pow(double base, double exponent) {
    if (exponent == 2) return base * base;
    if (exponent == 0.5 && base > 0) return sqrt(base);
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}

// clang-format off
//    method of Math  leaf               C function
#define JAVA_MATH_FUNCTIONS(X) \
    X(sin,            sine,              sin) \
    X(cos,            cosine,            cos) \
    X(tan,            tangent,           tan) \
    X(exp,            exponential,       exp) \
    X(log,            logarithm,         log) \
    X(log10,          decimal_logarithm, log10)
// clang-format on
