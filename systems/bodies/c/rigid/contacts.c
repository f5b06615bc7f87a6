/* From pairs to the solver's contacts, and from those to events. */
#include "dormant.h"
#include "warm_starts.h"

/* The most that rolling_arm allows for a moving point of contact, as a share of the body's reach. A
 * body whose point moves further is tumbling, and not rocking. */
#define MOST_LAG 0.05
/* Two directions are perpendicular if the cosine between them is within this of zero. */
#define PERPENDICULAR 0.01

/* A one-way platform begins to stop a body that is not yet more than this many slops into it. */
#define ONE_WAY_DEPTH 2
/* Two bodies that overlap by this share of the smaller one's size are being crushed together. */
#define CRUSHED 0.4f

/* A contact's actors, its place among the warm starts to be sent, and its manifold's time and points. */
typedef struct { int32_t a, b; int64_t warm_start; float time; int32_t count; } source;

/* Each point of the last tick hands its impulse to the nearest point of this tick. A warm start may come
 * from a saved file, so one with NaN or huge impulses is dropped. */
static inline void inherit_impulses(contact *c, int32_t count, const warm_start *old) {
    float nearest[MOST_POINTS] = {INFINITY, INFINITY, INFINITY, INFINITY}, sum = 0;
    int32_t nearest_new[MOST_POINTS] = {0, 0, 0, 0};
    for (int32_t i = 0; count > 1 && i < count; i++) {
        VECTOR_LOOP for (int j = 0; j < MOST_POINTS; j++) { /* It vectorises with a mask, and not with a branch. */
            float x = old->x[j] - c->points[i].arm[0], y = old->y[j] - c->points[i].arm[1];
            float z = old->z[j] - c->points[i].arm[2], squared = x * x + y * y + z * z;
            nearest_new[j] += (i - nearest_new[j]) & -(squared < nearest[j]);
            nearest[j] = lesser_f(squared, nearest[j]);
        }
    }
    for (int j = 0; j < MOST_POINTS; j++) sum += fabsf(old->normal[j]);
    for (int k = 0; k < 3; k++) sum += fabsf(old->friction[k]) + fabsf(old->angular[k]);
    if (!(sum < 1e30f)) return;
    for (int j = 0; j < MOST_POINTS; j++) c->impulses.normal[nearest_new[j]] += old->normal[j];
    memcpy(c->impulses.friction, old->friction, sizeof old->friction);
    memcpy(c->impulses.angular, old->angular, sizeof old->angular);
}

/* The cosine between two edges or capsules that cross, with the normal perpendicular to both; or else 0. */
static inline double crossing_cosine(const solid *a, const solid *b, vec normal) {
    const solid *capsule = a->radius > 0 ? a : b, *other = a->radius > 0 ? b : a;
    if (capsule->half.e[1] == 0 || fabs(v_dot(capsule->axis[1], normal)) > PERPENDICULAR) return 0;
    double most = 0;
    for (int k = 0; k < 3; k++)
        if (other->half.e[k] > 0 && fabs(v_dot(other->axis[k], normal)) <= PERPENDICULAR)
            most = greater(most, fabs(v_dot(other->axis[k], capsule->axis[1])));
    return most;
}

/* Return the most torque against rolling, for a unit load, that actor a calls for in a contact.
 *
 * A box or a capsule that rocks on something round moves its point of contact, but a contact keeps
 * its points for a tick. The weight then acts half a tick late, which would feed the rocking. So the
 * distance that the point moves in that time is added. Where two lines cross at a slight angle, any
 * turn moves it much further. */
static inline double rolling_arm(const step *s, const actor *a, const actor *other, double resistance,
                                 double cosine) {
    if (a->role != DYNAMIC) return 0;
    double own = a->solid.radius, under = other->solid.radius;
    if (a->solid.half.e[1] == 0 || (under == 0 && cosine == 0)) return resistance * own;
    vec spin = v_load(owner_of(s, a)->motion.spin);
    double pace = cosine > 0 ? (own + under) * v_length(spin) / greater(1 - cosine * cosine, 0.01)
                             : under * v_length(own > 0 ? v_cross(spin, a->solid.axis[1]) : spin);
    return resistance * greater(own, lesser(under, a->reach)) + lesser(pace * s->dt / 2, MOST_LAG * a->reach);
}

