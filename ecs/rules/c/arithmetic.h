/* Python's arithmetic on int64_t and double, and numpy's on vectors of float32.
 *
 * An operation that can fail returns RULE_OK or a fault, and gives its result through `out`. */
#ifndef RULE_ARITHMETIC_H
#define RULE_ARITHMETIC_H
#include "prelude.h"

#include <math.h>

#include "run.h"

/* A rare function is not inlined, and a rare branch is laid out of the way. Both make a rule quicker
 * to compile as well as to run. */
#ifdef __GNUC__
#define RULE_RARE static __attribute__((noinline, unused))
#define RULE_RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define RULE_RARE static
#define RULE_RARELY(condition) (condition)
#endif

#define RULE_TWO_TO_63 9223372036854775808.0

static inline uint64_t rule_magnitude(int64_t a) { return a < 0 ? 0 - (uint64_t)a : (uint64_t)a; }

#ifdef __GNUC__
#define RULE_CHECKED(name, builtin) \
    static inline int rule_##name(int64_t a, int64_t b, int64_t *out) { \
        return builtin(a, b, out) ? RULE_OVERFLOW : RULE_OK; \
    }
RULE_CHECKED(add, __builtin_add_overflow)
RULE_CHECKED(subtract, __builtin_sub_overflow)
RULE_CHECKED(multiply, __builtin_mul_overflow)
#else
static inline int rule_add(int64_t a, int64_t b, int64_t *out) {
    *out = (int64_t)((uint64_t)a + (uint64_t)b);
    return ((a ^ *out) & (b ^ *out)) < 0 ? RULE_OVERFLOW : RULE_OK;
}

static inline int rule_subtract(int64_t a, int64_t b, int64_t *out) {
    *out = (int64_t)((uint64_t)a - (uint64_t)b);
    return ((a ^ b) & (a ^ *out)) < 0 ? RULE_OVERFLOW : RULE_OK;
}

static inline int rule_multiply(int64_t a, int64_t b, int64_t *out) {
    *out = (int64_t)((uint64_t)a * (uint64_t)b);
    uint64_t x = rule_magnitude(a), y = rule_magnitude(b);
    if ((x | y) >> 31 == 0 || y == 0) return RULE_OK;
    uint64_t largest = (uint64_t)INT64_MAX + ((a < 0) != (b < 0));
    return x > largest / y ? RULE_OVERFLOW : RULE_OK;
}
#endif

static inline int rule_negate(int64_t a, int64_t *out) { return rule_subtract(0, a, out); }

static inline int rule_abs(int64_t a, int64_t *out) {
    *out = (int64_t)rule_magnitude(a);
    return *out < 0 ? RULE_OVERFLOW : RULE_OK;
}

static inline int rule_floor_divide(int64_t a, int64_t b, int64_t *out) {
    if (b == 0) return RULE_ZERO_DIVISOR;
    if (b == -1) return rule_negate(a, out);
    *out = a / b - (a % b != 0 && (a < 0) != (b < 0));
    return RULE_OK;
}

static inline int rule_modulo(int64_t a, int64_t b, int64_t *out) {
    if (b == 0) return RULE_ZERO_DIVISOR;
    int64_t rest = b == -1 ? 0 : a % b;
    *out = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    return RULE_OK;
}

static inline int rule_power(int64_t base, int64_t exponent, int64_t *out) {
    if (exponent < 0) return RULE_NEGATIVE_POWER;
    for (*out = 1; exponent; exponent >>= 1) {
        if (exponent & 1 && rule_multiply(*out, base, out)) return RULE_OVERFLOW;
        if (exponent > 1 && rule_multiply(base, base, &base)) return RULE_OVERFLOW;
    }
    return RULE_OK;
}

static inline int rule_shift_right(int64_t a, int64_t by, int64_t *out) {
    if (by < 0) return RULE_NEGATIVE_SHIFT;
    if (by > 63) by = 63;
    *out = a < 0 ? ~(~a >> by) : a >> by;
    return RULE_OK;
}

static inline int rule_shift_left(int64_t a, int64_t by, int64_t *out) {
    if (by < 0) return RULE_NEGATIVE_SHIFT;
    *out = by > 63 ? 0 : (int64_t)((uint64_t)a << by);
    int64_t back;
    rule_shift_right(*out, by, &back);
    return back == a ? RULE_OK : RULE_OVERFLOW;
}

static inline int64_t rule_min(int64_t a, int64_t b) { return b < a ? b : a; }
static inline int64_t rule_max(int64_t a, int64_t b) { return b > a ? b : a; }

static inline int rule_isqrt(int64_t a, int64_t *out) {
    if (a < 0) return RULE_NEGATIVE_ROOT;
    uint64_t root = (uint64_t)sqrt((double)a);
    while (root * root > (uint64_t)a) root--;
    while ((root + 1) * (root + 1) <= (uint64_t)a) root++;
    *out = (int64_t)root;
    return RULE_OK;
}

static inline int rule_gcd(int64_t a, int64_t b, int64_t *out) {
    uint64_t x = rule_magnitude(a), y = rule_magnitude(b);
    while (y != 0) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    *out = (int64_t)x;
    return *out < 0 ? RULE_OVERFLOW : RULE_OK;
}

static inline int rule_range_length(int64_t start, int64_t stop, int64_t step, int64_t *out) {
    if (step == 0) return RULE_ZERO_STEP;
    uint64_t span = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    bool empty = step > 0 ? stop <= start : stop >= start;
    uint64_t length = empty ? 0 : (span - 1) / rule_magnitude(step) + 1;
    *out = (int64_t)length;
    return *out < 0 ? RULE_OVERFLOW : RULE_OK;
}

