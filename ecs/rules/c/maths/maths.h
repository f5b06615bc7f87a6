/* The elementary functions as natives. The build hands this file to cffi, less its preprocessor
 * lines. */
#ifndef RULE_MATHS_H
#define RULE_MATHS_H
#include "run.h"

/* An elementary function takes one to three reals, and returns a fault where Python's raises. Even
 * then it gives a result: NaN or an infinity, as numpy does. */
typedef int rule_maths(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
rule_maths rule_maths_sin, rule_maths_cos, rule_maths_tan, rule_maths_asin, rule_maths_acos,
    rule_maths_atan, rule_maths_atan2, rule_maths_hypot, rule_maths_hypot3, rule_maths_exp,
    rule_maths_tanh, rule_maths_log, rule_maths_log2, rule_maths_log10, rule_maths_pow,
    rule_maths_power;

/* Call a native outside any rule, and ignore its faults: once, or for each row of `arity` reals. */
double rule_maths_once(rule_native function, double first, double second, double third);
void rule_maths_each(rule_native function, const rule_word *rows, int64_t arity, rule_word *results,
                     int64_t count);

#endif