static inline void set_material(const step *s, contact *c, const actor *a, const actor *b, int points) {
    const actor *first = a->body ? a : b, *second = b->body ? b : a;
    c->friction = first->friction == second->friction ? first->friction : sqrtf(first->friction * second->friction);
    c->bounce = greater_f(first->bounce, second->bounce);
    c->rolling = 0;
    if (a->solid.radius + b->solid.radius == 0) return;
    double resistance = greater_f(first->rolling_resistance, second->rolling_resistance);
    double cosine = points == 1 && !s->planar ? crossing_cosine(&a->solid, &b->solid, v_load(c->normal)) : 0;
    c->rolling = (float)greater(rolling_arm(s, a, b, resistance, cosine), rolling_arm(s, b, a, resistance, cosine));
}

/* Whether a pair does not collide at all: its two are joined, or one rides the other. */
static bool is_exempt(const step *s, const actor *a, const actor *b) {
    const actor *one = owner_of(s, a), *other = owner_of(s, b);
    if (rides(s, a, other) || rides(s, b, one)) return true;
    bool from_one = one->role == DYNAMIC && (other->role != DYNAMIC || one->joint_count < other->joint_count);
    return from_one ? are_joined(s, one, other->name) : are_joined(s, other, one->name);
}

/* Whether a one-way platform lets a body pass. A body that it held in the last tick may be deeper. */
static bool lets_pass(const step *s, const actor *platform, const actor *body, vec out, double depth, bool held) {
    if (!platform->one_way) return false;
    vec side = one_way_side(s->run, s->run->links, platform->collider, s->up);
    if (v_dot(side, side) == 0) return false;
    return body->drops || v_dot(side, out) < ONE_WAY_COSINE || depth > (held ? 0.5 : ONE_WAY_DEPTH * SLOP) * body->size;
}

/* What the rest of the tick needs to know of a contact's manifold. */
typedef struct { int32_t count; float time, depth, closing; } summary;

/* Enter the last of the chunk's contacts, which has been filled in, with its bodies and as a warm start. */
static inline int enter_contact(step *s, loaded_match *match, actor_pair two, const contact *c, summary m, int points) {
    actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
    source *from = list_add(&s->contacts.sources, sizeof *from);
    warm_start *now = add_warm_starts(s, 1);
    if (!from || !now || !couple(&s->contacts, a, b, m.count - 1 + ROLLS * (c->rolling > 0))) return RULE_NO_MEMORY;
    *from = (source){two.a, two.b, s->sent - 1, m.time, m.count};
    now->match = match->match;
    now->padding = 0;
    now->a = a->name;
    now->b = b->name;
    for (int i = 0; i < MOST_POINTS; i++) {
        now->x[i] = i < points ? c->points[i].arm[0] : 0;
        now->y[i] = i < points ? c->points[i].arm[1] : 0;
        now->z[i] = points == MOST_POINTS ? c->points[i].arm[2] : 0;
    }
    owner_of(s, a)->touched = owner_of(s, b)->touched = true;
    if (b->role == FIXED) a->fixed_depth = greater_f(a->fixed_depth, m.depth);
    if (a->role == FIXED) b->fixed_depth = greater_f(b->fixed_depth, m.depth);
    float size = smaller_of(a, b)->size;
    match->has_fast_hit |= m.closing > size / 2;
    match->has_crush |= (m.depth > CRUSHED * size) & (c->stiff == 0);
    return RULE_OK;
}

/* Whether a pair's contact may be a ghost, or hide one: see ghosts.c. */
static inline bool may_meet_ghosts(const actor *a, const actor *b) {
    return (a->role != DYNAMIC || b->role != DYNAMIC) &&
           v_sum(v_abs(v_sub(b->travel, a->travel))) > SLOP * smaller_of(a, b)->size;
}

