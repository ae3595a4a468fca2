#include <errno.h>
#include <pthread.h>
#include <stdint.h>

typedef struct {
    double first;
    int64_t second;
} Mixed;

typedef struct {
    float x, y, z;
} Floats;

typedef struct {
    int64_t values[5];
} Large;

typedef double Many(int8_t, float, int16_t, double, int32_t, float, int64_t, double, uint16_t, float, int32_t,
                    double, int64_t, float, int8_t, double, float, int32_t, double);

double many(int8_t a, float b, int16_t c, double d, int32_t e, float f, int64_t g, double h, uint16_t i,
            float j, int32_t k, double l, int64_t m, float n, int8_t o, double p, float q, int32_t r,
            double s) {
    double values[] = {a, b, c, d, e, f, (double)g, h, i, j, k, l, (double)m, n, o, p, q, r, s}, sum = 0;
    for (unsigned each = 0; each < sizeof values / sizeof *values; each++) sum = 2 * sum + values[each];
    return sum;
}

double call_many(Many *function) {
    return function(-1, 2.5F, -3, 4.5, -5, 6.5F, -7, 8.5, 65535, 10.5F, -11, 12.5, 1LL << 40, 14.5F, -15,
                    16.5, 17.5F, -18, 19.5);
}

Mixed mixed(Mixed value) { return (Mixed){value.first * 2, value.second + 1}; }
Floats floats(Floats value) { return (Floats){value.z, value.x, value.y}; }
Large large(Large value) { return (Large){{value.values[4], 1, 2, 3, value.values[0]}}; }

Mixed call_mixed(Mixed (*function)(Mixed), Mixed value) { return mixed(function(value)); }
Floats call_floats(Floats (*function)(Floats), Floats value) { return floats(function(value)); }
Large call_large(Large (*function)(Large), Large value) { return large(function(value)); }

// The last array is passed on the stack.
int8_t add_and_fail(int32_t *to, int a, int b, int c, int d, int e, const int32_t *from) {
    *to += *from;
    errno = a + b + c + d + e;
    return -2;
}

static void *call_twice(void *function) {
    ((void (*)(void))function)();
    ((void (*)(void))function)();
    return NULL;
}

void call_on_new_thread(void *function) {
    pthread_t thread;
    pthread_create(&thread, NULL, call_twice, function);
    pthread_join(thread, NULL);
}

long dirty_index(const int *table, double factor, int index) {
    return (long)(table[index] * factor) - (1L << 40);
}
