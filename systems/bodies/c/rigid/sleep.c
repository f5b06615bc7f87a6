/* Sleep. An island is the bodies that are joined by being neighbours, and it sleeps as a whole.
 *
 * A sleeping body keeps a hash of itself and its neighbours. So it wakes when a game moves, changes
 * or despawns either, with no record of changes that a rollback could leave behind. */
#include "step.h"

static inline double squared_speed(const actor *a, vec velocity, vec spin) {
    return v_dot(velocity, velocity) + v_dot(spin, spin) * a->reach * a->reach;
}

static inline double squared_limit(const step *s, const actor *a) {
    /* The speed below which a body may sleep must be well under what one tick of falling gives. */
    double limit = 0.06 * a->reach, pull = s->pull * fabs(a->body->gravity_scale);
    if (pull > 0) limit = lesser(limit, pull * lesser(0.005, 0.3 * s->dt));
    return limit * limit;
}

bool is_slow(const step *s, const actor *a) {
    return squared_speed(a, v_load(a->velocity), v_load(a->spin)) < squared_limit(s, a);
}

static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t mix_floats(uint64_t hash, const float *values, int count) {
    for (int i = 0; i < count; i++) {
        union { float value; uint32_t bits; } word = {values[i] + 0.0f};
        hash = mix(hash, word.bits);
    }
    return hash;
}

static uint32_t hash_of(const step *s, const actor *a) {
    const collider_ref *c = a->collider;
    float gravity[3];
    v_store(gravity, s->gravity);
    uint64_t place = mix_floats(mix_floats((uint64_t)a->name, c->position, 3), c->rotation, c->rotation ? 4 : 0);
    uint64_t form = mix_floats(mix_floats((uint64_t)c->shape->kind, c->shape->size, 3), c->collider->offset, 3);
    uint64_t matter = 0;
    if (a->body) {
        const body_record *b = a->body;
        const float numbers[] = {b->mass, b->density, b->friction, b->rolling_resistance, b->gravity_scale};
        matter = mix_floats(mix_floats(2u * b->locked + b->kinematic, numbers, 5), gravity, 3);
    }
    return (uint32_t)mix(mix(mix(0, place), form), matter);
}

/* The root of an island is its oldest actor. */
static inline actor *root_of(const step *s, actor *a) {
    while (actor_at(s, a->island) != a) {
        assert(actor_at(s, a->island) < a);
        a->island = actor_at(s, a->island)->island;
        a = actor_at(s, a->island);
    }
    return a;
}

static void join_islands(step *s) {
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; i < s->pairs.count; i++) {
        actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        if (a->role == MOVING) b->sleep_state = AWAKE;
        if (b->role == MOVING) a->sleep_state = AWAKE;
        if (a->role != DYNAMIC || b->role != DYNAMIC) continue;
        a = root_of(s, a);
        b = root_of(s, b);
        a->island = b->island = a < b ? a->island : b->island;
    }
}

static void hash_surroundings(step *s, const loaded_match *m) {
    for (actor *a = actor_at(s, m->first); a < actor_at(s, (int32_t)s->actors.count); a++)
        a->surroundings = a->hash = hash_of(s, a);
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; i < s->pairs.count; i++) {
        actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        a->surroundings += b->hash;
        b->surroundings += a->hash;
    }
}

int wake_islands(step *s, const loaded_match *m) {
    actor *first = actor_at(s, m->first), *end = actor_at(s, m->end), *a = first;
    while (a < end && a->sleep_state == AWAKE) a++;
    if (a == end) return RULE_OK;
    join_islands(s);
    hash_surroundings(s, m);
    for (a = first; a < end; a++) {
        if (a->sleep_state == ASLEEP && a->surroundings != a->body->surroundings) a->sleep_state = AWAKE;
        actor *root = root_of(s, a);
        a->island = root->island;
        if (a->sleep_state < root->sleep_state) root->sleep_state = a->sleep_state;
    }
    for (a = first; a < end; a++) {
        a->sleep_state = actor_at(s, a->island)->sleep_state;
        if (a->role == DYNAMIC && a->sleep_state != ASLEEP && !a->motion && add_motion(s, a)) return RULE_NO_MEMORY;
    }
    return RULE_OK;
}

/* A body that touches nothing is slow only if it is still, or it would stop in the air. An island
 * that is gathering speed, however slowly, has begun to slide or to topple. */
void settle_islands(step *s, const loaded_match *m) {
    actor *first = actor_at(s, m->first), *end = actor_at(s, m->end);
    for (actor *a = first; s->sleeps && a < end; a++) {
        if (a->role != DYNAMIC || a->sleep_state == ASLEEP) continue;
        const motion *own = motion_of(s, a);
        actor *root = actor_at(s, a->island);
        assert(actor_at(s, root->island) == root);
        double limit = squared_limit(s, a);
        double speed = squared_speed(a, v_load(own->velocity), v_load(own->velocity + ANGULAR));
        double moved = squared_speed(a, v_load(own->moved), v_load(own->moved + ANGULAR));
        a->slow = speed < limit && moved < limit * s->dt * s->dt && (a->touched || moved == 0);
        if (!a->slow) root->sleep_state = AWAKE;
        root->speed_squared_gain += speed - squared_speed(a, v_load(a->velocity), v_load(a->spin)) - limit * 1e-6;
    }
    for (actor *a = first; s->sleeps && a < end; a++) {
        const actor *root = actor_at(s, a->island);
        a->sleep_state = root->speed_squared_gain > 0 ? AWAKE : root->sleep_state;
    }
}
