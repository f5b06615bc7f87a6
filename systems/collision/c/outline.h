/* An outline is what the broadphase knows of a shape: its bounding box and its hull. Outlines may meet
 * where the shapes do not, but never the other way round. */
#ifndef BC_OUTLINE_H
#define BC_OUTLINE_H
#include "solid.h"

/* A shape's axis-aligned bounding box. */
typedef struct { float low[3], high[3]; int32_t shape; } bounds;
/* A hull is a solid in floats, in one cache line. Its core is the sum of three arms about its centre;
 * `along[k]` has coordinate k of each arm, and then of the centre. */
typedef struct { float along[3][4], radius; int32_t shape, kind, padding; } hull;
enum { CENTRE = 3 };

/* Ask for memory that will soon be read. Large scenes otherwise spend half their time waiting. */
static inline void prefetch(const void *address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#endif
}

static inline float lesser_f(float a, float b) { return a < b ? a : b; }
static inline float greater_f(float a, float b) { return a > b ? a : b; }

static inline bool bounds_meet(const bounds *a, const bounds *b) {
    float gap = greater_f(a->low[0] - b->high[0], b->low[0] - a->high[0]);
    for (int k = 1; k < 3; k++)
        gap = greater_f(gap, greater_f(a->low[k] - b->high[k], b->low[k] - a->high[k]));
    return gap <= 0;
}

static inline void bounds_enclose(bounds *all, const bounds *box) {
    for (int k = 0; k < 3; k++) {
        all->low[k] = lesser_f(all->low[k], box->low[k]);
        all->high[k] = greater_f(all->high[k], box->high[k]);
    }
}

/* Most shapes that are near but apart are apart along the line through their centres. */
static inline bool hulls_meet(const hull *a, const hull *b) {
    float x = b->along[0][CENTRE] - a->along[0][CENTRE];
    float y = b->along[1][CENTRE] - a->along[1][CENTRE];
    float z = b->along[2][CENTRE] - a->along[2][CENTRE];
    float squared = x * x + y * y + z * z, reach[4], cores;
    /* reach[CENTRE] is of no use, but four numbers at once are one vector instruction. */
    for (int i = 0; i < 4; i++)
        reach[i] = fabsf(a->along[0][i] * x + a->along[1][i] * y + a->along[2][i] * z) +
                   fabsf(b->along[0][i] * x + b->along[1][i] * y + b->along[2][i] * z);
    for (int i = 0; i < 4; i++) reach[i] *= (float)(i != CENTRE);
    cores = (reach[0] + reach[2]) + (reach[1] + reach[3]);
    return squared <= cores + (a->radius + b->radius) * sqrtf(squared) + 1e-30f;
}

/* A box is wider than `extent` by more than all the rounding to float can take away. `whole` is
 * the sum of the shape's sizes. */
static inline void bound_axis(bounds *box, int k, const float *centre, const float *extent, float whole) {
    float reach = extent[k] * 1.000001f + (fabsf(centre[k]) * 2e-7f + whole * 1e-12f + 1e-37f);
    box->low[k] = centre[k] - reach;
    box->high[k] = centre[k] + reach;
    assert(box->low[k] < centre[k] && centre[k] < box->high[k]);
}

/* As a loop, gcc passes the extents through memory, and the loads stall. */
static inline bounds bounds_around(const float *centre, const float *extent, float whole,
                                   int32_t shape) {
    bounds box = {.shape = shape};
    bound_axis(&box, 0, centre, extent, whole);
    bound_axis(&box, 1, centre, extent, whole);
    bound_axis(&box, 2, centre, extent, whole);
    return box;
}

void outline_shape(const bc_shapes *shapes, int32_t shape, bounds *box, hull *h);

/* Work out a shape's bounding box without its hull, which for a sphere is far less work. */
static inline void bound_shape(const bc_shapes *shapes, int32_t shape, bounds *box) {
    if (shapes->kind[shape] == BC_SPHERE) {
        float radius = shapes->size[3 * (size_t)shape], extent[3] = {radius, radius, radius};
        *box = bounds_around(shapes->position + 3 * (size_t)shape, extent, radius, shape);
    } else {
        hull unused;
        outline_shape(shapes, shape, box, &unused);
    }
}

/* The end, in by_group, of the group that starts at `first`. */
int32_t group_end(const bc_shapes *shapes, int32_t first);

#endif
