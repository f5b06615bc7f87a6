/* Quaternions of unit length, for parts and joints. */
#ifndef BODIES_ROTATIONS_H
#define BODIES_ROTATIONS_H
#include "solid.h"

typedef struct { vec axis; double w; } quaternion;

/* Load a rotation of any length but zero. NULL stands for none. */
static inline quaternion q_load(const float *q) {
    if (!q) return (quaternion){{{0, 0, 0}}, 1};
    vec axis = v_load(q);
    /* Near a length of 1, a step of Newton's method is as good as the square root, and quicker. */
    double squared = v_dot(axis, axis) + (double)q[3] * q[3];
    double shrink = fabs(squared - 1) < 1e-6 ? 1.5 - squared / 2 : 1 / sqrt(squared);
    return (quaternion){v_mul(axis, shrink), q[3] * shrink};
}

static inline void q_store(float *to, quaternion q) {
    v_store(to, q.axis);
    to[3] = (float)q.w + 0.0f;
}

static inline quaternion q_inverse(quaternion q) { return (quaternion){v_mul(q.axis, -1), q.w}; }

/* Turn by `inner`, and then by `outer`. */
static inline quaternion q_product(quaternion outer, quaternion inner) {
    vec axis = v_add(v_along(v_mul(inner.axis, outer.w), outer.axis, inner.w), v_cross(outer.axis, inner.axis));
    return (quaternion){axis, outer.w * inner.w - v_dot(outer.axis, inner.axis)};
}

static inline vec q_rotate(quaternion q, vec v) {
    vec twice = v_mul(v_cross(q.axis, v), 2);
    return v_add(v_along(v, twice, q.w), v_cross(q.axis, twice));
}

/* Whether a rotation, which may be NULL, is only about z. */
static inline bool is_upright(const float *q) { return !q || (q[0] == 0 && q[1] == 0); }

/* Work out where a part is, from its body's position and rotation and its own Local. */
static inline void place_part(const float *origin, const float *turn, const float local[7], float position[3],
                              float rotation[4]) {
    quaternion outer = q_load(turn);
    v_store(position, v_add(v_load(origin), q_rotate(outer, v_load(local))));
    q_store(rotation, q_product(outer, q_load(local + 3)));
}

#endif
