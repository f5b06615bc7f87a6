/* From an entity to an actor and its motion, with the checks on the way. */
#include "step.h"

#define PI 3.14159265358979323846

/* Return a solid's volume, and its moments of inertia for a unit mass. A round shape is a cylinder
 * and a ball, or if it is flat a rectangle and a disc, whose halves sit on its ends. */
static inline double measure(const body_record *b, const solid *s, vec *moments) {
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
    return record->mass > 0 ? record->mass : record->density * measure(record, s, &unused);
}

/* Holding an axis still leaves the other two the inverse of their own part of the inertia. */
static void lock_spin(vec inverse[3], int axis) {
    vec held = inverse[axis];
    for (int i = 0; i < 3; i++) {
        inverse[i] = v_along(inverse[i], held, -held.e[i] / held.e[axis]);
        inverse[i].e[axis] = 0;
    }
    inverse[axis] = v_make(0, 0, 0);
}

static inline void store_twist(float to[8], vec linear, vec angular) {
    for (int k = 0; k < 3; k++) {
        to[k] = (float)linear.e[k];
        to[ANGULAR + k] = (float)angular.e[k];
    }
    to[3] = to[7] = 0;
}

static inline vec v_each(vec a, vec b) { return v_make(a.e[0] * b.e[0], a.e[1] * b.e[1], a.e[2] * b.e[2]); }

int add_motion(step *s, actor *a) {
    a->motion = (int32_t)s->motions.count;
    motion *m = list_add(&s->motions, sizeof *m);
    if (!m) return RULE_NO_MEMORY;
    *m = (motion){.kept = {1, 1, 1, 1, 1, 1, 1, 1}};
    const vec none = v_make(0, 0, 0);
    vec velocity = a->velocity ? v_load(a->velocity) : none, spin = a->spin ? v_load(a->spin) : none;
    if (a->role == DYNAMIC) {
        const body_record *b = a->body;
        vec moments, inverse[3] = {none, none, none}, free_to_move, free_to_turn;
        measure(b, &a->solid, &moments);
        for (int i = 0; i < 3; i++) {
            vec scaled = v_mul(a->solid.axis[i], 1 / (moments.e[i] * a->mass));
            for (int k = 0; k < 3; k++) inverse[k] = v_along(inverse[k], scaled, a->solid.axis[i].e[k]);
        }
        for (int k = 0; k < 3; k++) {
            free_to_move.e[k] = !(b->locked & LOCK_X << k);
            free_to_turn.e[k] = !(b->locked & LOCK_SPIN_X << k);
            if (b->locked & LOCK_SPIN_X << k) lock_spin(inverse, k);
        }
        double h = s->dt / s->substeps;
        vec give = v_mul(free_to_move, 1 / a->mass), fall = v_mul(s->gravity, b->gravity_scale);
        velocity = v_add(v_each(velocity, free_to_move), v_each(v_load(b->impulse), give));
        spin = v_add(v_each(spin, free_to_turn), to_local(inverse, v_load(b->angular_impulse)));
        vec gain = v_mul(v_add(v_each(fall, free_to_move), v_each(v_load(b->force), give)), h);
        vec spin_gain = v_mul(to_local(inverse, v_load(b->torque)), h);
        store_twist(m->gain, shortened(gain, FASTEST_BODY), shortened(spin_gain, MOST_TURN / s->dt));
        float kept = 1 / (1 + (float)h * b->damping), spin_kept = 1 / (1 + (float)h * b->angular_damping);
        for (int k = 0; k < 3; k++) {
            m->kept[k] = kept;
            m->kept[ANGULAR + k] = spin_kept;
            m->inverse_mass[k] = (float)give.e[k];
            m->diagonal[k] = (float)inverse[k].e[k];
            m->products[k] = (float)inverse[(k + 1) % 3].e[(k + 2) % 3];
        }
    }
    store_twist(m->velocity, shortened(velocity, FASTEST_BODY), shortened(spin, MOST_TURN / s->dt));
    return RULE_OK;
}

#define RANGE(field, count, low, high) {"Body." #field, offsetof(body_record, field), count, low, high}

static bool check_body(rule_run *run, entity e, const body_record *b) {
    static const struct { const char *name; size_t offset; int count; float low, high; } RANGES[] = {
        RANGE(mass, 1, 0, HEAVIEST), RANGE(density, 1, 0, STRONGEST), RANGE(friction, 1, 0, 100),
        RANGE(bounce, 1, 0, 1), RANGE(rolling_resistance, 1, 0, 1), RANGE(damping, 1, 0, 1e6f),
        RANGE(angular_damping, 1, 0, 1e6f), RANGE(gravity_scale, 1, -1e3f, 1e3f),
        RANGE(force, 3, -STRONGEST, STRONGEST), RANGE(torque, 3, -STRONGEST, STRONGEST),
        RANGE(impulse, 3, -STRONGEST, STRONGEST), RANGE(angular_impulse, 3, -STRONGEST, STRONGEST),
        RANGE(rest, 1, 0, STRONGEST),
    };
    for (size_t i = 0; i < sizeof RANGES / sizeof *RANGES; i++)
        if (!check_numbers(run, RANGES[i].name, &e, (const float *)((const char *)b + RANGES[i].offset),
                           RANGES[i].count, RANGES[i].low, RANGES[i].high))
            return false;
    return b->locked < 2 * LOCK_SPIN_Z || refuse_entity(run, "Body.locked", e, "has a bit that is no Lock");
}

static inline bool is_zero(const float *v) { return !v || (v[0] == 0 && v[1] == 0 && v[2] == 0); }

static bool take_components(step *s, actor *a, bool scenery) {
    rule_run *run = s->run;
    entity e = entity_of(run, a->collider);
    body_record *b = a->body = component_of(e, run->links + BODY_KIND, sizeof *b);
    if (b && !check_body(run, e, b)) return false;
    if (scenery) return true;
    /* A character's velocity is where it wants to go. It pushes by itself, with a limited force. */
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

static alertness own_alertness(const step *s, const actor *a) {
    const body_record *b = a->body;
    if (!s->sleeps || (!b->asleep && b->rest < TIME_TO_SLEEP)) return AWAKE;
    if (!is_zero(b->force) || !is_zero(b->torque) || !is_zero(b->impulse) || !is_zero(b->angular_impulse))
        return AWAKE;
    if (b->asleep) return is_zero(a->velocity) && is_zero(a->spin) ? ASLEEP : AWAKE;
    return is_slow(s, a) ? DROWSY : AWAKE;
}

/* A body that may sleep is taken to stand still, so that its neighbours are the same once it does. */
static void look_ahead(const step *s, actor *a) {
    if (a->role == FIXED) return;
    if (a->role == DYNAMIC) a->margin = 2 * SLOP * a->size;
    if (a->alertness != AWAKE) {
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
    const body *collider = body_of(s->scene, match, shape);
    *a = (actor){
        .collider = collider, .name = match == OUTSIDE_MATCHES ? *collider->id : collider->serial,
        .size = least_size(collider->shape), .island = index,
    };
    solid_load_as(&a->solid, collider->shape->kind, &s->scene->shapes, (size_t)shape);
    a->reach = v_length(a->solid.half) + a->solid.radius;
    if (!take_components(s, a, shape < s->scene->scenery)) return RULE_REFUSED;
    if (a->role == DYNAMIC) a->alertness = own_alertness(s, a);
    if (a->role != FIXED && a->alertness == AWAKE && add_motion(s, a)) return RULE_NO_MEMORY;
    look_ahead(s, a);
    *box = swept_bounds(a, index);
    return RULE_OK;
}
