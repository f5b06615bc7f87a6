/* The arithmetic of `propagate`: a child's place and turn, from its parent's and its own Local.
 *
 * Checksums cover the results, so the type and the order of each operation are fixed. */
#ifndef SYSTEMS_FRAMES_H
#define SYSTEMS_FRAMES_H
#include <math.h>
#include <string.h>

#include "systems.h"

/* Four floats: a quaternion, or a vector and a spare lane. gcc and clang keep one in a register. */
#if defined(__clang__) || __GNUC__ >= 12
typedef float quad __attribute__((vector_size(16)));
#define QUAD(x, y, z, w) ((quad){x, y, z, w})
#define LANE(a, i) (a)[i]
#define LANEWISE(a, operator, b) (a operator b)
#define SHUFFLE(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, 4 + k, 4 + l)
#else
typedef struct { float lanes[4]; } quad;
#define QUAD(x, y, z, w) ((quad){{x, y, z, w}})
#define LANE(a, i) (a).lanes[i]
#define LANEWISE(a, operator, b) \
    QUAD(LANE(a, 0) operator LANE(b, 0), LANE(a, 1) operator LANE(b, 1), \
         LANE(a, 2) operator LANE(b, 2), LANE(a, 3) operator LANE(b, 3))
#define SHUFFLE(a, b, i, j, k, l) QUAD(LANE(a, i), LANE(a, j), LANE(b, k), LANE(b, l))
#endif

/* A quaternion whose squared length is this near to 1 is taken as it is. */
#define UNIT_ENOUGH 1e-6
/* A squared length that is this near to 1 in floats is within UNIT_ENOUGH in doubles. */
#define SURELY_UNIT 6e-7f

static inline quad add(quad a, quad b) { return LANEWISE(a, +, b); }
static inline quad subtract(quad a, quad b) { return LANEWISE(a, -, b); }
static inline quad multiply(quad a, quad b) { return LANEWISE(a, *, b); }
static inline quad yzx(quad a) { return SHUFFLE(a, a, 1, 2, 0, 3); }
static inline quad w_of(quad a) { return SHUFFLE(a, a, 3, 3, 3, 3); }

static inline quad load(const void *floats) {
    quad loaded;
    memcpy(&loaded, floats, sizeof loaded);
    return loaded;
}

static inline quad cross(quad a, quad b) { return yzx(subtract(multiply(a, yzx(b)), multiply(yzx(a), b))); }

static inline bool are_surely_unit(quad a, quad b) {
    a = multiply(a, a);
    b = multiply(b, b);
    quad halves = add(SHUFFLE(a, b, 0, 1, 0, 1), SHUFFLE(a, b, 2, 3, 2, 3));
    quad errors = subtract(add(halves, SHUFFLE(halves, halves, 1, 0, 3, 2)), QUAD(1, 1, 1, 1));
    errors = multiply(errors, errors);
    return LANE(errors, 0) + LANE(errors, 2) <= SURELY_UNIT * SURELY_UNIT;
}

/* Return a quaternion's squared length; or 1, if that is near enough to 1, or is zero or NaN. */
static double stretch_of(const float *q) {
    double x = q[0], y = q[1], z = q[2], w = q[3], squared = (x * x + y * y) + (z * z + w * w);
    return fabs(squared - 1) > UNIT_ENOUGH && squared > 0 ? squared : 1;
}

static quad divided(quad a, double divisor) {
    return QUAD((float)(LANE(a, 0) / divisor), (float)(LANE(a, 1) / divisor),
                (float)(LANE(a, 2) / divisor), (float)(LANE(a, 3) / divisor));
}

/* A parent's place and turn, a child's Local, and where the child's place and turn go. */
typedef struct {
    const float *origin, *turn;
    const systems_local *local;
    float *position, *rotation;
} placement;

/* For a quaternion (u, w), and t = 2 u x v over the quaternion's squared length, a vector v turns to
 * v + w t + u x t. */
static inline void write_position(placement each, quad turn, quad offset, quad t) {
    quad turned = add(add(offset, multiply(w_of(turn), t)), cross(turn, t));
    for (int i = 0; i < 3; i++) each.position[i] = each.origin[i] + LANE(turned, i);
}

/* Write the quaternion that turns by `inner` and then by `outer`. */
static inline void write_rotation(placement each, quad outer, quad inner) {
    quad product = add(add(multiply(w_of(outer), inner), multiply(w_of(inner), outer)), cross(outer, inner));
    quad dot = multiply(outer, inner);
    LANE(product, 3) = LANE(dot, 3) - LANE(dot, 0) - LANE(dot, 1) - LANE(dot, 2);
    memcpy(each.rotation, &product, sizeof product);
}

/* Carry out a placement whose quaternions may have any length. */
static void follow(placement each) {
    quad turn = load(each.turn), offset = load(each.local), inner = load(each.local->xyzw), t = cross(turn, offset);
    double stretch = stretch_of(each.turn), inner_stretch = stretch_of(each.local->xyzw);
    write_position(each, turn, offset, divided(add(t, t), stretch));
    write_rotation(each, divided(turn, sqrt(stretch)), divided(inner, sqrt(inner_stretch)));
}

/* Do as `follow` does, but with no division; or, unless both quaternions are units, return false. */
static inline bool follow_units(placement each) {
    quad turn = load(each.turn), offset = load(each.local), inner = load(each.local->xyzw), t = cross(turn, offset);
    if (!are_surely_unit(turn, inner)) return false;
    write_position(each, turn, offset, add(t, t));
    write_rotation(each, turn, inner);
    return true;
}

#endif
