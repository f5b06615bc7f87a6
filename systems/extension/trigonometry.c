/* Sine, cosine and arctangent with the same bits on every machine.
 *
 * They use only operations that IEEE 754 fixes to the bit. Each brings its argument near zero,
 * keeping twice a double's precision, and sums a Taylor series there. */
#include <math.h>
#include <stdio.h>

#include "systems.h"

/* The number high + low, where low is about what rounding took from high. */
typedef struct { double high, low; } wide;

static const wide HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/* Knuth's sum, and Dekker's product from halves of 26 bits. Neither loses anything. */
static wide exact_sum(double a, double b) {
    double sum = a + b, of_b = sum - a;
    return (wide){sum, (a - (sum - of_b)) + (b - of_b)};
}

static wide halves(double a) {
    double spread = a * (0x1p27 + 1), high = spread - (spread - a);
    return (wide){high, a - high};
}

static wide exact_product(double a, double b) {
    wide x = halves(a), y = halves(b);
    double product = a * b;
    double lost = (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low;
    return (wide){product, lost};
}

static wide plus(wide a, double b) {
    wide sum = exact_sum(a.high, b);
    return (wide){sum.high, sum.low + a.low};
}

static wide minus(wide a, wide b) { return plus((wide){a.high, a.low - b.low}, -b.high); }
static wide tidied(wide a) { return exact_sum(a.high, a.low); }

static double polynomial(const double *terms, int count, double x) {
    double sum = terms[--count];
    while (count) sum = sum * x + terms[--count];
    return sum;
}

/* An angle as whole quarter turns, and a rest of at most an eighth of a turn either way. */
typedef struct { uint32_t quarters; wide rest; } reduced;

/* Cody and Waite: pi/2 in pieces of 33 bits, whose multiples up to 2^20 are exact, and its tail. */
static reduced reduce_small(double angle) {
    static const double PIECES[] = {
        0x1.921fb54400000p+0, 0x1.0b4611a600000p-34, 0x1.3198a2e000000p-69, 0x1.b839a252049c1p-104,
    };
    uint32_t quarters = (uint32_t)(angle * 0x1.45f306dc9c883p-1 + 0.5);
    wide rest = exact_sum(angle - quarters * PIECES[0], -(quarters * PIECES[1]));
    rest = plus(rest, -(quarters * PIECES[2]));
    rest.low -= quarters * PIECES[3];
    return (reduced){quarters, tidied(rest)};
}

/* The bits of 2/pi, starting 64 places before the point. */
static const uint32_t TWO_OVER_PI[] = {
    0x00000000, 0x00000000, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
    0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
    0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
    0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB,
};

/* Payne and Hanek: the angle is a 53-bit integer times a power of two. In its product with 2/pi,
 * the early bits of 2/pi give only whole turns, and the late ones too little to matter. So multiply
 * by the 192 between, as integers. The top two bits count quarters, and the others are a fraction
 * of one. No double lies within 2^-62 of a whole quarter, so enough of them are left. */
static reduced reduce_large(double angle) {
    enum { LIMBS = 6 };
    int exponent;
    uint64_t whole = (uint64_t)(frexp(angle, &exponent) * 0x1p53);
    int skipped = 64 + (exponent - 53) - 2;
    uint32_t product[LIMBS] = {0}; /* the highest first */
    for (int half = 0; half < 2; half++) {
        uint64_t factor = (uint32_t)(whole >> 32 * half), carry = 0;
        for (int i = LIMBS - 1; i >= half; i--) {
            const uint32_t *words = TWO_OVER_PI + skipped / 32 + i;
            uint32_t limb = (uint32_t)(((uint64_t)words[0] << 32 | words[1]) >> (32 - skipped % 32));
            carry += factor * limb + product[i - half];
            product[i - half] = (uint32_t)carry;
            carry >>= 32;
        }
    }
    uint32_t quarters = (product[0] + (1u << 29)) >> 30;
    double first = (product[0] & ((1u << 30) - 1)) * 0x1p-30, unit = 0x1p-30;
    wide part = {first < 0.5 ? first : first - 1, 0};
    for (int i = 1; i < LIMBS; i++) part = plus(part, product[i] * (unit *= 0x1p-32));
    wide rest = exact_product(part.high, HALF_PI.high);
    rest.low += part.high * HALF_PI.low + part.low * HALF_PI.high;
    return (reduced){quarters, tidied(rest)};
}

static double sine_near_zero(wide x) {
    static const double TERMS[] = {
        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,          -1.0 / 39916800,
        1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000,
    };
    double square = x.high * x.high, cube = square * x.high;
    double small = cube * square * polynomial(TERMS, 7, square) + x.low * (1 - square / 2);
    return x.high + (small - cube / 6);
}

static double cosine_near_zero(wide x) {
    static const double TERMS[] = {
        1.0 / 24,        -1.0 / 720,         1.0 / 40320,          -1.0 / 3628800,
        1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000, -1.0 / 6402373705728000,
    };
    double square = x.high * x.high;
    wide start = exact_sum(1, -square / 2);
    double small = square * square * polynomial(TERMS, 8, square) - x.high * x.low;
    return start.high + (start.low + small);
}

/* The sine of an angle from 0, and some more quarter turns. */
static double turned_sine(double angle, uint32_t quarters) {
    reduced r = angle < 0x1p20 ? reduce_small(angle) : reduce_large(angle);
    quarters += r.quarters;
    double size = quarters & 1 ? cosine_near_zero(r.rest) : sine_near_zero(r.rest);
    return quarters & 2 ? -size : size;
}

/* Processors differ in the NaN that they make, so these return one of their own. */
double systems_sin(double angle) {
    return isfinite(angle) ? copysign(1, angle) * turned_sine(fabs(angle), 0) : NAN;
}

double systems_cos(double angle) { return isfinite(angle) ? turned_sine(fabs(angle), 1) : NAN; }

/* The arctangents of 0/8 to 8/8. */
static const wide ARCTANGENTS[] = {
    {0, 0},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

/* The angle of a point with 0 <= y <= x. Turning it back by the nearest of those angles, whose
 * tangent is t, leaves one with the tangent (y - t x) / (x + t y), which is at most 1/16. */
static wide first_octant(double y, double x) {
    static const double TERMS[] = {
        -1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15,
    };
    if (y == 0 || isinf(y)) return ARCTANGENTS[y == 0 ? 0 : 8];
    double slope = y / x;
    if (slope < 0x1p-60) return (wide){slope, 0};
    int exponent, eighths = (int)(slope * 8 + 0.5);
    x = frexp(x, &exponent); /* Near 1, no product overflows or underflows. */
    y = ldexp(y, -exponent);
    wide rise = tidied(plus(exact_product(eighths / -8.0, x), y));
    wide run = plus(exact_product(eighths / 8.0, y), x);
    double tangent = rise.high / run.high, square = tangent * tangent;
    wide left = minus(rise, exact_product(tangent, run.high));
    double lost = (left.high + left.low - tangent * run.low) / run.high;
    wide angle = plus(ARCTANGENTS[eighths], tangent);
    angle.low += lost + tangent * square * polynomial(TERMS, 7, square);
    return angle;
}

double systems_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    double across = fabs(x), up = fabs(y);
    wide angle = up > across ? minus(HALF_PI, first_octant(across, up)) : first_octant(up, across);
    if (signbit(x)) angle = minus((wide){2 * HALF_PI.high, 2 * HALF_PI.low}, angle);
    return copysign(angle.high + angle.low, y);
}

void systems_sin_each(double *angles, int64_t count) {
    for (int64_t i = 0; i < count; i++) angles[i] = systems_sin(angles[i]);
}

void systems_cos_each(double *angles, int64_t count) {
    for (int64_t i = 0; i < count; i++) angles[i] = systems_cos(angles[i]);
}

void systems_atan2_each(double *y, const double *x, int64_t count) {
    for (int64_t i = 0; i < count; i++) y[i] = systems_atan2(y[i], x[i]);
}

static int refuse_infinity(rule_run *run, const char *function) {
    snprintf(run->message, sizeof run->message, "an infinite angle has no %s", function);
    return RULE_REFUSED;
}

int systems_rule_sin(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    (void)links;
    out->real = systems_sin(in->real);
    return isinf(in->real) ? refuse_infinity(run, "sine") : RULE_OK;
}

int systems_rule_cos(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    (void)links;
    out->real = systems_cos(in->real);
    return isinf(in->real) ? refuse_infinity(run, "cosine") : RULE_OK;
}

int systems_rule_atan2(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    (void)run, (void)links;
    out->real = systems_atan2(in[0].real, in[1].real);
    return RULE_OK;
}
