/* From the solver's motions to the world's components. */
#include "step.h"

/* Turn a quaternion by an axis times an angle of at most MOST_TURN. The sine and cosine of an eighth
 * of the angle are Taylor series, which have the same bits everywhere, and are doubled twice. */
static inline void turn_by(const float *q, vec turn, float *out) {
    double x = v_dot(turn, turn) * (1.0 / 64);
    double sine = 0.125 * (1 - x * (1.0 / 6) * (1 - x * 0.05 * (1 - x * (1.0 / 42) * (1 - x * (1.0 / 72)))));
    double cosine = 1 - x * 0.5 * (1 - x * (1.0 / 12) * (1 - x * (1.0 / 30) * (1 - x * (1.0 / 56))));
    for (int i = 0; i < 2; i++) {
        sine *= 2 * cosine;
        cosine = 2 * cosine * cosine - 1;
    }
    vec by = v_mul(turn, sine), own = v_load(q);
    vec axis = v_add(v_along(v_mul(own, cosine), by, q[3]), v_cross(by, own));
    double w = cosine * q[3] - v_dot(by, own), shrink = 1 / sqrt(v_dot(axis, axis) + w * w);
    v_store(out, v_mul(axis, shrink));
    out[3] = (float)(w * shrink) + 0.0f;
}

static inline vec turned_offset(const float *rotation, vec offset) {
    vec axis[3];
    rotation_axes(rotation, axis);
    return to_world(axis, offset);
}

/* Store a velocity or a spin. What damping has brought near zero becomes zero, since denormals are slow. */
static inline void store_speed(float *out, vec v, double most) {
    v = shortened(v, most);
    for (int k = 0; k < 3; k++) out[k] = fabs(v.e[k]) > 1e-12 ? (float)v.e[k] : 0;
}

/* A body turns about its collider's centre. If the solver has overflowed, it stops where it is. */
static void move(const step *s, const actor *a, result *r) {
    const motion *m = motion_of(s, a);
    const collider_ref *c = a->collider;
    vec moved = v_load(m->moved), turn = v_load(m->moved + ANGULAR), offset = v_load(c->collider->offset);
    vec velocity = v_load(m->velocity), spin = v_load(m->velocity + ANGULAR);
    if (!(v_sum(v_add(v_add(v_abs(moved), v_abs(turn)), v_add(v_abs(velocity), v_abs(spin)))) < 1e13)) return;
    if (v_dot(turn, turn) > 0) turn_by(c->rotation, shortened(turn, MOST_TURN), r->rotation);
    if (v_dot(offset, offset) > 0)
        moved = v_add(moved, v_sub(turned_offset(c->rotation, offset), turned_offset(r->rotation, offset)));
    v_store(r->position, v_add(v_load(c->position), moved));
    store_speed(r->velocity, velocity, FASTEST_BODY);
    store_speed(r->spin, spin, MOST_TURN / s->dt);
}

int add_results(step *s, const loaded_match *m) {
    for (const actor *a = actor_at(s, m->first); a < actor_at(s, m->end); a++) {
        if (!a->body || a->sleep_state == ASLEEP) continue;
        assert(a->collider->rotation && a->velocity && a->spin);
        result *r = list_add(&s->results, sizeof *r);
        if (!r) return RULE_NO_MEMORY;
        const collider_ref *c = a->collider;
        *r = (result){a->body, .to = {(float *)c->position, (float *)c->rotation, a->velocity, a->spin}};
        memcpy(r->position, c->position, sizeof r->position);
        memcpy(r->rotation, c->rotation, sizeof r->rotation);
        r->asleep = a->sleep_state == DROWSY;
        if (r->asleep) r->surroundings = a->surroundings;
        else if (a->role != FIXED) move(s, a, r);
        if (a->slow && !r->asleep) r->rest = lesser_f(a->body->rest + (float)s->dt, TIME_TO_SLEEP);
    }
    return RULE_OK;
}

void write_results(const step *s) {
    const result *r = s->results.items;
    for (int64_t i = 0; i < s->results.count; i++, r++) {
        assert(isfinite(v_sum(v_add(v_load(r->position), v_add(v_load(r->velocity), v_load(r->spin))))));
        memcpy(r->to[0], r->position, sizeof r->position);
        memcpy(r->to[1], r->rotation, sizeof r->rotation);
        memcpy(r->to[2], r->velocity, sizeof r->velocity);
        memcpy(r->to[3], r->spin, sizeof r->spin);
        body_record *b = r->body;
        for (int k = 0; k < 3; k++) b->force[k] = b->torque[k] = b->impulse[k] = b->angular_impulse[k] = 0;
        b->rest = r->rest;
        b->surroundings = r->surroundings;
        b->asleep = r->asleep;
    }
}
