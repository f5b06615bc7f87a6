/* Elementary functions with the same bits on every machine, less than one ulp from the true result.
 *
 * They use only operations that IEEE 754 fixes to the bit. Zeros, infinities and NaN are treated as
 * in C's <math.h>. Processors differ in the NaN that they make, so each function returns NAN. */
#ifndef MATHS_FUNCTIONS_H
#define MATHS_FUNCTIONS_H
#include <stdbool.h>
#include <stdint.h>

double maths_sin(double angle);
double maths_cos(double angle);
double maths_tan(double angle);
double maths_asin(double y);
double maths_acos(double x);
double maths_atan(double x);
double maths_atan2(double y, double x);
double maths_hypot3(double x, double y, double z);

double maths_exp(double x);
double maths_tanh(double x);
double maths_log(double x);
double maths_log2(double x);
double maths_log10(double x);
double maths_pow(double base, double exponent);

#endif
