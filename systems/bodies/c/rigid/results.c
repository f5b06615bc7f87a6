/* From the solver's motions to the world's components. */
#include "rotations.h"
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

/* A speed that damping has brought below this becomes zero, since denormals are slow. */
#define STILL 1e-12f

static inline void store_speed(float *out, vec v, double most) {
    v = shortened(v, most);
    for (int k = 0; k < 3; k++) out[k] = fabs(v.e[k]) > STILL ? (float)v.e[k] : 0;
}

/* Move a body that turns a little, about z alone and about its position, as most in the plane do. Return false for
 * any other. The arithmetic is in floats, and is a third of the general case's. */
static inline bool move_plainly(const actor *a, result *r) {
    const motion *m = &a->motion;
    const float *offset = a->collider->collider->offset;
    float half = m->turned[2] * 0.5f, x = half * half, z = r->rotation[2], w = r->rotation[3];
    float size = (fabsf(m->moved[0]) + fabsf(m->moved[1])) + (fabsf(m->velocity[0]) + fabsf(m->velocity[1]));
    if (isnan(a->plane) || a->assembly != NOBODY || a->solid.polygon || offset[0] != 0 || offset[1] != 0 ||
        !(x < 0.01f && size < FASTEST_BODY && fabsf(m->spin[2]) < MOST_TURN && fabsf(z * z + w * w - 1) < 1e-5f))
        return false;
    if (half != 0) { /* One step of Newton's method keeps the quaternion's length at 1. */
        float shrink = 1.5f - 0.5f * (z * z + w * w);
        float sine = half * (1 - x * (1.0f / 6) * (1 - x * 0.05f)) * shrink;
        float cosine = (1 - x * 0.5f * (1 - x * (1.0f / 12))) * shrink;
        r->rotation[2] = z * cosine + w * sine + 0.0f;
        r->rotation[3] = w * cosine - z * sine + 0.0f;
    }
    for (int k = 0; k < 2; k++) {
        r->position[k] += m->moved[k] + 0.0f;
        r->velocity[k] = fabsf(m->velocity[k]) > STILL ? m->velocity[k] : 0;
    }
    r->spin[2] = fabsf(m->spin[2]) > STILL ? m->spin[2] : 0;
    return true;
}

/* A body turns about its centre of mass. If the solver has overflowed, it stops where it is. */
static void move(const step *s, const actor *a, result *r) {
    const motion *m = &a->motion;
    const collider_ref *c = a->collider;
    vec moved = v_load(m->moved), turn = v_load(m->turned), offset = v_load(c->collider->offset);
    vec velocity = v_load(m->velocity), spin = v_load(m->spin);
    if (!(v_sum(v_add(v_add(v_abs(moved), v_abs(turn)), v_add(v_abs(velocity), v_abs(spin)))) < 1e13)) return;
    if (v_dot(turn, turn) > 0) turn_by(c->rotation, shortened(turn, MOST_TURN), r->rotation);
    if (a->assembly != NOBODY) offset = v_sub(offset, q_rotate(q_inverse(q_load(c->rotation)), v_load(a->shift)));
    if (c->polygon) offset = v_add(offset, v_make(a->solid.polygon->centroid[0], a->solid.polygon->centroid[1], 0));
    if (v_dot(offset, offset) > 0)
        moved = v_add(moved, v_sub(q_rotate(q_load(c->rotation), offset), q_rotate(q_load(r->rotation), offset)));
    v_store(r->position, v_add(v_load(c->position), moved));
    store_speed(r->velocity, velocity, FASTEST_BODY);
    store_speed(r->spin, spin, MOST_TURN / s->dt);
}

int add_results(step *s, const loaded_match *m) {
    for (actor *a = actor_at(s, m->first); a < actor_at(s, m->end); a++) {
        if (!a->body || a->is_part || a->sleep_state == ASLEEP) continue;
        a->result = (int32_t)s->results.count;
        assert(a->collider->rotation && a->velocity && a->spin);
        result *r = list_add(&s->results, sizeof *r);
        if (!r) return RULE_NO_MEMORY;
        const collider_ref *c = a->collider;
        *r = (result){a->body, .to = {(float *)c->position, (float *)c->rotation, a->velocity, a->spin}};
        memcpy(r->position, c->position, sizeof r->position);
        memcpy(r->rotation, c->rotation, sizeof r->rotation);
        r->asleep = a->sleep_state == DROWSY;
        if (r->asleep) r->surroundings = a->surroundings;
        else if (a->role != FIXED && !move_plainly(a, r)) move(s, a, r);
        if (a->slow && !r->asleep) r->rest = lesser_f(a->body->rest + (float)s->dt, TIME_TO_SLEEP);
    }
    for (const actor *a = actor_at(s, m->first); m->has_parts && a < actor_at(s, m->end); a++) {
        if (!a->is_part || owner_of(s, a)->result == NOBODY) continue;
        result *r = list_add(&s->results, sizeof *r);
        if (!r) return RULE_NO_MEMORY;
        const result *whole = (result *)s->results.items + owner_of(s, a)->result;
        entity part = entity_of(s->run, a->collider);
        const float *local = component_of(part, s->run->links + LOCAL_KIND, 7 * sizeof *local);
        *r = (result){.to = {(float *)a->collider->position, (float *)a->collider->rotation}};
        place_part(whole->position, whole->rotation, local, r->position, r->rotation);
    }
    return RULE_OK;
}

void write_results(const step *s) {
    const result *r = s->results.items;
    for (int64_t i = 0; i < s->results.count; i++, r++) {
        assert(isfinite(v_sum(v_add(v_load(r->position), v_add(v_load(r->velocity), v_load(r->spin))))));
        memcpy(r->to[0], r->position, sizeof r->position);
        memcpy(r->to[1], r->rotation, sizeof r->rotation);
        if (!r->body) continue;
        memcpy(r->to[2], r->velocity, sizeof r->velocity);
        memcpy(r->to[3], r->spin, sizeof r->spin);
        body_record *b = r->body;
        for (int k = 0; k < 3; k++) b->force[k] = b->torque[k] = b->impulse[k] = b->angular_impulse[k] = 0;
        b->rest = r->rest;
        b->surroundings = r->surroundings;
        b->asleep = r->asleep;
    }
}
