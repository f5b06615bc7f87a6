/* Vectors, spins and rotations with a number in each lane, and the solver's slots. All that differs
 * between the plane and space is here, but for the constraints that only space has.
 *
 * Whoever includes it has defined PLANAR, LANES, the type `wide` and the functions that start with w_. */
#include <string.h>

/* With AddressSanitizer, inlining all of this takes minutes to compile. */
#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

/* In the plane, a vector is x and y, and a spin is about z. A slot's velocity is then one quad, and in
 * space it is two. */
#if PLANAR
enum { AXES = 2, SPINS = 1, POINTS = 2, TWIST_FLOATS = 4, INVERSE_FLOATS = 4 };
#else
enum { AXES = 3, SPINS = 3, POINTS = MOST_POINTS, TWIST_FLOATS = 8, INVERSE_FLOATS = 12 };
#endif
enum { FIRST_SPIN = 3 - SPINS, ANGULAR = PLANAR ? 2 : 4 };

#define EACH(count, statement) for (int k = 0; k < count; k++) statement
#define VECTOR(type, prefix, count)                                                                  \
    typedef struct { wide e[count]; } type;                                                          \
    INLINE type prefix##_add(type a, type b) { EACH(count, a.e[k] += b.e[k]); return a; }            \
    INLINE type prefix##_sub(type a, type b) { EACH(count, a.e[k] -= b.e[k]); return a; }            \
    INLINE type prefix##_mul(type a, wide s) { EACH(count, a.e[k] *= s); return a; }                 \
    INLINE type prefix##_along(type a, type way, wide s) { EACH(count, a.e[k] += way.e[k] * s); return a; } \
    INLINE type prefix##_unit(int axis) { type a; EACH(count, a.e[k] = w_all(k == axis)); return a; } \
    INLINE type prefix##_zero(void) { return prefix##_unit(-1); }                                    \
    INLINE wide prefix##_sum(type a) { EACH(count - 1, a.e[0] += a.e[k + 1]); return a.e[0]; }       \
    INLINE type prefix##_each(type a, type b) { EACH(count, a.e[k] *= b.e[k]); return a; }           \
    INLINE wide prefix##_dot(type a, type b) { return prefix##_sum(prefix##_each(a, b)); }
VECTOR(wvec, wv, AXES)
VECTOR(wspin, ws, SPINS)

typedef struct { wvec linear; wspin angular; } twist;
typedef struct { twist a, b; } pair_twist;
typedef struct { wspin axis; wide w; } wquat;

#if PLANAR
typedef struct { wvec mass; wspin diagonal; } inverse;
INLINE wspin moment_of(wvec arm, wvec way) { return (wspin){{arm.e[0] * way.e[1] - arm.e[1] * way.e[0]}}; }
INLINE wvec swept_by(wspin spin, wvec arm) { return (wvec){{-spin.e[0] * arm.e[1], spin.e[0] * arm.e[0]}}; }
INLINE wspin ws_cross(wspin a, wspin b) {
    (void)a;
    (void)b;
    return ws_zero();
}
INLINE wspin spin_from(const inverse *m, wspin torque) { return ws_each(m->diagonal, torque); }
#else
typedef struct { wvec mass; wspin diagonal, products; } inverse;
INLINE wspin as_spin(wvec v) { return (wspin){{v.e[0], v.e[1], v.e[2]}}; }
INLINE wvec as_vector(wspin v) { return (wvec){{v.e[0], v.e[1], v.e[2]}}; }
INLINE wspin ws_cross(wspin a, wspin b) {
    return (wspin){{a.e[1] * b.e[2] - a.e[2] * b.e[1], a.e[2] * b.e[0] - a.e[0] * b.e[2],
                    a.e[0] * b.e[1] - a.e[1] * b.e[0]}};
}
INLINE wspin moment_of(wvec arm, wvec way) { return ws_cross(as_spin(arm), as_spin(way)); }
INLINE wvec swept_by(wspin spin, wvec arm) { return as_vector(ws_cross(spin, as_spin(arm))); }
INLINE wspin spin_from(const inverse *m, wspin torque) {
    const wide *d = m->diagonal.e, *p = m->products.e, *v = torque.e;
    return (wspin){{d[0] * v[0] + p[2] * v[1] + p[1] * v[2], p[2] * v[0] + d[1] * v[1] + p[0] * v[2],
                    p[1] * v[0] + p[0] * v[1] + d[2] * v[2]}};
}
#endif

