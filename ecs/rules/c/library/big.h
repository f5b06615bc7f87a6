/* Integers that outgrow 64 bits: as values of 192 bits, or on their way to a mask or a remainder. */
#ifndef RULE_BIG_H
#define RULE_BIG_H
#include "../arithmetic.h"

/* Two's complement, with the lowest limb first. The product of two 64-bit words fits. */
enum { RULE_LIMBS = 3, RULE_BIG_BITS = 64 * RULE_LIMBS };
typedef struct { uint64_t limb[RULE_LIMBS]; } rule_big;

static inline rule_big rule_big_of_word(uint64_t word) { return (rule_big){{word, 0, 0}}; }

static inline rule_big rule_big_of(int64_t a) {
    uint64_t sign = 0 - (uint64_t)(a < 0);
    return (rule_big){{(uint64_t)a, sign, sign}};
}

static inline bool rule_big_negative(rule_big a) { return a.limb[2] >> 63; }
static inline bool rule_big_is_word(rule_big a) { return (a.limb[1] | a.limb[2]) == 0; }
static inline bool rule_big_true(rule_big a) { return a.limb[0] || !rule_big_is_word(a); }

static inline int rule_big_narrow(rule_big a, int64_t *out) {
    *out = (int64_t)a.limb[0];
    uint64_t sign = 0 - (uint64_t)(*out < 0);
    return a.limb[1] == sign && a.limb[2] == sign ? RULE_OK : RULE_OVERFLOW;
}

static inline int rule_big_order_unsigned(rule_big a, rule_big b) {
    for (int i = RULE_LIMBS - 1; i >= 0; i--)
        if (a.limb[i] != b.limb[i]) return a.limb[i] < b.limb[i] ? -1 : 1;
    return 0;
}

static inline int rule_big_order(rule_big a, rule_big b) {
    int signs = rule_big_negative(b) - rule_big_negative(a);
    return signs ? signs : rule_big_order_unsigned(a, b);
}

#define RULE_LIMBWISE(name, op) \
    static inline rule_big rule_big_##name(rule_big a, rule_big b) { \
        return (rule_big){{a.limb[0] op b.limb[0], a.limb[1] op b.limb[1], a.limb[2] op b.limb[2]}}; \
    }
RULE_LIMBWISE(and, &)
RULE_LIMBWISE(or, |)
RULE_LIMBWISE(xor, ^)

static inline rule_big rule_big_invert(rule_big a) { return rule_big_xor(a, rule_big_of(-1)); }

/* a + b + carry, wrapping round. */
static inline rule_big rule_big_sum(rule_big a, rule_big b, bool carry) {
    for (int i = 0; i < RULE_LIMBS; i++) {
        uint64_t sum = a.limb[i] + b.limb[i] + carry;
        carry = carry ? sum <= a.limb[i] : sum < a.limb[i];
        a.limb[i] = sum;
    }
    return a;
}

static inline int rule_big_checked_sum(rule_big a, rule_big b, bool carry, rule_big *out) {
    *out = rule_big_sum(a, b, carry);
    return ((a.limb[2] ^ out->limb[2]) & (b.limb[2] ^ out->limb[2])) >> 63 ? RULE_OVERFLOW : RULE_OK;
}

static inline int rule_big_add(rule_big a, rule_big b, rule_big *out) {
    return rule_big_checked_sum(a, b, false, out);
}

static inline int rule_big_subtract(rule_big a, rule_big b, rule_big *out) {
    return rule_big_checked_sum(a, rule_big_invert(b), true, out);
}

static inline rule_big rule_big_signed(rule_big size, bool negative) {
    return negative ? rule_big_sum(rule_big_invert(size), rule_big_of(0), true) : size;
}

/* The size of a number, to be read as unsigned. */
static inline rule_big rule_big_size(rule_big a) { return rule_big_signed(a, rule_big_negative(a)); }

static inline int rule_big_of_size(rule_big size, bool negative, rule_big *out) {
    *out = rule_big_signed(size, negative);
    return rule_big_negative(*out) == negative || !rule_big_true(size) ? RULE_OK : RULE_OVERFLOW;
}

static inline int rule_big_negate(rule_big a, rule_big *out) {
    return rule_big_subtract(rule_big_of(0), a, out);
}

static inline int rule_big_abs(rule_big a, rule_big *out) {
    return rule_big_of_size(rule_big_size(a), false, out);
}

/* Shift down by any count from 0, with `fill` coming in at the top. */
static inline rule_big rule_big_down(rule_big a, int64_t by, uint64_t fill) {
    for (by = rule_min(by, RULE_BIG_BITS); by >= 64; by -= 64)
        a = (rule_big){{a.limb[1], a.limb[2], fill}};
    if (by == 0) return a;
    return (rule_big){{a.limb[0] >> by | a.limb[1] << (64 - by),
                       a.limb[1] >> by | a.limb[2] << (64 - by), a.limb[2] >> by | fill << (64 - by)}};
}

