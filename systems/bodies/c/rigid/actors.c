/* From an entity to an actor and its motion, with the checks on the way. */
#include "step.h"

#define PI 3.14159265358979323846

/* Return a solid's volume, and its moments of inertia for a unit mass. A round shape is a cylinder
 * and a ball, or if it is flat a rectangle and a disc, whose halves sit on its ends. */
static inline double volume_and_inertia(const body_record *b, const solid *s, vec *moments) {
    double r = s->radius, x = s->half.e[0], y = s->half.e[1], z = s->half.e[2];
    bool flat = is_rectangle(s) || (b->locked & LOCK_PLANE) == LOCK_PLANE;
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

/* Add a principal axis to the inverse of the inertia. */
static inline void add_axis(vec inverse[3], vec axis, double moment) {
    vec scaled = v_mul(axis, 1 / moment);
    inverse[0] = v_along(inverse[0], scaled, axis.e[0]);
    inverse[1] = v_along(inverse[1], scaled, axis.e[1]);
    inverse[2] = v_along(inverse[2], scaled, axis.e[2]);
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

static inline void store_quad(float to[4], vec v) {
    for (int k = 0; k < 3; k++) to[k] = (float)v.e[k];
    to[3] = 0;
}

static inline void store_twist(float to[8], vec linear, vec angular) {
    store_quad(to, linear);
    store_quad(to + ANGULAR, angular);
}

static inline vec unlocked(int bits) { return v_make(!(bits & 1), !(bits & 2), !(bits & 4)); }

static inline vec v_each(vec a, vec b) { return v_make(a.e[0] * b.e[0], a.e[1] * b.e[1], a.e[2] * b.e[2]); }

/* In add_motion and add_actor, each field is set by itself: gcc clears a whole record with a slow `rep stos`. */
int add_motion(step *s, actor *a) {
    assert(a->role != FIXED && a->motion == FIXED_MOTION);
    a->motion = (int32_t)s->motions.count;
    motion *m = list_add(&s->motions, sizeof *m);
    if (!m) return RULE_NO_MEMORY;
    const vec none = v_make(0, 0, 0);
    vec velocity = a->velocity ? v_load(a->velocity) : none, spin = a->spin ? v_load(a->spin) : none;
    vec inverse_mass = none, gain = none, spin_gain = none, inverse[3] = {none, none, none};
    float kept = 1, spin_kept = 1;
    if (a->role == DYNAMIC) {
        const body_record *b = a->body;
        vec moments, free_to_move = v_make(1, 1, 1), free_to_turn = free_to_move;
        volume_and_inertia(b, &a->solid, &moments);
        assert(a->mass > 0 && moments.e[0] > 0 && moments.e[1] > 0 && moments.e[2] > 0);
        add_axis(inverse, a->solid.axis[0], moments.e[0] * a->mass);
        add_axis(inverse, a->solid.axis[1], moments.e[1] * a->mass);
        add_axis(inverse, a->solid.axis[2], moments.e[2] * a->mass);
        if (b->locked) {
            vec held[3] = {inverse[0], inverse[1], inverse[2]};
            for (int k = 0; k < 3; k++)
                if (b->locked & LOCK_SPIN_X << k) lock_spin(held, k);
            for (int k = 0; k < 3; k++) inverse[k] = held[k];
            free_to_move = unlocked(b->locked / LOCK_X);
            free_to_turn = unlocked(b->locked / LOCK_SPIN_X);
        }
        double h = s->dt / s->substeps;
        vec fall = v_mul(s->gravity, b->gravity_scale);
        inverse_mass = v_mul(free_to_move, 1 / a->mass);
        velocity = v_add(v_each(velocity, free_to_move), v_each(v_load(b->impulse), inverse_mass));
        spin = v_add(v_each(spin, free_to_turn), to_local(inverse, v_load(b->angular_impulse)));
        gain = v_mul(v_add(v_each(fall, free_to_move), v_each(v_load(b->force), inverse_mass)), h);
        spin_gain = v_mul(to_local(inverse, v_load(b->torque)), h);
        kept = 1 / (1 + (float)h * b->damping);
        spin_kept = 1 / (1 + (float)h * b->angular_damping);
    }
    double fastest_spin = MOST_TURN / s->dt;
    store_twist(m->velocity, shortened(velocity, FASTEST_BODY), shortened(spin, fastest_spin));
    store_twist(m->moved, none, none);
    store_twist(m->gain, shortened(gain, FASTEST_BODY), shortened(spin_gain, fastest_spin));
    store_twist(m->kept, v_make(kept, kept, kept), v_make(spin_kept, spin_kept, spin_kept));
    store_quad(m->inverse_mass, inverse_mass);
    store_quad(m->diagonal, v_make(inverse[0].e[0], inverse[1].e[1], inverse[2].e[2]));
    store_quad(m->products, v_make(inverse[1].e[2], inverse[2].e[0], inverse[0].e[1]));
    return RULE_OK;
}

#define EVERY(value) {value, value, value}
#define FIELD(field, count) {"Body." #field, offsetof(body_record, field) / sizeof(float), count}

static bool check_body(rule_run *run, entity e, const body_record *b) {
    enum { NUMBERS = offsetof(body_record, surroundings) / sizeof(float) };
    static const union { body_record record; float numbers[NUMBERS]; }
        LOW = {{.gravity_scale = -1e3f, EVERY(-STRONGEST), EVERY(-STRONGEST), EVERY(-STRONGEST), EVERY(-STRONGEST)}},
        HIGH = {{.mass = HEAVIEST, .density = STRONGEST, .friction = 100, .bounce = 1, .rolling_resistance = 1,
                 .damping = 1e6f, .angular_damping = 1e6f, .gravity_scale = 1e3f, EVERY(STRONGEST),
                 EVERY(STRONGEST), EVERY(STRONGEST), EVERY(STRONGEST), .rest = STRONGEST}};
    static const struct { const char *name; size_t first; int count; } FIELDS[] = {
        FIELD(mass, 1), FIELD(density, 1), FIELD(friction, 1), FIELD(bounce, 1), FIELD(rolling_resistance, 1),
        FIELD(damping, 1), FIELD(angular_damping, 1), FIELD(gravity_scale, 1), FIELD(force, 3),
        FIELD(torque, 3), FIELD(impulse, 3), FIELD(angular_impulse, 3), FIELD(rest, 1),
    };
    const float *numbers = (const float *)b;
    int32_t valid = 0; /* Counting, with no branch, becomes vector instructions. */
    for (int i = 0; i < NUMBERS; i++) valid += (numbers[i] >= LOW.numbers[i]) & (numbers[i] <= HIGH.numbers[i]);
    for (size_t i = 0; valid < NUMBERS && i < sizeof FIELDS / sizeof *FIELDS; i++) {
        size_t at = FIELDS[i].first;
        if (!check_numbers(run, FIELDS[i].name, &e, numbers + at, FIELDS[i].count, LOW.numbers[at], HIGH.numbers[at]))
            return false;
    }
    return b->locked < 2 * LOCK_SPIN_Z || refuse_entity(run, "Body.locked", e, "has a bit that is no Lock");
}

static inline bool is_zero(const float *v) { return !v || (v[0] == 0 && v[1] == 0 && v[2] == 0); }

static bool take_components(step *s, actor *a, bool scenery) {
    rule_run *run = s->run;
    entity e = entity_of(run, a->collider);
    body_record *b = a->body = component_of(e, run->links + BODY_KIND, sizeof *b);
    if (b && !check_body(run, e, b)) return false;
    if (scenery) return true;
    /* A character's velocity is where it wants to go. The mover pushes bodies itself, with a limited force. */
    if (ecs_has(e.table, (int32_t)run->links[MOVER_KIND].integer))
        return !b || refuse_entity(run, "Body", e, "is beside a Mover; it can have only one of them");
    a->velocity = vector_of(e, run->links + VELOCITY_KIND);
    a->spin = vector_of(e, run->links + SPIN_KIND);
    if ((a->velocity && !check_numbers(run, "Velocity", &e, a->velocity, 3, -FASTEST, FASTEST)) ||
        (a->spin && !check_numbers(run, "Spin", &e, a->spin, 3, -FASTEST, FASTEST)))
        return false;
    a->role = b && !b->kinematic ? DYNAMIC : is_zero(a->velocity) && is_zero(a->spin) ? FIXED : MOVING;
    if (a->role != DYNAMIC) return true;
    if (!check_size(run, e, a->collider->shape)) return false;
    a->mass = mass_of_body(b, &a->solid);
    return (a->mass >= LIGHTEST && a->mass <= HEAVIEST) ||
           refuse_numbers(run, b->mass > 0 ? "Body.mass" : "Body.density times the volume", &e, a->mass,
                          LIGHTEST, HEAVIEST);
}

static sleep_state own_sleep_state(const step *s, const actor *a) {
    const body_record *b = a->body;
    if (!s->sleeps || (!b->asleep && b->rest < TIME_TO_SLEEP)) return AWAKE;
    if (!is_zero(b->force) || !is_zero(b->torque) || !is_zero(b->impulse) || !is_zero(b->angular_impulse))
        return AWAKE;
    if (b->asleep) return is_zero(a->velocity) && is_zero(a->spin) ? ASLEEP : AWAKE;
    return is_slow(s, a) ? DROWSY : AWAKE;
}

/* Set an actor's travel and margin. A body that may sleep is taken to stand still, so that falling
 * asleep does not change its neighbours. */
static void predict_travel(const step *s, actor *a) {
    if (a->role == FIXED) return;
    if (a->role == DYNAMIC) a->margin = 2 * SLOP * a->size;
    if (a->sleep_state != AWAKE) {
        a->margin += s->pull * fabs(a->body->gravity_scale) * s->dt * s->dt;
        return;
    }
    const motion *m = motion_of(s, a);
    double turn = v_sum(v_abs(v_load(m->velocity + ANGULAR))) * s->dt;
    /* The solver's last pass looks a substep beyond the tick. */
    a->travel = v_mul(v_load(m->velocity), s->dt + 1.5 * s->dt / s->substeps);
    a->margin += v_sum(v_abs(v_load(m->gain))) * s->substeps * s->dt +
                 (a->reach - a->solid.radius) * lesser(turn, 1);
}

static bounds swept_bounds(const actor *a, int32_t index) {
    const solid *s = &a->solid;
    vec arms[3] = {v_abs(s->axis[0]), v_abs(s->axis[1]), v_abs(s->axis[2])}, extent = to_world(arms, s->half);
    bounds box = {.shape = index};
    for (int k = 0; k < 3; k++) {
        double reach = extent.e[k] + s->radius + a->margin + fabs(s->centre.e[k]) * 0x1p-23;
        box.low[k] = (float)(s->centre.e[k] + lesser(a->travel.e[k], 0) - reach);
        box.high[k] = (float)(s->centre.e[k] + greater(a->travel.e[k], 0) + reach);
    }
    return box;
}

int add_actor(step *s, int32_t match, int32_t shape) {
    int32_t index = (int32_t)s->actors.count;
    actor *a = list_add(&s->actors, sizeof *a);
    bounds *box = list_add(&s->boxes, sizeof *box);
    if (!a || !box) return RULE_NO_MEMORY;
    const collider_ref *collider = collider_of(s->scene, match, shape);
    a->collider = collider;
    a->name = match == OUTSIDE_MATCHES ? *collider->id : collider->serial;
    a->size = least_size(collider->shape);
    a->island = index;
    a->travel = v_make(0, 0, 0);
    a->velocity = a->spin = NULL;
    a->mass = a->margin = a->fixed_depth = a->speed_squared_gain = 0;
    a->motion = FIXED_MOTION;
    a->role = FIXED;
    a->sleep_state = AWAKE;
    a->hash = a->surroundings = 0;
    a->touched = a->slow = false;
    solid_load_as(&a->solid, collider->shape->kind, &s->scene->shapes, (size_t)shape);
    a->reach = v_length(a->solid.half) + a->solid.radius;
    if (!take_components(s, a, shape < s->scene->scenery)) return RULE_REFUSED;
    if (a->role == DYNAMIC) a->sleep_state = own_sleep_state(s, a);
    if (a->role != FIXED && a->sleep_state == AWAKE && add_motion(s, a)) return RULE_NO_MEMORY;
    predict_travel(s, a);
    assert(a->margin >= 0 && s->boxes.count == s->actors.count);
    *box = swept_bounds(a, index);
    return RULE_OK;
}
