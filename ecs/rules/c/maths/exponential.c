/* Exponentials, logarithms and powers.
 *
 * Each function is worked out to 60 bits or more and rounded once, so a result that a double can
 * hold is exact. Replays depend on every bit of the results. */
#include <string.h>

#include "functions.h"
#include "wide.h"

/* ln 2. Its high part has 36 bits, so that its multiples up to 2^17 are exact. */
static const wide LN_2 = {0x1.62e42fefa0000p-1, 0x1.cf79abc9e3b3ap-40};
static const wide LOG2_E = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
static const wide LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};

/* 2^(0/16) to 2^(15/16). */
static const wide POWERS[] = {
    {0x1.0000000000000p+0, 0},
    {0x1.0b5586cf9890fp+0, 0x1.8a62e4adc610bp-54},
    {0x1.172b83c7d517bp+0, -0x1.19041b9d78a76p-55},
    {0x1.2387a6e756238p+0, 0x1.9b07eb6c70573p-54},
    {0x1.306fe0a31b715p+0, 0x1.6f46ad23182e4p-55},
    {0x1.3dea64c123422p+0, 0x1.ada0911f09ebcp-55},
    {0x1.4bfdad5362a27p+0, 0x1.d4397afec42e2p-56},
    {0x1.5ab07dd485429p+0, 0x1.6324c054647adp-54},
    {0x1.6a09e667f3bcdp+0, -0x1.bdd3413b26456p-54},
    {0x1.7a11473eb0187p+0, -0x1.41577ee04992fp-55},
    {0x1.8ace5422aa0dbp+0, 0x1.6e9f156864b27p-54},
    {0x1.9c49182a3f090p+0, 0x1.c7c46b071f2bep-56},
    {0x1.ae89f995ad3adp+0, 0x1.7a1cd345dcc81p-54},
    {0x1.c199bdd85529cp+0, 0x1.11065895048ddp-55},
    {0x1.d5818dcfba487p+0, 0x1.2ed02d75b3707p-55},
    {0x1.ea4afa2a490dap+0, -0x1.e9c23179c2893p-54},
};

/* The natural logarithms of 24/32 to 48/32. */
static const wide LOGARITHMS[] = {
    {-0x1.269621134db92p-2, -0x1.e0efadd9db02bp-56},
    {-0x1.f991c6cb3b379p-3, -0x1.f665066f980a2p-57},
    {-0x1.a93ed3c8ad9e3p-3, -0x1.bcafa9de97203p-57},
    {-0x1.5bf406b543db2p-3, 0x1.1f5b44c0df7e7p-61},
    {-0x1.1178e8227e47cp-3, 0x1.0e63a5f01c691p-58},
    {-0x1.9335e5d594989p-4, 0x1.478a85704ccb7p-58},
    {-0x1.08598b59e3a07p-4, 0x1.dd7009902bf32p-58},
    {-0x1.0415d89e74444p-5, -0x1.c05cf1d753622p-59},
    {0, 0},
    {0x1.f829b0e783300p-6, 0x1.33e3f04f1ef23p-60},
    {0x1.f0a30c01162a6p-5, 0x1.85f325c5bbacdp-59},
    {0x1.6f0d28ae56b4cp-4, -0x1.906d99184b992p-58},
    {0x1.e27076e2af2e6p-4, -0x1.61578001e0162p-60},
    {0x1.29552f81ff523p-3, 0x1.301771c407dbfp-57},
    {0x1.5ff3070a793d4p-3, -0x1.bc60efafc6f6ep-58},
    {0x1.9525a9cf456b4p-3, 0x1.d904c1d4e2e26p-57},
    {0x1.c8ff7c79a9a22p-3, -0x1.4f689f8434012p-57},
    {0x1.fb9186d5e3e2bp-3, -0x1.caaae64f21acbp-57},
    {0x1.1675cababa60ep-2, 0x1.ce63eab883717p-61},
    {0x1.2e8e2bae11d31p-2, -0x1.8f4cdb95ebdf9p-56},
    {0x1.4618bc21c5ec2p-2, 0x1.f42decdeccf1dp-56},
    {0x1.5d1bdbf5809cap-2, 0x1.4236383dc7fe1p-56},
    {0x1.739d7f6bbd007p-2, -0x1.8c76ceb014b04p-56},
    {0x1.89a3386c1425bp-2, -0x1.29639dfbbf0fbp-56},
    {0x1.9f323ecbf984cp-2, -0x1.a92e513217f5cp-59},
};

