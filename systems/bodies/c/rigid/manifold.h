/* Where two solids touch, or will within a tick. */
#ifndef BODIES_MANIFOLD_H
#define BODIES_MANIFOLD_H
#include "bodies.h"
#include "solid.h"
#include "solver/solver.h"

/* The normal points from a to b. It and the points are those of the moment of touching, `time`
 * of the way along, when b's centre is `offset` from a's. The arms are from b's centre, and the gaps
 * are as of now. */
typedef struct {
    vec normal, offset, arms[MOST_POINTS];
    double gaps[MOST_POINTS], time;
    int count;
} manifold;

/* b is about to move by `way`, relative to a. False: they do not come within `margin`. A depth
 * or a length of less than `slop` does not matter. */
bool find_manifold(const solid *a, const solid *b, const vec *way, double margin, double slop, manifold *m);

#endif
