/* From pairs to the solver's contacts, and from those to events. */
#include "dormant.h"
#include "manifolds/manifold.h"
#include "warm_starts.h"

/* The most that rolling_arm allows for a moving point of contact, as a share of the body's reach. A
 * body whose point moves further is tumbling, and not rocking. */
#define MOST_LAG 0.05
/* Two directions are perpendicular if the cosine between them is within this of zero. */
#define PERPENDICULAR 0.01

/* A one-way platform begins to stop a body that is not yet more than this many slops into it. */
#define ONE_WAY_DEPTH 2
/* A point that is less than this many slops in front of a surface is level with it. */
#define LEVEL 0.0625
/* Two bodies that overlap by this share of the smaller one's size are being crushed together. */
#define CRUSHED 0.4f

/* A contact's actors, its place among the warm starts to be sent, and its manifold's time and points. */
typedef struct { int32_t a, b; int64_t warm_start; float time; int32_t count; } source;

/* Each point of the last tick hands its impulse to the nearest point of this tick. A warm start may come
 * from a saved file, so one with NaN or huge impulses is dropped. */
static inline void inherit_impulses(contact *c, int32_t count, const warm_start *old) {
    float nearest[MOST_POINTS] = {INFINITY, INFINITY, INFINITY, INFINITY}, sum = 0;
    int32_t nearest_new[MOST_POINTS] = {0, 0, 0, 0};
    for (int32_t i = 0; i < count; i++) {
        for (int j = 0; j < MOST_POINTS; j++) {
            float x = old->x[j] - c->points[i].arm[0], y = old->y[j] - c->points[i].arm[1];
            float z = old->z[j] - c->points[i].arm[2], squared = x * x + y * y + z * z;
            nearest_new[j] = squared < nearest[j] ? i : nearest_new[j];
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

/* A contact as the surface that a body meets. `out` points from the surface to the body. `end` is 1 or -1 if
 * only that end of a capsule touches, or else 0. */
typedef struct {
    vec points[MOST_POINTS], out;
    int32_t count, contact, next, end;
    bool on_face, at_round_end, may_be_ghost, gives_way;
} surface;

static inline bool hides(const surface *front, const surface *ghost, double slop) {
    bool hidden = ghost->may_be_ghost && (front->on_face || (front->at_round_end && !ghost->on_face)) &&
                  front->end * ghost->end >= 0 && (ghost->gives_way || !front->gives_way) &&
                  v_dot(front->out, ghost->out) < 1 - SAME_DIRECTION;
    for (int i = 0; hidden && i < ghost->count; i++)
        hidden = v_dot(v_sub(ghost->points[i], front->points[0]), front->out) < LEVEL * slop;
    return hidden;
}

/* The warm start goes too. With no points to act at, its friction would depend on the batch's other lanes. */
static inline void drop_points(contact *c) {
    c->impulses = (impulses){{0}, {0}, {0}};
    for (int i = 0; i < MOST_POINTS; i++) c->points[i].gap = NO_POINT;
}

/* A ball near the seam of two flush tiles is also near the next tile's corner, whose normal is slanted. And
 * the straight path of a body that lands goes on into the next tile's side. But a body cannot reach what is
 * level with, or behind, a surface that stops it. So such a ghost contact loses its points. */
static bool drop_ghosts(step *s, actor *body, const actor *other, const manifold *m, bool body_is_b, double slop) {
    surface *own = list_add(&s->surfaces, sizeof *own), *all = s->surfaces.items;
    if (!own) return false;
    const solid *shape = &body->solid;
    own->out = v_mul(m->normal, body_is_b ? 1 : -1);
    for (int i = 0; i < m->count; i++) {
        vec from_other = body_is_b ? v_add(m->offset, m->arms[i]) : m->arms[i];
        own->points[i] = v_along(v_add(other->solid.centre, from_other), own->out, (m->closed - m->gaps[i]) / 2);
    }
    vec from_body = body_is_b ? m->arms[0] : v_add(m->offset, m->arms[0]);
    double along = v_dot(v_along(from_body, own->out, shape->radius + (m->gaps[0] - m->closed) / 2), shape->axis[1]);
    bool at_round_end = shape->radius > 0 && m->count == 1 && fabs(along) > shape->half.e[1] - slop;
    bool on_face = is_face_normal(&other->solid, own->out);
    own->count = m->count;
    own->contact = (int32_t)s->contacts.records.count - 1;
    own->next = body->last_surface;
    own->end = at_round_end && shape->half.e[1] > 0 ? (along > 0) - (along < 0) : 0;
    own->on_face = on_face;
    own->at_round_end = at_round_end;
    own->may_be_ghost = m->time > 0 || (at_round_end && !on_face);
    own->gives_way = other->role == DYNAMIC;

    /* Looking no further back bounds the cost for a large body among many small things. */
    enum { MOST_COMPARED = 32 };
    contact *contacts = s->contacts.records.items;
    for (int32_t i = own->next, seen = 0; i != NOBODY && seen++ < MOST_COMPARED; i = all[i].next) {
        if (contacts[all[i].contact].points[0].gap == NO_POINT) continue;
        if (hides(all + i, own, slop)) return drop_points(contacts + own->contact), true;
        if (hides(own, all + i, slop)) drop_points(contacts + all[i].contact);
    }
    body->last_surface = (int32_t)(own - all);
    return true;
}

/* Whether a pair does not collide at all: its two are joined, or one rides the other. */
static bool is_exempt(const step *s, const actor *a, const actor *b) {
    const actor *one = owner_of(s, a), *other = owner_of(s, b);
    if ((a->ground != NOBODY && actor_at(s, a->ground) == other) || (b->ground != NOBODY && actor_at(s, b->ground) == one))
        return true;
    bool from_one = one->role == DYNAMIC && (other->role != DYNAMIC || one->joint_count < other->joint_count);
    return from_one ? are_joined(s, one, other->name) : are_joined(s, other, one->name);
}

/* Whether a one-way platform lets a body pass. One that it held in the last tick may be deeper. */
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

/* Whether a pair's contact may be a ghost, or hide one: see drop_ghosts. */
static inline bool may_meet_ghosts(const actor *a, const actor *b) {
    return (a->role != DYNAMIC || b->role != DYNAMIC) && v_sum(v_abs(v_sub(b->travel, a->travel))) > SLOP * smaller_of(a, b)->size;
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
    if (lets_pass(s, a, b, m.normal, depth, old != NOBODY) || lets_pass(s, b, a, v_mul(m.normal, -1), depth, old != NOBODY))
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
    return drop_ghosts(s, body_is_b ? b : a, body_is_b ? a : b, &m, body_is_b, slop) ? RULE_OK : RULE_NO_MEMORY;
}

enum { CONTACT_FUEL = 16, BLOCK = 32 };

/* Pairs that wait, in order, so that those of rectangles can be collided together. */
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
    enum { ACTOR = sizeof(actor) / sizeof(float), WARM_START = sizeof(warm_start) / sizeof(float) };
    if (rectangles)
        waiting->jobs[waiting->job_count++] = (rectangle_job){(uint32_t)two.a * ACTOR, (uint32_t)two.b * ACTOR,
                                                              old == NOBODY ? 0 : (uint32_t)old * WARM_START, old != NOBODY};
}

static int flush_block(step *s, loaded_match *m, block *waiting) {
    static const warm_start NONE;
    rectangle_contact found[BLOCK], *next = found;
    if (waiting->job_count) {
        const warm_start *old = s->old_end ? s->old : &NONE;
        s->solver->collide_rectangles(&(rectangle_work){actor_at(s, 0)->rectangle.centre, (const float *)(const void *)old,
                                                        waiting->jobs, found, waiting->job_count});
    }
    int fault = rule_burn(s->run, CONTACT_FUEL * waiting->count);
    for (int32_t i = 0; !fault && i < waiting->count; i++) {
        if (waiting->pairs[i].kind == SLEEPING) {
            fault = carry_warm_starts(s, waiting->pairs[i].old, 1) ? RULE_OK : RULE_NO_MEMORY;
        } else if (waiting->pairs[i].kind == OTHERS) {
            fault = add_contact(s, m, waiting->pairs[i].two, waiting->pairs[i].old);
        } else if (next++->count > 0) {
            const rectangle_contact *each = next - 1;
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
        bool after_dormant = s->dormant && dormant_comes_first(s->dormant, actor_at(s, two.a)->name, actor_at(s, two.b)->name);
        if (waiting.count == BLOCK || after_dormant) fault = flush_block(s, m, &waiting);
        if (!fault && after_dormant) fault = carry_dormant(s, actor_at(s, two.a)->name, actor_at(s, two.b)->name);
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
        for (size_t k = 0; k < sizeof clean / sizeof(float); k++)
            ((float *)&clean)[k] = flush_to_zero(((const float *)&c->impulses)[k]);
        memcpy(kept->normal, clean.normal, sizeof kept->normal);
        memcpy(kept->friction, clean.friction, sizeof kept->friction);
        memcpy(kept->angular, clean.angular, sizeof kept->angular);
        if (clean.angular[3] > 0 && clean.friction[3] > 0) add_impact(s, c, from, kept->match);
    }
    return s->impacts.status ? RULE_NO_MEMORY : RULE_OK;
}
