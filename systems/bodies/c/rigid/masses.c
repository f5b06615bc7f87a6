/* Masses and inertias, and from them each actor's motion. */
#include "step.h"

/* The share of its trace that is added to an assembly's inertia, so that a thin one can be inverted. */
#define LEAST_MOMENT 1e-9

/* A polygon's moments of inertia about its centroid for a unit mass, and in `product` its mean of x times y.
 * They are sums over the triangles between the centroid and each edge. */
static vec polygon_moments(const bc_polygon *p, double *product) {
    double xx = 0, yy = 0, xy = 0;
    for (int before = p->count - 1, i = 0; i < p->count; before = i++) {
        const double *a = p->points[before], *b = p->points[i], share = (a[0] * b[1] - a[1] * b[0]) / (12 * p->area);
        xx += share * (a[0] * a[0] + a[0] * b[0] + b[0] * b[0]);
        yy += share * (a[1] * a[1] + a[1] * b[1] + b[1] * b[1]);
        xy += share * (a[0] * a[1] + b[0] * b[1] + (a[0] * b[1] + a[1] * b[0]) / 2);
    }
    *product = xy;
    return v_make(yy, xx, xx + yy);
}

/* Return a solid's volume, and its moments of inertia for a unit mass. A round shape is a cylinder
 * and a ball, or if it is flat a rectangle and a disc, whose halves sit on its ends. */
static inline double volume_and_inertia(const body_record *b, const solid *s, vec *moments) {
    double r = s->radius, x = s->half.e[0], y = s->half.e[1], z = s->half.e[2];
    bool flat = is_rectangle(s) || (b->locked & LOCK_PLANE) == LOCK_PLANE;
    if (s->polygon) {
        double unused;
        *moments = polygon_moments(s->polygon, &unused);
        return s->polygon->area;
    }
    if (r == 0) {
        *moments = v_mul(v_make(y * y + z * z, z * z + x * x, x * x + y * y), 1.0 / 3);
        return flat ? 4 * x * y : 8 * x * y * z;
    }
    double shaft = flat ? 4 * r * y : 2 * PI * r * r * y, ends = flat ? PI * r * r : 4 * PI / 3 * r * r * r;
    double across = flat ? shaft * (r * r + y * y) / 3 + ends * (r * r / 2 + y * y + 8 / (3 * PI) * r * y)
                         : shaft * (r * r / 4 + y * y / 3) + ends * (0.4 * r * r + y * y + 0.75 * r * y);
    *moments = v_div(v_make(across, (shaft / 2 + ends * 0.4) * r * r, across), shaft + ends);
    return shaft + ends;
}

double mass_of_body(const body_record *record, const solid *s) {
    vec unused;
    return record->mass > 0 ? record->mass : record->density * volume_and_inertia(record, s, &unused);
}

/* Add the outer product of two vectors, times a scale, to a matrix. */
static inline void add_outer(vec matrix[3], vec one, vec other, double scale) {
    vec scaled = v_mul(one, scale);
    matrix[0] = v_along(matrix[0], scaled, other.e[0]);
    matrix[1] = v_along(matrix[1], scaled, other.e[1]);
    matrix[2] = v_along(matrix[2], scaled, other.e[2]);
}

static void add_point_mass(vec inertia[3], vec arm, double mass) {
    add_outer(inertia, arm, arm, -mass);
    for (int k = 0; k < 3; k++) inertia[k].e[k] += mass * v_dot(arm, arm);
}

/* Lock one axis of an inverse inertia. The other two axes are left with the inverse of their own 2 by 2
 * block of the inertia. */
static void lock_spin(vec inverse[3], int axis) {
    vec held = inverse[axis];
    for (int i = 0; i < 3; i++) {
        inverse[i] = v_along(inverse[i], held, -held.e[i] / held.e[axis]);
        inverse[i].e[axis] = 0;
    }
    inverse[axis] = v_make(0, 0, 0);
}

static void add_to_assembly(assembly *whole, const body_record *b, const solid *s, vec from, double density) {
    vec moments, arm = v_sub(s->centre, from);
    double mass = density * volume_and_inertia(b, s, &moments), product = 0;
    if (s->polygon) polygon_moments(s->polygon, &product);
    whole->mass += mass;
    whole->centre = v_along(whole->centre, arm, mass);
    add_point_mass(whole->inertia, arm, mass);
    for (int k = 0; k < 3; k++) add_outer(whole->inertia, s->axis[k], s->axis[k], mass * moments.e[k]);
    for (int k = 0; k < 2; k++) add_outer(whole->inertia, s->axis[k], s->axis[!k], -mass * product);
}

