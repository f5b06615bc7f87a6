/* Gives the elementary functions the errors of Python's. */
#include "maths.h"

#include <math.h>
#include <stdio.h>

#include "functions.h"

static int refuse(rule_run *run, const char *message) {
    snprintf(run->message, sizeof run->message, "%s", message);
    return RULE_REFUSED;
}

/* Define a native from its result, and its fault or RULE_OK. Both expressions can read `in`. */
#define NATIVE(name, result, fault) \
    int rule_maths_##name(rule_run *run, const rule_word *links, const rule_word *in, \
                          rule_word *out) { \
        (void)run, (void)links; \
        out->real = (result); \
        return (fault); \
    }
#define X in[0].real
#define Y in[1].real
#define REFUSE_IF(outside_domain, message) ((outside_domain) ? refuse(run, message) : RULE_OK)
#define NO_LOGARITHM REFUSE_IF(X <= 0, "only a number above 0 has a logarithm")

static int pow_fault(rule_run *run, double base, double exponent, double result) {
    if (isfinite(result) || !isfinite(base) || !isfinite(exponent)) return RULE_OK;
    if (isnan(result)) return refuse(run, "a negative number has no real fractional power");
    return base == 0 ? refuse(run, "0 has no negative power") : RULE_FLOAT_OVERFLOW;
}

NATIVE(sin, maths_sin(X), REFUSE_IF(isinf(X), "an infinite angle has no sine"))
NATIVE(cos, maths_cos(X), REFUSE_IF(isinf(X), "an infinite angle has no cosine"))
NATIVE(tan, maths_tan(X), REFUSE_IF(isinf(X), "an infinite angle has no tangent"))
NATIVE(asin, maths_asin(X), REFUSE_IF(fabs(X) > 1, "only a number from -1 to 1 has an arcsine"))
NATIVE(acos, maths_acos(X), REFUSE_IF(fabs(X) > 1, "only a number from -1 to 1 has an arccosine"))
NATIVE(atan, maths_atan(X), RULE_OK)
NATIVE(atan2, maths_atan2(in[0].real, in[1].real), RULE_OK)
NATIVE(hypot, maths_hypot3(X, Y, 0), RULE_OK)
NATIVE(hypot3, maths_hypot3(X, Y, in[2].real), RULE_OK)
NATIVE(exp, maths_exp(X), isinf(out->real) && isfinite(X) ? RULE_FLOAT_OVERFLOW : RULE_OK)
NATIVE(tanh, maths_tanh(X), RULE_OK)
NATIVE(log, maths_log(X), NO_LOGARITHM)
NATIVE(log2, maths_log2(X), NO_LOGARITHM)
NATIVE(log10, maths_log10(X), NO_LOGARITHM)
NATIVE(pow, maths_pow(X, Y), pow_fault(run, X, Y, out->real))
NATIVE(power, maths_pow(X, Y),
       X == 0 && Y < 0 && isfinite(Y) ? RULE_ZERO_DIVISOR : pow_fault(run, X, Y, out->real))

void rule_maths_each(rule_native function, const rule_word *rows, int64_t arity, rule_word *results,
                     int64_t count) {
    rule_run run; /* Outside a rule, a run only takes messages. */
    for (int64_t i = 0; i < count; i++) function(&run, NULL, rows + i * arity, results + i);
}

double rule_maths_once(rule_native function, double first, double second, double third) {
    rule_word in[] = {{.real = first}, {.real = second}, {.real = third}}, out;
    rule_maths_each(function, in, 3, &out, 1);
    return out.real;
}
