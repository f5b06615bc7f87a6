/* The trigonometric functions, their inverses, and hypot.
 *
 * Each function brings its argument near zero, keeping twice a double's precision, and sums a Taylor
 * series there. Replays depend on every bit of the results. */
#include "functions.h"
#include "wide.h"

static const wide HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

/* An angle as whole quarter turns, and a rest of at most an eighth of a turn either way. */
typedef struct { uint32_t quarters; wide rest; } reduced;

/* Reduce an angle as Cody and Waite do:
 * pi/2 in pieces of 33 bits, whose multiples up to 2^20 are exact, and its tail. */
static reduced reduce_small(double angle) {
    static const double PIECES[] = {
        0x1.921fb54400000p+0, 0x1.0b4611a600000p-34, 0x1.3198a2e000000p-69, 0x1.b839a252049c1p-104,
    };
    uint32_t quarters = (uint32_t)(angle * 0x1.45f306dc9c883p-1 + 0.5);
    if (!quarters) return (reduced){0, {angle, 0}}; /* The sums below would give the same bits. */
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

/* Reduce an angle as Payne and Hanek do:
 * the angle is a 53-bit integer times a power of two. In its product with 2/pi,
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
    return (reduced){quarters, tidied(times(part, HALF_PI))};
}

static reduced reduce(double angle) {
    return angle < 0x1p20 ? reduce_small(angle) : reduce_large(angle);
}

static const double SINE_TERMS[] = { /* 1/5!, -1/7!, ... */
    0x1.1111111111111p-7, -0x1.a01a01a01a01ap-13, 0x1.71de3a556c734p-19,
    -0x1.ae64567f544e4p-26, 0x1.6124613a86d09p-33, -0x1.ae7f3e733b81fp-41,
    0x1.952c77030ad4ap-49,
};

static wide sine_near_zero(wide x) {
    double square = x.high * x.high, cube = square * x.high;
    double small = cube * square * polynomial(SINE_TERMS, 7, square) + x.low * (1 - square / 2);
    return (wide){x.high, small - cube / 6};
}

static const double COSINE_TERMS[] = { /* 1/4!, -1/6!, ... */
    0x1.5555555555555p-5, -0x1.6c16c16c16c17p-10, 0x1.a01a01a01a01ap-16,
    -0x1.27e4fb7789f5cp-22, 0x1.1eed8eff8d898p-29, -0x1.93974a8c07c9dp-37,
    0x1.ae7f3e733b81fp-45, -0x1.6827863b97d97p-53,
};

static wide cosine_near_zero(wide x) {
    double square = x.high * x.high;
    wide start = exact_sum(1, -square / 2);
    double small = square * square * polynomial(COSINE_TERMS, 8, square) - x.high * x.low;
    return (wide){start.high, start.low + small};
}

/* The sine of an angle from 0, and some more quarter turns. */
static double turned_sine(double angle, uint32_t quarters) {
    reduced r = reduce(angle);
    quarters += r.quarters;
    double size = rounded(quarters & 1 ? cosine_near_zero(r.rest) : sine_near_zero(r.rest));
    return quarters & 2 ? -size : size;
}

double maths_sin(double angle) {
    return isfinite(angle) ? copysign(1, angle) * turned_sine(fabs(angle), 0) : NAN;
}

double maths_cos(double angle) { return isfinite(angle) ? turned_sine(fabs(angle), 1) : NAN; }

/* The tangent is sine over cosine, and after an odd quarter turn minus cosine over sine. The sine
 * of the rest, r, is r - r^3/6 and a remainder. The cube and the cosine's square are kept wide,
 * since their rounding would add up to more than the quotient's last place. */
