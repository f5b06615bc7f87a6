/* Sleep. An island is the bodies that are neighbours or are joined, and it sleeps as a whole.
 *
 * A sleeping body keeps a hash of itself, its joints and its neighbours. So it wakes when a game moves, changes
 * or despawns any of them, with no record of changes that a rollback could leave behind. */
#include "step.h"

static inline double squared_speed(const actor *a, vec velocity, vec spin) {
    return v_dot(velocity, velocity) + v_dot(spin, spin) * a->reach * a->reach;
}

/* The speed below which a body may sleep, in its reaches a second. A joined body is a small piece of
 * something larger, and creeps where its joints and contacts strain against each other. */
#define SLOW 0.06
#define SLOW_IF_JOINED 0.24

static inline double squared_limit(const step *s, const actor *a, double reaches) {
    /* The limit must also be well under what one tick of falling gives. */
    double limit = reaches * a->reach, pull = s->pull * fabs(a->body->gravity_scale);
    if (pull > 0) limit = lesser(limit, pull * lesser(0.005, 0.3 * s->dt));
    return limit * limit;
}

/* Whether a body starts the tick slow enough to sleep. Joints are not loaded yet, so it gets a joined body's limit. */
bool is_slow(const step *s, const actor *a) {
    return squared_speed(a, v_load(a->velocity), v_load(a->spin)) < squared_limit(s, a, SLOW_IF_JOINED);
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

static inline uint64_t mix_component(const step *s, uint64_t hash, entity e, int link, int floats) {
    const float *values = component_of(e, s->run->links + link, (size_t)floats * sizeof(float));
    return values ? mix_floats(mix(hash, (uint64_t)link), values, floats) : hash;
}

static uint32_t hash_of(const step *s, const actor *a) {
    const collider_ref *c = a->collider;
    float gravity[3];
    v_store(gravity, s->gravity);
    uint64_t place = (uint64_t)a->name, matter = 0;
    if (!a->is_part) place = mix_floats(mix_floats(place, c->position, 3), c->rotation, c->rotation ? 4 : 0);
    uint64_t form = mix_floats(mix_floats((uint64_t)c->shape->kind, c->shape->size, 3), c->collider->offset, 3);
    for (int i = 0; c->polygon && i < c->polygon->count; i++) form = mix_floats(form, c->polygon->points[i], 2);
    if (a->body) {
        const body_record *b = a->body;
        const float numbers[] = {b->mass, b->density, b->friction, b->rolling_resistance, b->gravity_scale};
        matter = mix_floats(mix_floats(2u * b->locked + b->kinematic + 256u * a->drops, numbers, 5), gravity, 3);
    }
    if (a->is_part || a->one_way || a->weighs) {
        entity e = entity_of(s->run, c);
        form = mix_component(s, mix_component(s, form, e, PART_KIND, 1), e, ONE_WAY_KIND, 3);
        if (a->is_part) {
            const collider_ref *whole = owner_of(s, a)->collider;
            place = mix_component(s, mix_floats(place, whole->position, 3), e, LOCAL_KIND, 7);
            place = mix_floats(place, whole->rotation, 4);
        }
        matter = mix_component(s, matter, e, WEIGHT_KIND, 1);
    }
    return (uint32_t)mix(mix(mix(0, place), form), matter);
}

static uint32_t hash_of_joint(const step *s, const loaded_joint *l) {
    const joint_record *j = record_of(s, l);
    uint64_t hash = mix(mix((uint64_t)l->name, 2u * j->kind + j->collide), (uint64_t)(j->a ^ j->b << 1));
    const float *settings = (const float *)((const char *)j + offsetof(joint_record, lower));
    enum { SETTINGS = (offsetof(joint_record, position) - offsetof(joint_record, lower)) / sizeof(float) };
    hash = mix_floats(hash, settings, SETTINGS);
    for (int i = 0; i < 2; i++) {
        hash = mix_floats(hash, l->ends[i].position, l->ends[i].position ? 3 : 0);
        hash = mix_floats(hash, l->ends[i].rotation, l->ends[i].rotation ? 4 : 0);
    }
    return (uint32_t)hash;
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

static inline void join(const step *s, actor *a, actor *b) {
    if (a->role == MOVING) b->sleep_state = AWAKE;
    if (b->role == MOVING) a->sleep_state = AWAKE;
    if (a->role != DYNAMIC || b->role != DYNAMIC) return;
    a = root_of(s, a);
    b = root_of(s, b);
    a->island = b->island = a < b ? a->island : b->island;
}

/* Join the islands, and sum up each body's surroundings. */
static void survey(step *s, const loaded_match *m) {
    actor *first = actor_at(s, m->first), *end = actor_at(s, (int32_t)s->actors.count);
    for (actor *a = first; a < end; a++) a->surroundings = a->hash = hash_of(s, a);
    for (const actor *a = first; s->late.count && a < end; a++)
        if (a->is_part || a->ground != NOBODY) actor_at(s, a->is_part ? a->owner : a->ground)->surroundings += a->hash;
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; i < s->pairs.count; i++) {
        const actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        owner_of(s, a)->surroundings += b->hash;
        owner_of(s, b)->surroundings += a->hash;
        join(s, owner_of(s, a), owner_of(s, b));
    }
    for (int32_t i = m->first_joint; i < s->loaded_joints.count; i++) {
        const loaded_joint *l = joint_at(s, i);
        uint32_t hash = hash_of_joint(s, l);
        for (int side = 0; side < 2; side++) {
            if (l->ends[side].actor == NOBODY) continue;
            actor *end_actor = actor_at(s, l->ends[side].actor);
            end_actor->surroundings += hash;
            if (l->placement != NOBODY) end_actor->sleep_state = AWAKE;
            if (side && l->ends[0].actor != NOBODY) join(s, actor_at(s, l->ends[0].actor), end_actor);
        }
    }
}

bool wake_islands(step *s, const loaded_match *m) {
    if (!m->may_sleep) return false;
    actor *first = actor_at(s, m->first), *end = actor_at(s, m->end);
    survey(s, m);
    for (actor *a = first; a < end; a++) {
        if (a->is_part) continue;
        if (a->sleep_state == ASLEEP && a->surroundings != a->body->surroundings) a->sleep_state = AWAKE;
        actor *root = root_of(s, a);
        a->island = root->island;
        if (a->sleep_state < root->sleep_state) root->sleep_state = a->sleep_state;
    }
    bool any_asleep = false;
    for (actor *a = first; a < end; a++) {
        a->sleep_state = actor_at(s, owner_of(s, a)->island)->sleep_state;
        any_asleep |= a->sleep_state == ASLEEP;
    }
    return any_asleep;
}

/* A body that touches nothing is slow only if it is still, or it would stop in the air. An island
 * that is gathering speed, however slowly, has begun to slide or to topple. */
void settle_islands(step *s, const loaded_match *m) {
    actor *first = actor_at(s, m->first), *end = actor_at(s, m->end);
    for (actor *a = first; s->sleeps && a < end; a++) {
        if (!is_body(a) || a->sleep_state == ASLEEP) continue;
        const motion *own = &a->motion;
        actor *root = actor_at(s, a->island);
        assert(actor_at(s, root->island) == root);
        double limit = squared_limit(s, a, a->joined ? SLOW_IF_JOINED : SLOW);
        double speed = squared_speed(a, v_load(own->velocity), v_load(own->spin));
        double moved = squared_speed(a, v_load(own->moved), v_load(own->turned));
        a->slow = speed < limit && moved < limit * s->dt * s->dt && (a->touched || moved == 0) && !a->driven;
        if (!a->slow) root->sleep_state = AWAKE;
        root->speed_squared_gain += speed - squared_speed(a, v_load(a->velocity), v_load(a->spin)) - limit * 1e-6;
    }
    for (actor *a = first; s->sleeps && a < end; a++) {
        const actor *root = actor_at(s, owner_of(s, a)->island);
        a->sleep_state = root->speed_squared_gain > 0 ? AWAKE : root->sleep_state;
    }
}