static int add_contact(step *s, loaded_match *match, actor_pair two, int64_t old) {
    actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
    assert(a->role == DYNAMIC || b->role == DYNAMIC);
    const actor *smaller = smaller_of(a, b);
    double slop = SLOP * smaller->size, depth = 0;
    manifold m;
    vec travel = v_sub(b->travel, a->travel);
    if (!find_manifold(&a->solid, &b->solid, &travel, a->margin + b->margin, slop, &m)) return RULE_OK;
    if (s->planar && m.count > 2) keep_two_points(&m);
    for (int i = 0; i < m.count; i++) depth = greater(depth, -m.gaps[i]);
    bool held = old != NOBODY;
    if (lets_pass(s, a, b, m.normal, depth, held) || lets_pass(s, b, a, v_mul(m.normal, -1), depth, held))
        return RULE_OK;

    contact *c = list_add(&s->contacts.records, sizeof *c);
    if (!c) return RULE_NO_MEMORY;
    c->slop = (float)slop;
    c->stiff = a->role != DYNAMIC || b->role != DYNAMIC;
    c->fastest_push = FASTEST_PUSH * smaller->reach;
    for (int k = 0; k < 3; k++) {
        c->normal[k] = (float)m.normal.e[k];
        c->offset[k] = (float)m.offset.e[k] + (a->shift[k] - b->shift[k]);
    }
    for (int i = 0; i < MOST_POINTS; i++) {
        for (int k = 0; k < 3; k++) c->points[i].arm[k] = (float)m.arms[i < m.count ? i : 0].e[k] + b->shift[k];
        c->points[i].gap = i < m.count ? (float)m.gaps[i] : NO_POINT;
    }
    set_material(s, c, a, b, m.count);
    c->impulses = (impulses){{0}, {0}, {0}};
    if (old != NOBODY) inherit_impulses(c, m.count, s->old + old);
    summary brief = {m.count, (float)m.time, (float)depth, (float)-v_dot(m.normal, travel)};
    if (enter_contact(s, match, two, c, brief, MOST_POINTS)) return RULE_NO_MEMORY;

    bool round_a = a->role == DYNAMIC && a->solid.radius > 0, round_b = b->role == DYNAMIC && b->solid.radius > 0;
    if (round_a == round_b && !may_meet_ghosts(a, b)) return RULE_OK;
    bool body_is_b = round_a == round_b ? b->role == DYNAMIC : round_b;
    return drop_ghosts(s, body_is_b ? b : a, body_is_b ? a : b, &m, body_is_b, slop);
}

enum { CONTACT_FUEL = 16, BLOCK = 32 };

/* Pairs that wait, in order, so that the pairs of rectangles can be collided together. */
typedef struct {
    struct { actor_pair two; int64_t old; enum { SLEEPING, RECTANGLES, OTHERS } kind; } pairs[BLOCK];
    rectangle_job jobs[BLOCK];
    int32_t count, job_count;
} block;

static inline void add_to_block(step *s, block *waiting, actor_pair two) {
    const actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
    int64_t old = find_warm_start(s, a->name, b->name);
    bool asleep = a->sleep_state == ASLEEP || b->sleep_state == ASLEEP;
    if (asleep ? old == NOBODY : (a->selective | b->selective) && is_exempt(s, a, b)) return;
    bool rectangles = !asleep && s->planar && a->is_rectangle && b->is_rectangle && !may_meet_ghosts(a, b);
    waiting->pairs[waiting->count].two = two;
    waiting->pairs[waiting->count].old = old;
    waiting->pairs[waiting->count++].kind = asleep ? SLEEPING : rectangles ? RECTANGLES : OTHERS;
    if (!rectangles) return;
    enum { ACTOR = sizeof(actor) / sizeof(float), WARM_START = sizeof(warm_start) / sizeof(float) };
    waiting->jobs[waiting->job_count++] = (rectangle_job){
        (uint32_t)two.a * ACTOR, (uint32_t)two.b * ACTOR, old == NOBODY ? 0 : (uint32_t)old * WARM_START, old != NOBODY,
    };
}