static inline rule_big rule_big_up(rule_big a, int64_t by) {
    for (by = rule_min(by, RULE_BIG_BITS); by >= 64; by -= 64)
        a = (rule_big){{0, a.limb[0], a.limb[1]}};
    if (by == 0) return a;
    return (rule_big){{a.limb[0] << by, a.limb[1] << by | a.limb[0] >> (64 - by),
                       a.limb[2] << by | a.limb[1] >> (64 - by)}};
}

static inline int rule_big_shift_right(rule_big a, int64_t by, rule_big *out) {
    if (by < 0) return RULE_NEGATIVE_SHIFT;
    *out = rule_big_down(a, by, 0 - (uint64_t)rule_big_negative(a));
    return RULE_OK;
}

static inline int rule_big_shift_left(rule_big a, int64_t by, rule_big *out) {
    if (by < 0) return RULE_NEGATIVE_SHIFT;
    *out = rule_big_up(a, by);
    rule_big back = rule_big_down(*out, by, 0 - (uint64_t)rule_big_negative(*out));
    return rule_big_order(back, a) == 0 ? RULE_OK : RULE_OVERFLOW;
}

/* Long multiplication, in digits of 32 bits. */
RULE_RARE int rule_big_long_multiply(rule_big a, rule_big b, rule_big *out) {
    enum { DIGITS = 2 * RULE_LIMBS };
    rule_big x = rule_big_size(a), y = rule_big_size(b), size;
    uint32_t digits[2 * DIGITS] = {0};
    for (int i = 0; i < DIGITS; i++) {
        uint64_t factor = (uint32_t)(x.limb[i / 2] >> i % 2 * 32), carry = 0;
        for (int j = 0; factor && j < DIGITS; j++, carry >>= 32) {
            carry += factor * (uint32_t)(y.limb[j / 2] >> j % 2 * 32) + digits[i + j];
            digits[i + j] = (uint32_t)carry;
        }
        digits[i + DIGITS] = (uint32_t)carry;
    }
    for (int i = DIGITS; i < 2 * DIGITS; i++)
        if (digits[i]) return RULE_OVERFLOW;
    for (int i = 0; i < RULE_LIMBS; i++)
        size.limb[i] = (uint64_t)digits[2 * i + 1] << 32 | digits[2 * i];
    return rule_big_of_size(size, rule_big_negative(a) != rule_big_negative(b), out);
}

/* Defines an operation that takes the long way only if 64 bits will not do. */
#define RULE_SHORT_FIRST(name) \
    static inline int rule_big_##name(rule_big a, rule_big b, rule_big *out) { \
        int64_t x, y, small; \
        if (rule_big_narrow(a, &x) || rule_big_narrow(b, &y) || rule_##name(x, y, &small)) \
            return rule_big_long_##name(a, b, out); \
        *out = rule_big_of(small); \
        return RULE_OK; \
    }
RULE_SHORT_FIRST(multiply)

static inline int rule_big_power(rule_big base, int64_t exponent, rule_big *out) {
    if (exponent < 0) return RULE_NEGATIVE_POWER;
    for (*out = rule_big_of(1); exponent; exponent >>= 1) {
        if (exponent & 1 && rule_big_multiply(*out, base, out)) return RULE_OVERFLOW;
        if (exponent > 1 && rule_big_multiply(base, base, &base)) return RULE_OVERFLOW;
    }
    return RULE_OK;
}

/* One step of long division by a size: bring down a bit, and gain one in the quotient. */
static inline void rule_big_bring_down(uint64_t bit, rule_big by, rule_big *whole, rule_big *rest) {
    *rest = rule_big_sum(*rest, *rest, bit);
    bool fits = rule_big_order_unsigned(*rest, by) >= 0;
    if (fits) *rest = rule_big_sum(*rest, rule_big_invert(by), true);
    *whole = rule_big_sum(*whole, *whole, fits);
}

static inline rule_big rule_big_divide_sizes(rule_big x, rule_big y, rule_big *rest) {
    if (rule_big_is_word(x) && rule_big_is_word(y)) {
        *rest = rule_big_of_word(x.limb[0] % y.limb[0]);
        return rule_big_of_word(x.limb[0] / y.limb[0]);
    }
    rule_big whole = *rest = rule_big_of(0);
    for (int bit = x.limb[2] ? RULE_BIG_BITS - 1 : 127; bit >= 0; bit--)
        rule_big_bring_down(x.limb[bit / 64] >> bit % 64 & 1, y, &whole, rest);
    return whole;
}

RULE_RARE int rule_big_long_floor_divide(rule_big a, rule_big b, rule_big *out) {
    if (!rule_big_true(b)) return RULE_ZERO_DIVISOR;
    bool negative = rule_big_negative(a) != rule_big_negative(b);
    rule_big rest, whole = rule_big_divide_sizes(rule_big_size(a), rule_big_size(b), &rest);
    whole = rule_big_sum(whole, rule_big_of(0), negative && rule_big_true(rest));
    return rule_big_of_size(whole, negative, out);
}