static inline int64_t rule_range_item(int64_t start, int64_t step, int64_t index) {
    return (int64_t)((uint64_t)start + (uint64_t)step * (uint64_t)index);
}

static inline int rule_real_divide(double a, double b, double *out) {
    if (b == 0) return RULE_ZERO_DIVISOR;
    *out = a / b;
    return RULE_OK;
}

/* The remainder takes the sign of the divisor, even when it is zero. */
static inline int rule_real_modulo(double a, double b, double *out) {
    if (b == 0) return RULE_ZERO_DIVISOR;
    double rest = fmod(a, b);
    *out = rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
    return RULE_OK;
}

/* Without its remainder, `a` is a multiple of `b`, so their quotient is within rounding of the
 * whole number that is wanted. */
static inline int rule_real_floor_divide(double a, double b, double *out) {
    if (b == 0) return RULE_ZERO_DIVISOR;
    double rest = fmod(a, b), quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0)) quotient -= 1;
    double whole = floor(quotient);
    *out = quotient == 0 ? copysign(0, a / b) : quotient - whole > 0.5 ? whole + 1 : whole;
    return RULE_OK;
}

static inline double rule_real_min(double a, double b) { return b < a ? b : a; }
static inline double rule_real_max(double a, double b) { return b > a ? b : a; }
static inline bool rule_isnan(double a) { return isnan(a); }
static inline bool rule_isinf(double a) { return isinf(a); }
static inline bool rule_isfinite(double a) { return isfinite(a); }

/* The sign of a NaN differs between processors, so it counts as positive. */
static inline double rule_copysign(double a, double b) { return copysign(a, isnan(b) ? 1 : b); }

static inline int rule_sqrt(double a, double *out) {
    if (a < 0) return RULE_NEGATIVE_ROOT;
    *out = sqrt(a);
    return RULE_OK;
}

static inline int rule_fmod(double a, double b, double *out) {
    *out = fmod(a, b);
    return isnan(*out) && !isnan(a) && !isnan(b) ? RULE_DOMAIN : RULE_OK;
}

static inline int rule_remainder(double a, double b, double *out) {
    *out = remainder(a, b);
    if (*out == 0) *out = copysign(0, a);
    return isnan(*out) && !isnan(a) && !isnan(b) ? RULE_DOMAIN : RULE_OK;
}

static inline int rule_trunc(double a, int64_t *out) {
    if (!(a >= -RULE_TWO_TO_63 && a < RULE_TWO_TO_63))
        return isnan(a) ? RULE_NOT_A_NUMBER : RULE_OVERFLOW;
    *out = (int64_t)a;
    return RULE_OK;
}

static inline int rule_floor(double a, int64_t *out) { return rule_trunc(floor(a), out); }
static inline int rule_ceil(double a, int64_t *out) { return rule_trunc(ceil(a), out); }
static inline int rule_round(double a, int64_t *out) { return rule_trunc(rint(a), out); }

/* Python rounds the exact product with the power of ten. The rounded one is on the same side of
 * every half, unless it is one itself; and then what was lost in rounding decides. */
static inline int rule_round_to(double a, int64_t digits, double *out) {
    if (digits < 0 || digits > 22) return RULE_DIGITS;
    double scale = 1;
    while (digits--) scale *= 10;
    double scaled = a * scale, whole = rint(scaled);
    double lost = fabs(scaled - whole) == 0.5 ? fma(a, scale, -scaled) : 0;
    if (lost != 0) whole = copysign(floor(scaled) + (lost > 0), a);
    *out = fabs(scaled) < 0x1p53 ? whole / scale : a;
    return RULE_OK;
}

static inline int rule_square(double a, double *out) {
    *out = a * a;
    return isinf(*out) && isfinite(a) ? RULE_FLOAT_OVERFLOW : RULE_OK;
}

#define RULE_EACH(n, element) \
    vec##n c; \
    for (int i = 0; i < n; i++) c.e[i] = (element); \
    return c;

/* Declares vecN and its operations. */
#define RULE_VECTOR(n) \
    typedef struct { float e[n]; } vec##n; \
    static inline vec##n rule_vec##n##_of(double a) { RULE_EACH(n, (float)a) } \
    static inline vec##n rule_vec##n##_gather(const float *from, int64_t stride) { \
        RULE_EACH(n, from[i * stride]) \
    } \
    static inline void rule_vec##n##_scatter(float *to, int64_t stride, vec##n a) { \
        for (int i = 0; i < n; i++) to[i * stride] = a.e[i]; \
    } \
    static inline vec##n rule_vec##n##_negate(vec##n a) { RULE_EACH(n, -a.e[i]) } \
    static inline vec##n rule_vec##n##_abs(vec##n a) { RULE_EACH(n, fabsf(a.e[i])) } \
    static inline vec##n rule_vec##n##_add(vec##n a, vec##n b) { RULE_EACH(n, a.e[i] + b.e[i]) } \
    static inline vec##n rule_vec##n##_subtract(vec##n a, vec##n b) { \
        RULE_EACH(n, a.e[i] - b.e[i]) \
    } \
    static inline vec##n rule_vec##n##_multiply(vec##n a, vec##n b) { \
        RULE_EACH(n, a.e[i] * b.e[i]) \
    } \
    static inline int rule_vec##n##_divide(vec##n a, vec##n b, vec##n *out) { \
        for (int i = 0; i < n; i++) { \
            if (b.e[i] == 0) return RULE_ZERO_DIVISOR; \
            out->e[i] = a.e[i] / b.e[i]; \
        } \
        return RULE_OK; \
    }

#endif