INLINE wide w_clamp(wide value, wide most) { return w_max(w_min(value, most), -most); }

/* Return the effective mass; or 0, for no impulse, where locked axes leave next to no inverse mass. */
INLINE wide mass_of(wide inverse_mass, wide least) {
    return w_if_greater(inverse_mass, least, 1.0f / w_max(inverse_mass, w_all(1e-30f)), w_all(0));
}

/* A quad of each lane's record: a vector or a spin, and one more number. */
typedef struct { wide e[4]; } wquad;
INLINE wquad gather(const float *base, const uint32_t *at) {
    wquad q;
    w_gather(base, at, q.e);
    return q;
}
INLINE wvec vector_in(wquad q) { wvec v; EACH(AXES, v.e[k] = q.e[k]); return v; }
INLINE wspin spin_in(wquad q) { wspin v; EACH(SPINS, v.e[k] = q.e[FIRST_SPIN + k]); return v; }
INLINE wquad quad_of(const wide *values, int first, int count, wide last) {
    wquad q = {{w_all(0), w_all(0), w_all(0), last}};
    EACH(count, q.e[first + k] = values[k]);
    return q;
}
/* Where a quad starts in the records of a set, which are of a type. */
#define QUADS(set, type, field) ((float *)(set)->records + offsetof(type, field) / sizeof(float))

/* The slots, as one array for each thing that they hold. `unsolved` is the velocity in this substep
 * before constraints changed it. */
typedef struct { float *velocity, *moved, *unsolved, *gain, *kept, *inverse; } slot_arrays;
enum { SLOT_FLOATS = 5 * TWIST_FLOATS + INVERSE_FLOATS };

/* Where each lane's two bodies are in an array of twists. */
typedef struct { uint32_t read[2][LANES], write[2][LANES]; } sides;

INLINE twist gather_twist(const float *base, const uint32_t *at) {
    wquad q = gather(base, at);
    return (twist){vector_in(q), spin_in(PLANAR ? q : gather(base + ANGULAR, at))};
}
INLINE void scatter_twist(float *base, const uint32_t *at, twist t) {
    wquad linear = quad_of(t.linear.e, 0, AXES, t.linear.e[0]);
    if (PLANAR) linear.e[ANGULAR % 4] = t.angular.e[0];
    else w_scatter(base + ANGULAR, at, quad_of(t.angular.e, 0, SPINS, t.angular.e[0]).e);
    w_scatter(base, at, linear.e);
}
INLINE pair_twist gather_pair(const float *base, const sides *both) {
    return (pair_twist){gather_twist(base, both->read[0]), gather_twist(base, both->read[1])};
}
INLINE void scatter_pair(float *base, const sides *both, const pair_twist *v) {
    scatter_twist(base, both->write[0], v->a);
    scatter_twist(base, both->write[1], v->b);
}

/* Find a batch's records, which are `size` bytes each, its bodies, and their inverse masses. */
INLINE void open_batch(const slot_arrays *slots, const constraint_set *set, int32_t batch, size_t size,
                       uint32_t at[LANES], sides *both, inverse m[2]) {
    uint32_t inverses[2][LANES];
#ifdef __GNUC__ /* A colour's records lie far apart, so prefetch a later batch's now. */
    for (int lane = 0; batch + 2 < set->batch_count && lane < LANES; lane++) {
        uint32_t index = set->order[(batch + 2) * LANES + lane];
        __builtin_prefetch(set->couplings + index);
        for (size_t at_byte = 0; at_byte < size + 48; at_byte += 64)
            __builtin_prefetch((char *)set->records + index * size + at_byte);
    }
#endif
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t index = set->order[batch * LANES + lane];
        at[lane] = index * (uint32_t)(size / sizeof(float));
        for (int side = 0; side < 2; side++) {
            inverses[side][lane] = set->couplings[index].read[side] * INVERSE_FLOATS;
            both->read[side][lane] = set->couplings[index].read[side] * TWIST_FLOATS;
            both->write[side][lane] = set->couplings[index].write[side] * TWIST_FLOATS;
        }
    }
    for (int side = 0; side < 2; side++) {
        twist diagonal = gather_twist(slots->inverse, inverses[side]);
        m[side].mass = diagonal.linear;
        m[side].diagonal = diagonal.angular;
#if !PLANAR
        m[side].products = spin_in(gather(slots->inverse + TWIST_FLOATS, inverses[side]));
#endif
    }
}