static int flush_block(step *s, loaded_match *m, block *waiting) {
    static const warm_start NONE;
    rectangle_contact found[BLOCK], *next = found;
    if (waiting->job_count) {
        const void *old = s->old_end ? s->old : &NONE;
        rectangle_work work = {actor_at(s, 0)->rectangle.centre, old, waiting->jobs, found, waiting->job_count};
        s->solver->collide_rectangles(&work);
    }
    int fault = rule_burn(s->run, CONTACT_FUEL * waiting->count);
    for (int32_t i = 0; !fault && i < waiting->count; i++) {
        if (waiting->pairs[i].kind == SLEEPING) {
            fault = carry_warm_starts(s, waiting->pairs[i].old, 1) ? RULE_OK : RULE_NO_MEMORY;
        } else if (waiting->pairs[i].kind == OTHERS) {
            fault = add_contact(s, m, waiting->pairs[i].two, waiting->pairs[i].old);
        } else {
            const rectangle_contact *each = next++;
            if (each->count == 0) continue;
            contact *c = list_add(&s->contacts.records, sizeof *c);
            if (!c) return RULE_NO_MEMORY;
            memcpy(c, &each->contact, offsetof(contact, points[2]));
            memcpy(&c->impulses, &each->contact.impulses, offsetof(impulses, angular));
            memset(c->impulses.angular, 0, sizeof c->impulses.angular);
            summary brief = {(int32_t)each->count, each->time, each->depth, each->closing};
            fault = enter_contact(s, m, waiting->pairs[i].two, &each->contact, brief, 2);
        }
    }
    waiting->count = waiting->job_count = 0;
    return fault;
}

int add_contacts(step *s, loaded_match *m, int64_t *next, int32_t end) {
    const actor_pair *pairs = s->pairs.items;
    block waiting;
    waiting.count = waiting.job_count = 0;
    int fault = RULE_OK;
    for (; !fault && *next < s->pairs.count && pairs[*next].b < end; ++*next) {
        actor_pair two = pairs[*next];
        const actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
        bool after_dormant = s->dormant && dormant_comes_first(s->dormant, a->name, b->name);
        if (waiting.count == BLOCK || after_dormant) fault = flush_block(s, m, &waiting);
        if (!fault && after_dormant) fault = carry_dormant(s, a->name, b->name);
        add_to_block(s, &waiting, two);
    }
    return fault ? fault : flush_block(s, m, &waiting);
}

static void add_impact(step *s, const contact *c, const source *from, int32_t match) {
    const actor *a = actor_at(s, from->a), *b = actor_at(s, from->b);
    impact hit = {match, 0, a->name, b->name, a->collider->collider->filter.channel,
                  b->collider->collider->filter.channel, .impulse = c->impulses.friction[3],
                  .speed = c->impulses.angular[3]};
    float least = NO_POINT, count = 0;
    vec sum = v_make(0, 0, 0);
    for (int i = 0; i < from->count; i++) least = lesser_f(least, c->points[i].gap);
    for (int i = 0; i < from->count; i++) {
        if (c->points[i].gap > least + c->slop) continue;
        sum = v_add(sum, v_load(c->points[i].arm));
        count++;
    }
    assert(count > 0);
    v_store(hit.point, v_along(v_along(centre_of_mass(b), b->travel, from->time), sum, 1 / count));
    v_store(hit.normal, v_load(c->normal));
    hit.depth = greater_f(-least, 0);
    list_append(&s->impacts, sizeof hit, &hit);
}

int report_contacts(step *s) {
    const contact *c = s->contacts.records.items;
    const source *from = s->contacts.sources.items;
    for (int64_t i = 0; i < s->contacts.sources.count; i++, c++, from++) {
        warm_start *kept = s->warm_starts + from->warm_start;
        assert(from->warm_start < s->sent);
        impulses clean;
        copy_flushed((float *)&clean, (const float *)&c->impulses, sizeof clean / sizeof(float));
        memcpy(kept->normal, clean.normal, sizeof kept->normal);
        memcpy(kept->friction, clean.friction, sizeof kept->friction);
        memcpy(kept->angular, clean.angular, sizeof kept->angular);
        if (clean.angular[3] > 0 && clean.friction[3] > 0) add_impact(s, c, from, kept->match);
    }
    return s->impacts.status ? RULE_NO_MEMORY : RULE_OK;
}