/* An assembly starts with its owner's own solid. Until it is closed, its `centre` is a sum of masses
 * times arms, and its inertia is about the centre of the owner's solid. */
static assembly opened(const actor *owner) {
    const body_record *b = owner->body;
    assembly whole = {0};
    add_to_assembly(&whole, b, &owner->solid, owner->solid.centre, b->density > 0 ? b->density : 1);
    return whole;
}

static void close_up(assembly *whole, const actor *owner) {
    vec arm = v_div(whole->centre, whole->mass);
    double scale = owner->body->mass > 0 ? owner->body->mass / whole->mass : 1;
    add_point_mass(whole->inertia, arm, -whole->mass);
    for (int k = 0; k < 3; k++) whole->inertia[k] = v_mul(whole->inertia[k], scale);
    whole->mass *= scale;
    whole->centre = v_add(owner->solid.centre, arm);
}

static assembly *assembly_of(step *s, actor *owner) {
    if (owner->assembly != NOBODY) return (assembly *)s->assemblies.items + owner->assembly;
    assembly *whole = list_add(&s->assemblies, sizeof *whole);
    if (!whole) return NULL;
    *whole = opened(owner);
    owner->assembly = (int32_t)s->assemblies.count - 1;
    return whole;
}

int add_part_mass(step *s, actor *owner, const solid *part, float density) {
    assembly *whole = assembly_of(s, owner);
    if (!whole) return RULE_NO_MEMORY;
    const body_record *b = owner->body;
    add_to_assembly(whole, b, part, owner->solid.centre, density > 0 ? density : b->density > 0 ? b->density : 1);
    return RULE_OK;
}

void close_assembly(step *s, actor *owner) {
    assembly *whole = assembly_of(s, owner);
    close_up(whole, owner);
    owner->mass = whole->mass;
    v_store(owner->shift, v_sub(owner->solid.centre, whole->centre));
}

/* A rider adds its weight at its feet, and its mass and inertia, but leaves the centre of mass where it is.
 * For a body at rest, the result is exact. A light plank under a heavy rider then falls with the rider, and
 * no faster. */
int add_rider_mass(step *s, actor *owner, vec feet, float mass) {
    bool has_parts = owner->assembly != NOBODY;
    assembly *whole = assembly_of(s, owner);
    if (!whole) return RULE_NO_MEMORY;
    if (!has_parts) close_assembly(s, owner);
    vec arm = v_sub(feet, whole->centre);
    whole->carried += mass;
    whole->torque = v_add(whole->torque, v_cross(arm, v_mul(s->gravity, mass)));
    add_point_mass(whole->inertia, arm, mass);
    return RULE_OK;
}

static void invert(const vec inertia[3], vec inverse[3]) {
    double trace = inertia[0].e[0] + inertia[1].e[1] + inertia[2].e[2];
    vec rows[3];
    for (int k = 0; k < 3; k++) rows[k] = v_along(v_div(inertia[k], trace), v_unit(k), LEAST_MOMENT);
    for (int k = 0; k < 3; k++) inverse[k] = v_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]);
    double determinant = v_dot(rows[0], inverse[0]);
    for (int k = 0; k < 3; k++) inverse[k] = v_div(inverse[k], determinant * trace);
}

static void inverse_inertia(const actor *a, const assembly *whole, vec inverse[3]) {
    assembly lone;
    if (!whole && a->solid.polygon) {
        lone = opened(a);
        close_up(&lone, a);
        whole = &lone;
    }
    if (whole) {
        invert(whole->inertia, inverse);
    } else {
        vec moments;
        volume_and_inertia(a->body, &a->solid, &moments);
        assert(a->mass > 0 && moments.e[0] > 0 && moments.e[1] > 0 && moments.e[2] > 0);
        for (int k = 0; k < 3; k++)
            add_outer(inverse, a->solid.axis[k], a->solid.axis[k], 1 / (moments.e[k] * a->mass));
    }
    for (int k = 0; a->body->locked && k < 3; k++)
        if (a->body->locked & LOCK_SPIN_X << k) lock_spin(inverse, k);
}

static inline vec unlocked(int bits) { return v_make(!(bits & 1), !(bits & 2), !(bits & 4)); }