RULE_RARE int rule_big_long_modulo(rule_big a, rule_big b, rule_big *out) {
    if (!rule_big_true(b)) return RULE_ZERO_DIVISOR;
    rule_big rest;
    rule_big_divide_sizes(rule_big_size(a), rule_big_size(b), &rest);
    *out = rule_big_signed(rest, rule_big_negative(a));
    if (rule_big_true(rest) && rule_big_negative(a) != rule_big_negative(b))
        *out = rule_big_sum(*out, b, false);
    return RULE_OK;
}

RULE_SHORT_FIRST(floor_divide)
RULE_SHORT_FIRST(modulo)

/* Round a size once. Any bit that is shifted out sets the lowest one, which breaks a tie. */
static inline double rule_big_round(rule_big size, bool inexact, double scale) {
    for (; !rule_big_is_word(size); scale *= 2) {
        inexact |= size.limb[0] & 1;
        size = rule_big_down(size, 1, 0);
    }
    return (double)(size.limb[0] | inexact) * scale;
}

static inline double rule_big_real(rule_big a) {
    return rule_big_round(rule_big_size(a), false, rule_big_negative(a) ? -1 : 1);
}

/* Python rounds the exact quotient once, so divide until it has more bits than a double. */
RULE_RARE int rule_big_divide(rule_big a, rule_big b, double *out) {
    if (!rule_big_true(b)) return RULE_ZERO_DIVISOR;
    rule_big y = rule_big_size(b), rest;
    bool power_of_two = !rule_big_true(rule_big_and(y, rule_big_sum(y, rule_big_of(-1), false)));
    if (power_of_two || !rule_big_true(a)) {
        *out = rule_big_real(a) / rule_big_real(b);
        return RULE_OK;
    }
    rule_big whole = rule_big_divide_sizes(rule_big_size(a), y, &rest);
    double scale = rule_big_negative(a) != rule_big_negative(b) ? -1 : 1;
    for (; rule_big_is_word(whole) && whole.limb[0] >> 56 == 0; scale /= 2)
        rule_big_bring_down(0, y, &whole, &rest);
    *out = rule_big_round(whole, rule_big_true(rest), scale);
    return RULE_OK;
}

/* Doubles divide integers exactly enough below 2^53. */
static inline int rule_divide(int64_t a, int64_t b, double *out) {
    if ((rule_magnitude(a) | rule_magnitude(b)) >> 53)
        return rule_big_divide(rule_big_of(a), rule_big_of(b), out);
    return rule_real_divide((double)a, (double)b, out);
}

/* Under a mask, only the low 64 bits of a sum, a product, a power or a left shift matter. */
static inline int rule_wrapped_shift(int64_t a, int64_t by, int64_t *out) {
    *out = by < 0 || by > 63 ? 0 : (int64_t)((uint64_t)a << by);
    return by < 0 ? RULE_NEGATIVE_SHIFT : RULE_OK;
}

static inline int rule_wrapped_power(int64_t base, int64_t exponent, int64_t *out) {
    if (exponent < 0) return RULE_NEGATIVE_POWER;
    uint64_t power = 1;
    for (uint64_t square = (uint64_t)base; exponent; exponent >>= 1, square *= square)
        if (exponent & 1) power *= square;
    *out = (int64_t)power;
    return RULE_OK;
}

/* Under `% modulus`, any number with the right remainder will do. Each of these gives the true
 * result if that fits 64 bits. A modulus of 0 is left for the remainder itself to report. */
static inline int64_t rule_residue(rule_big a, int64_t modulus) {
    rule_big rest = rule_big_of(0);
    rule_big_modulo(a, rule_big_of(modulus), &rest);
    return (int64_t)rest.limb[0];
}

#define RULE_RESIDUE(name) \
    RULE_RARE int64_t rule_long_residue_##name(int64_t a, int64_t b, int64_t modulus) { \
        rule_big exact = rule_big_of(0); \
        rule_big_##name(rule_big_of(a), rule_big_of(b), &exact); \
        return rule_residue(exact, modulus); \
    } \
    static inline int64_t rule_residue_##name(int64_t a, int64_t b, int64_t modulus) { \
        int64_t small; \
        return rule_##name(a, b, &small) ? rule_long_residue_##name(a, b, modulus) : small; \
    }
RULE_RESIDUE(add)
RULE_RESIDUE(subtract)
RULE_RESIDUE(multiply)

static inline int rule_residue_power(int64_t base, int64_t exponent, int64_t modulus, int64_t *out) {
    if (exponent < 0) return RULE_NEGATIVE_POWER;
    for (*out = 1; exponent; exponent >>= 1) {
        if (exponent & 1) *out = rule_residue_multiply(*out, base, modulus);
        if (exponent > 1) base = rule_residue_multiply(base, base, modulus);
    }
    return RULE_OK;
}

#endif