/* 2 to a power from -1022 to 1023. C libraries differ in how ldexp rounds a subnormal result. */
static double two_to(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* e^x divided by 2^*exponent, for |x| < 750. Whole sixteenths of ln 2 are taken out of x and looked
 * up in POWERS. That leaves a rest of at most 0.022 for the Taylor series. */
static wide scaled_exp(wide x, int *exponent) {
    static const double TERMS[] = { /* 1/2!, 1/3!, ... */
        0x1.0000000000000p-1, 0x1.5555555555555p-3, 0x1.5555555555555p-5, 0x1.1111111111111p-7,
        0x1.6c16c16c16c17p-10, 0x1.a01a01a01a01ap-13, 0x1.a01a01a01a01ap-16, 0x1.71de3a556c734p-19,
    };
    int sixteenths = (int)(x.high * LOG2_E.high * 16 + copysign(0.5, x.high));
    int index = (int)((unsigned)sixteenths % 16);
    *exponent = (sixteenths - index) / 16;
    double twos = sixteenths * 0x1p-4;
    wide rest = exact_sum(x.high - twos * LN_2.high, x.low - twos * LN_2.low);
    rest.low += rest.high * (rest.low + rest.high * polynomial(TERMS, 8, rest.high));
    wide power = POWERS[index], gain = times(power, rest), sum = plus(gain, power.high);
    sum.low += power.low;
    return sum;
}

static double rounded_exp(wide x) {
    if (!(fabs(x.high) < 750)) return x.high > 0 ? INFINITY : x.high < 0 ? 0 : NAN;
    int exponent;
    double scaled = rounded(scaled_exp(x, &exponent));
    return scaled * two_to(exponent / 2) * two_to(exponent - exponent / 2);
}

double maths_exp(double x) { return rounded_exp((wide){x, 0}); }

/* tanh x = (e^2x - 1) / (e^2x + 1), which rounds to x near zero, and to 1 past 20. */
double maths_tanh(double x) {
    if (isnan(x)) return NAN;
    if (fabs(x) < 0x1p-27) return x;
    if (fabs(x) > 20) return copysign(1, x);
    int exponent;
    wide power = scaled_exp((wide){2 * fabs(x), 0}, &exponent);
    double one = two_to(-exponent);
    return copysign(rounded(over(tidied(plus(power, -one)), tidied(plus(power, one)))), x);
}

/* The natural logarithm of a finite x > 0. With x = 2^k m, and c the multiple of 1/32 nearest to m,
 * it is k ln 2 + ln c + 2 atanh s, where s = (m - c) / (m + c) is at most 1/96. Keeping m between
 * 0.75 and 1.5 makes the first two terms zero when x is near 1, so that nothing cancels. */
static wide wide_log(double x) {
    static const double TERMS[] = { /* 2/3, 2/5, ... */
        0x1.5555555555555p-1, 0x1.999999999999ap-2, 0x1.2492492492492p-2, 0x1.c71c71c71c71cp-3,
        0x1.745d1745d1746p-3,
    };
    int k;
    double m = frexp(x, &k);
    if (m < 0.75) m *= 2, k--;
    int nearest = (int)(m * 32 + 0.5);
    double c = nearest * 0x1p-5;
    wide s = over((wide){m - c, 0}, exact_sum(m, c)), of_c = LOGARITHMS[nearest - 24];
    double square = s.high * s.high;
    wide sum = plus(exact_sum(k * LN_2.high, of_c.high), 2 * s.high);
    sum.low += k * LN_2.low + of_c.low + 2 * s.low * (1 + square);
    return tidied(plus(sum, s.high * square * polynomial(TERMS, 5, square)));
}

static double logarithm(double x, wide of_e) {
    if (x > 0 && isfinite(x)) return rounded(times(wide_log(x), of_e));
    return x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
}

double maths_log(double x) { return logarithm(x, (wide){1, 0}); }
double maths_log2(double x) { return logarithm(x, LOG2_E); }
double maths_log10(double x) { return logarithm(x, LOG10_E); }

/* The power of a base of at least 0, to an exponent that is neither 0 nor NaN. */
static double unsigned_pow(double base, double exponent) {
    if (base == 1) return 1;
    /* One operation of IEEE 754 is quicker than a logarithm, and always rounds correctly. */
    if (exponent == 2) return base * base;
    if (exponent == 0.5) return sqrt(base);
    if (exponent == -1) return 1 / base;
    /* Even the doubles next to 1 leave the range of doubles before their 2^64th power. */
    if (base == 0 || isinf(base) || fabs(exponent) > 0x1p64)
        return (base > 1) == (exponent > 0) ? INFINITY : 0;
    return rounded_exp(times(wide_log(base), (wide){exponent, 0}));
}

double maths_pow(double base, double exponent) {
    if (exponent == 0 || base == 1) return 1;
    if (isnan(base) || isnan(exponent)) return NAN;
    double size = unsigned_pow(fabs(base), exponent);
    if (!signbit(base) || fabs(exponent) >= 0x1p53) return size;
    int64_t whole = (int64_t)exponent;
    if ((double)whole == exponent) return whole % 2 ? -size : size;
    return base == 0 || isinf(base) ? size : NAN;
}