static inline vec v_each(vec a, vec b) { return v_make(a.e[0] * b.e[0], a.e[1] * b.e[1], a.e[2] * b.e[2]); }

/* The motion of a lone body in the plane that nothing pushes or holds, which most are. Return false for any
 * other, or for one that is near the limits of speed. */
static inline bool start_plain_motion(const step *s, actor *a) {
    const body_record *b = a->body;
    float pushes = 0, h = (float)s->substep;
    for (int k = 0; k < 3; k++)
        pushes += (fabsf(b->force[k]) + fabsf(b->torque[k])) + (fabsf(b->impulse[k]) + fabsf(b->angular_impulse[k]));
    vec gain = v_mul(s->gravity, b->gravity_scale * s->substep), moments;
    if (pushes > 0 || b->locked != LOCK_PLANE || isnan(a->plane) || a->assembly != NOBODY ||
        fabsf(a->velocity[0]) + fabsf(a->velocity[1]) + v_sum(v_abs(gain)) > FASTEST_BODY ||
        fabsf(a->spin[2]) * s->dt > MOST_TURN)
        return false;
    volume_and_inertia(b, &a->solid, &moments);
    float inverse_mass = 1 / (float)a->mass;
    motion *m = &a->motion;
    memcpy(m->velocity, (float[]){a->velocity[0], a->velocity[1], 0}, sizeof m->velocity);
    memcpy(m->spin, (float[]){0, 0, a->spin[2]}, sizeof m->spin);
    memset(m->gain, 0, sizeof *m - offsetof(motion, gain));
    m->gain[0] = (float)gain.e[0];
    m->gain[1] = (float)gain.e[1];
    m->inverse_mass[0] = m->inverse_mass[1] = inverse_mass;
    m->diagonal[2] = inverse_mass / (float)moments.e[2];
    m->kept = 1 / (1 + h * b->damping);
    m->spin_kept = 1 / (1 + h * b->angular_damping);
    return true;
}

void start_motion(const step *s, actor *a) {
    assert(a->role != FIXED && !a->is_part);
    a->started = true;
    if (a->role == DYNAMIC && start_plain_motion(s, a)) return;
    motion *m = &a->motion;
    const vec none = v_make(0, 0, 0);
    vec velocity = a->velocity ? v_load(a->velocity) : none, spin = a->spin ? v_load(a->spin) : none;
    vec inverse_mass = none, gain = none, spin_gain = none, inverse[3] = {none, none, none};
    m->kept = m->spin_kept = 1;
    if (a->role == DYNAMIC) {
        const body_record *b = a->body;
        const assembly *whole = a->assembly == NOBODY ? NULL : (assembly *)s->assemblies.items + a->assembly;
        vec free_to_move = unlocked(b->locked / LOCK_X), free_to_turn = unlocked(b->locked / LOCK_SPIN_X);
        vec torque = whole ? v_add(v_load(b->torque), whole->torque) : v_load(b->torque);
        double carried = whole ? whole->carried : 0, per_mass = 1 / (a->mass + carried);
        vec fall = v_mul(s->gravity, b->gravity_scale + (1 - b->gravity_scale) * carried * per_mass);
        inverse_inertia(a, whole, inverse);
        inverse_mass = v_mul(free_to_move, per_mass);
        velocity = v_add(v_each(velocity, free_to_move), v_each(v_load(b->impulse), inverse_mass));
        spin = v_add(v_each(spin, free_to_turn), to_local(inverse, v_load(b->angular_impulse)));
        gain = v_mul(v_add(v_each(fall, free_to_move), v_each(v_load(b->force), inverse_mass)), s->substep);
        spin_gain = v_mul(to_local(inverse, torque), s->substep);
        m->kept = 1 / (1 + (float)s->substep * b->damping);
        m->spin_kept = 1 / (1 + (float)s->substep * b->angular_damping);
    }
    double fastest_spin = MOST_TURN / s->dt;
    v_store(m->velocity, shortened(velocity, FASTEST_BODY));
    v_store(m->spin, shortened(spin, fastest_spin));
    v_store(m->gain, shortened(gain, FASTEST_BODY));
    v_store(m->spin_gain, shortened(spin_gain, fastest_spin));
    v_store(m->inverse_mass, inverse_mass);
    v_store(m->diagonal, v_make(inverse[0].e[0], inverse[1].e[1], inverse[2].e[2]));
    v_store(m->products, v_make(inverse[1].e[2], inverse[2].e[0], inverse[0].e[1]));
}