double maths_tan(double angle) {
    if (!isfinite(angle)) return NAN;
    if (fabs(angle) < 0x1p-27) return angle;
    reduced r = reduce(fabs(angle));
    wide square = times(r.rest, r.rest), sixth_of_cube = over(times(square, r.rest), (wide){6, 0});
    double fourth = square.high * square.high;
    wide sine = minus(r.rest, sixth_of_cube);
    sine.low += fourth * r.rest.high * polynomial(SINE_TERMS, 7, square.high);
    wide cosine = minus((wide){1, 0}, (wide){square.high / 2, square.low / 2});
    cosine.low += fourth * polynomial(COSINE_TERMS, 8, square.high);
    sine = tidied(sine), cosine = tidied(cosine);
    double size = r.quarters & 1 ? -rounded(over(cosine, sine)) : rounded(over(sine, cosine));
    return copysign(1, angle) * size;
}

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

/* The angle of a point with 0 <= y <= x. Turning it back by the nearest of ARCTANGENTS, whose
 * tangent is t, leaves one with the tangent (y - t x) / (x + t y), which is at most 1/16. */
static wide first_octant(double y, double x) {
    static const double TERMS[] = { /* -1/3, 1/5, ... */
        -0x1.5555555555555p-2, 0x1.999999999999ap-3, -0x1.2492492492492p-3,
        0x1.c71c71c71c71cp-4, -0x1.745d1745d1746p-4, 0x1.3b13b13b13b14p-4,
        -0x1.1111111111111p-4,
    };
    if (y == 0 || isinf(y)) return ARCTANGENTS[y == 0 ? 0 : 8];
    double slope = y / x;
    if (slope < 0x1p-60) return (wide){slope, 0};
    int exponent, eighths = (int)(slope * 8 + 0.5);
    x = frexp(x, &exponent); /* Near 1, no product overflows or underflows. */
    y = ldexp(y, -exponent);
    wide rise = tidied(plus(exact_product(eighths / -8.0, x), y));
    wide run = plus(exact_product(eighths / 8.0, y), x);
    wide tangent = over(rise, run), angle = plus(ARCTANGENTS[eighths], tangent.high);
    double square = tangent.high * tangent.high;
    angle.low += tangent.low + tangent.high * square * polynomial(TERMS, 7, square);
    return angle;
}

/* The angle of a point with y >= 0. */
static wide upper_half(double y, double x) {
    double across = fabs(x);
    wide angle = y > across ? minus(HALF_PI, first_octant(across, y)) : first_octant(y, across);
    return signbit(x) ? minus((wide){2 * HALF_PI.high, 2 * HALF_PI.low}, angle) : angle;
}

double maths_atan2(double y, double x) {
    return isnan(x) || isnan(y) ? NAN : copysign(rounded(upper_half(fabs(y), x)), y);
}

double maths_atan(double x) { return maths_atan2(x, 1); }

/* The other coordinate of a point on the unit circle. Its low part moves the point along one axis,
 * which turns the point's angle by the low part times the given coordinate. */
static wide other_coordinate(double x) {
    return square_root(tidied(minus((wide){1, 0}, exact_product(x, x))));
}

double maths_asin(double y) {
    if (!(fabs(y) <= 1)) return NAN;
    wide x = other_coordinate(y), angle = upper_half(fabs(y), x.high);
    return copysign(angle.high + (angle.low - fabs(y) * x.low), y);
}

double maths_acos(double x) {
    if (!(fabs(x) <= 1)) return NAN;
    wide y = other_coordinate(x), angle = upper_half(y.high, x);
    return angle.high + (angle.low + x * y.low);
}

/* Lengths that are very large or very small are scaled by a power of two, so that no square which
 * matters overflows or underflows. */
double maths_hypot3(double x, double y, double z) {
    if (isinf(x) || isinf(y) || isinf(z)) return INFINITY;
    if (isnan(x) || isnan(y) || isnan(z)) return NAN;
    double size = fabs(x) + fabs(y) + fabs(z);
    double scale = size > 0x1p400 ? 0x1p-600 : size < 0x1p-400 ? 0x1p700 : 1;
    double sides[] = {x * scale, y * scale, z * scale};
    wide sum = {0, 0};
    for (int i = 0; i < 3; i++) {
        wide square = exact_product(sides[i], sides[i]);
        sum = plus(sum, square.high);
        sum.low += square.low;
    }
    return rounded(square_root(sum)) / scale;
}
