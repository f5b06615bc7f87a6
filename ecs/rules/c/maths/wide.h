/* Double-double arithmetic: numbers with twice a double's precision. */
#ifndef MATHS_WIDE_H
#define MATHS_WIDE_H
#include <math.h>

/* The number high + low, where low is about what rounding took from high. */
typedef struct { double high, low; } wide;

/* Knuth's sum, and Dekker's product from halves of 26 bits. Both are exact. */
static inline wide exact_sum(double a, double b) {
    double sum = a + b, of_b = sum - a;
    return (wide){sum, (a - (sum - of_b)) + (b - of_b)};
}

static inline wide halves(double a) {
    double spread = a * (0x1p27 + 1), high = spread - (spread - a);
    return (wide){high, a - high};
}

static inline wide exact_product(double a, double b) {
    wide x = halves(a), y = halves(b);
    double product = a * b;
    double lost = (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low;
    return (wide){product, lost};
}

static inline wide plus(wide a, double b) {
    wide sum = exact_sum(a.high, b);
    return (wide){sum.high, sum.low + a.low};
}

static inline wide minus(wide a, wide b) { return plus((wide){a.high, a.low - b.low}, -b.high); }
static inline wide tidied(wide a) { return exact_sum(a.high, a.low); }

static inline double rounded(wide a) { return a.high + a.low; }

/* Products, quotients and roots are good to about 100 bits, if their arguments are tidied. */
static inline wide times(wide a, wide b) {
    wide product = exact_product(a.high, b.high);
    product.low += a.high * b.low + a.low * b.high;
    return product;
}

static inline wide over(wide a, wide b) {
    double quotient = a.high / b.high;
    wide left = minus(a, exact_product(quotient, b.high));
    return (wide){quotient, (left.high + left.low - quotient * b.low) / b.high};
}

static inline wide square_root(wide a) {
    double root = sqrt(a.high);
    if (root == 0) return (wide){0, 0};
    return (wide){root, rounded(minus(a, exact_product(root, root))) / (2 * root)};
}

/* terms[0] + terms[1] x + ... The terms are written out in hexadecimal, because MSVC's /fp:strict
 * refuses a division in a static initialiser. */
static inline double polynomial(const double *terms, int count, double x) {
    double sum = terms[--count];
    while (count) sum = sum * x + terms[--count];
    return sum;
}

#endif
