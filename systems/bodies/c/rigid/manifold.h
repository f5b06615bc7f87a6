/* Where two solids touch, or will within a tick. */
#ifndef BODIES_MANIFOLD_H
#define BODIES_MANIFOLD_H
#include "bodies.h"
#include "solid.h"
#include "solver/solver.h"

/* A contact manifold, as of the moment of touching: `time`, from 0 to 1, through b's move. The normal
 * points from a to b, `offset` is from a's centre to b's, and each arm is from b's centre to a point.
 * Only the gaps are as of the start of the move. */
typedef struct {
    vec normal, offset, arms[MOST_POINTS];
    double gaps[MOST_POINTS], time;
    int count;
} manifold;

/* Find the manifold of two solids, as b moves by `way` relative to a. Returns false if they do not
 * come within `margin`. `slop` is the linear tolerance: a smaller depth or length does not matter. */
bool find_manifold(const solid *a, const solid *b, const vec *way, double margin, double slop, manifold *m);

#endif
