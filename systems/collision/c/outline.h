/* What the broadphase knows of a shape. An outline may let a pair through, but never loses one. */
#ifndef BC_OUTLINE_H
#define BC_OUTLINE_H
#include "solid.h"

/* An upright box. */
typedef struct { float low[3], high[3]; int32_t shape; } bounds;
/* A solid in floats. Its core is the sum of three arms, indexed by coordinate and then by arm. */
typedef struct { float arm[3][4], centre[3], radius; int32_t shape, kind; } hull;

static inline float lesser_f(float a, float b) { return a < b ? a : b; }
static inline float greater_f(float a, float b) { return a > b ? a : b; }

static inline bool bounds_meet(const bounds *a, const bounds *b) {
    float gap = greater_f(a->low[0] - b->high[0], b->low[0] - a->high[0]);
    for (int k = 1; k < 3; k++)
        gap = greater_f(gap, greater_f(a->low[k] - b->high[k], b->low[k] - a->high[k]));
    return gap <= 0;
}

/* Most shapes that are near but apart are apart along the line through their centres. */
static inline bool hulls_meet(const hull *a, const hull *b) {
    float x = b->centre[0] - a->centre[0], y = b->centre[1] - a->centre[1];
    float z = b->centre[2] - a->centre[2], squared = x * x + y * y + z * z, reach[4];
    for (int i = 0; i < 4; i++)
        reach[i] = fabsf(a->arm[0][i] * x + a->arm[1][i] * y + a->arm[2][i] * z) +
                   fabsf(b->arm[0][i] * x + b->arm[1][i] * y + b->arm[2][i] * z);
    float cores = (reach[0] + reach[2]) + (reach[1] + reach[3]);
    return squared <= cores + (a->radius + b->radius) * sqrtf(squared) + 1e-30f;
}

void outline_shape(const bc_shapes *shapes, int32_t shape, bounds *box, hull *h);
/* The end, in by_group, of the group that starts at `first`. */
int32_t group_end(const bc_shapes *shapes, int32_t first);

#endif
