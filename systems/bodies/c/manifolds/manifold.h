/* Where two solids touch, or will within a tick. */
#ifndef BODIES_MANIFOLD_H
#define BODIES_MANIFOLD_H
#include "bodies.h"
#include "solid.h"
#include "solver/solver.h"

/* Two directions are the same but for rounding if their cosine is within this of 1. */
#define SAME_DIRECTION 1e-9

/* A contact manifold, as of the moment of touching: `time`, from 0 to 1, through b's move. The normal
 * points from a to b, `offset` is from a's centre to b's, and each arm is from b's centre to a point.
 * Only the gaps are as of the start of the move, and are wider by `closed` than at that moment. */
typedef struct {
    vec normal, offset, arms[MOST_POINTS];
    double gaps[MOST_POINTS], time, closed;
    int count;
} manifold;

/* Find the manifold of two solids, as b moves by `way` relative to a. Returns false if they do not
 * come within `margin`. `slop` is the linear tolerance: a smaller depth or length does not matter. */
bool find_manifold(const solid *a, const solid *b, const vec *way, double margin, double slop, manifold *m);

/* Whether a direction is the normal of one of a solid's faces, or of a capsule's side. */
bool is_face_normal(const solid *s, vec out);

/* A capsule that lies on a face may have a third point, its nearest. Put it in place of the further end. */
static inline void keep_two_points(manifold *m) {
    int further = m->gaps[1] > m->gaps[0];
    m->arms[further] = m->arms[2];
    m->gaps[further] = m->gaps[2];
    m->count = 2;
}

#endif
