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

// From about here on, the C library's double functions lose the digits of an argument that lies very near a
// multiple of pi / 2.
#define LARGE_ANGLE 1e8

static inline double java_sin(double x) { return fabs(x) < LARGE_ANGLE ? sin(x) : (double)sinl(x); }
static inline double java_cos(double x) { return fabs(x) < LARGE_ANGLE ? cos(x) : (double)cosl(x); }
static inline double java_tan(double x) { return fabs(x) < LARGE_ANGLE ? tan(x) : (double)tanl(x); }

// clang-format off
//    method of Math  leaf               C function
#define JAVA_MATH_FUNCTIONS(X) \
    X(sin,            sine,              java_sin) \
    X(cos,            cosine,            java_cos) \
    X(tan,            tangent,           java_tan) \
    X(exp,            exponential,       exp) \
    X(log,            logarithm,         log) \
    X(log10,          decimal_logarithm, log10)
// clang-format on
