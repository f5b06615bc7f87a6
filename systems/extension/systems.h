/* What Python calls or links. The build hands this file to cffi, less its preprocessor lines. */
#ifndef SYSTEMS_H
#define SYSTEMS_H
#include "run.h"

/* A native system. Its links are the queries (Position, Velocity) and (Velocity, Gravity), and the
 * step on each axis. */
int systems_move(rule_run *run);

/* The sine and cosine of an infinity are NaN. */
double systems_sin(double angle);
double systems_cos(double angle);
double systems_atan2(double y, double x);

/* The same for columns. The results replace the first. */
void systems_sin_each(double *angles, int64_t count);
void systems_cos_each(double *angles, int64_t count);
void systems_atan2_each(double *y, const double *x, int64_t count);

/* The same as native functions, which refuse an infinite angle. */
int systems_rule_sin(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int systems_rule_cos(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int systems_rule_atan2(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);

#endif
