/* From pairs to the solver's contacts, and from those to events. */
#include "step.h"

#include "manifold.h"

/* The fastest that overlapping bodies are pushed apart, in reaches of the smaller body a second. */
#define FASTEST_PUSH 4
/* The most that rolling_arm allows for a moving point of contact, as a share of the body's reach. A
 * body whose point moves further is tumbling, and not rocking. */
#define MOST_LAG 0.05
/* Two directions are perpendicular if the cosine between them is within this of zero. */
#define PERPENDICULAR 0.01

/* A contact's actors, its place among the warm starts to be sent, and its manifold's time. */
typedef struct { int32_t a, b; int64_t warm_start; double time; } source;

/* Find each match's range among the last tick's WarmStart events. A match's events lie side by side,
 * though the matches may have changed their order. */
int index_warm_starts(step *s, int32_t number) {
    const ecs_world *world = s->run->world;
    const ecs_kind *kind = world->kinds + number;
    bool between_ticks = world->place == ECS_BETWEEN_TICKS;
    const ecs_events *sent = between_ticks ? &kind->current : &kind->previous;
    size_t count = (size_t)s->run->match_count + 1;
    warm_range *ranges = list_room(list_reset(&s->warm_ranges), sizeof *ranges, (int64_t)count);
    if (!ranges) return RULE_NO_MEMORY;
    memset(ranges, 0, count * sizeof *ranges);
    const warm_start *all = (const void *)sent->records;
    for (int64_t i = 0; i < sent->count; i++) {
        if (sent->senders[i] != world->place || all[i].match < OUTSIDE_MATCHES || all[i].match >= s->run->match_count)
            continue;
        warm_range *range = ranges + all[i].match + 1;
        if (range->end != all + i) range->first = all + i;
        range->end = all + i + 1;
    }
    return RULE_OK;
}

/* Return a pair's warm start, or NULL. Pairs are looked up in the order in which their warm starts were
 * sent, so the range only ever shrinks. */
static inline const warm_start *find_warm_start(warm_range *range, int64_t a, int64_t b) {
    while (range->first != range->end && range->first->b < b) range->first++;
    for (const warm_start *each = range->first; each != range->end && each->b == b; each++) {
        if (each->a != a) continue;
        range->first = each + 1;
        return each;
    }
    return NULL;
}

/* Each point of the last tick hands its impulse to the nearest point of this tick. A warm start may come
 * from a saved file, so one with NaN or huge impulses is dropped. */
static inline void inherit_impulses(contact *c, const warm_start *old, const warm_start *now) {
    float nearest[MOST_POINTS] = {INFINITY, INFINITY, INFINITY, INFINITY}, sum = 0;
    int32_t nearest_new[MOST_POINTS] = {0, 0, 0, 0};
    for (int32_t i = 0; i < c->point_count; i++) {
        for (int j = 0; j < MOST_POINTS; j++) {
            float x = old->x[j] - now->x[i], y = old->y[j] - now->y[i];
            float z = old->z[j] - now->z[i], squared = x * x + y * y + z * z;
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
    vec spin = v_load(motion_of(s, a)->velocity + ANGULAR);
    double pace = cosine > 0 ? (own + under) * v_length(spin) / greater(1 - cosine * cosine, 0.01)
                             : under * v_length(own > 0 ? v_cross(spin, a->solid.axis[1]) : spin);
    return resistance * greater(own, lesser(under, a->reach)) + lesser(pace * s->dt / 2, MOST_LAG * a->reach);
}

static inline void set_material(const step *s, contact *c, const actor *a, const actor *b) {
    const body_record *first = a->body ? a->body : b->body, *second = b->body ? b->body : a->body;
    c->friction = first->friction == second->friction ? first->friction : sqrtf(first->friction * second->friction);
    c->bounce = greater_f(first->bounce, second->bounce);
    double resistance = greater_f(first->rolling_resistance, second->rolling_resistance);
    bool may_cross = c->point_count == 1 && a->solid.radius + b->solid.radius > 0;
    double cosine = may_cross ? crossing_cosine(&a->solid, &b->solid, v_load(c->normal)) : 0;
    c->rolling = (float)greater(rolling_arm(s, a, b, resistance, cosine), rolling_arm(s, b, a, resistance, cosine));
}

static inline void set_sides(contact *c, actor *const sides[2], double depth) {
    for (int i = 0; i < 2; i++) {
        assert((sides[i]->motion == FIXED_MOTION) == (sides[i]->role == FIXED));
        c->read[i] = sides[i]->motion;
        c->write[i] = sides[i]->role == DYNAMIC ? sides[i]->motion : DISCARDED_MOTION;
        c->stiff += sides[i]->role != DYNAMIC;
        sides[i]->touched = true;
        if (sides[!i]->role == FIXED) sides[i]->fixed_depth = greater(sides[i]->fixed_depth, depth);
    }
}

static int add_contact(step *s, int32_t match, actor_pair two, const warm_start *old) {
    actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
    assert(a->role == DYNAMIC || b->role == DYNAMIC);
    const actor *smaller = b->role != DYNAMIC || (a->role == DYNAMIC && a->size < b->size) ? a : b;
    double slop = SLOP * smaller->size, depth = 0;
    manifold m;
    vec travel = v_sub(b->travel, a->travel);
    if (!find_manifold(&a->solid, &b->solid, &travel, a->margin + b->margin, slop, &m)) return RULE_OK;
    contact *c = list_add(&s->contacts, sizeof *c);
    source *from = list_add(&s->sources, sizeof *from);
    warm_start *now = list_add(&s->warm_starts, sizeof *now);
    if (!c || !from || !now) return RULE_NO_MEMORY;
    *from = (source){two.a, two.b, s->warm_starts.count - 1, m.time};
    now->match = match;
    now->padding = 0;
    now->a = a->name;
    now->b = b->name;
    c->impulses = (impulses){{0}, {0}, {0}};
    c->point_count = m.count;
    c->slop = (float)slop;
    c->stiff = 0;
    c->fastest_push = (float)(FASTEST_PUSH * smaller->reach);
    v_store(c->normal, m.normal);
    v_store(c->offset, m.offset);
    for (int i = 0; i < MOST_POINTS; i++) {
        bool used = i < m.count;
        v_store(c->points[i].arm, m.arms[used ? i : 0]);
        c->points[i].gap = used ? (float)m.gaps[i] : NO_POINT;
        depth = greater(depth, -c->points[i].gap);
        now->x[i] = c->points[i].arm[0];
        now->y[i] = c->points[i].arm[1];
        now->z[i] = c->points[i].arm[2];
    }
    set_material(s, c, a, b);
    set_sides(c, (actor *[2]){a, b}, depth);
    if (old) inherit_impulses(c, old, now);
    return RULE_OK;
}

enum { CONTACT_FUEL = 16 };

int add_contacts(step *s, const loaded_match *m) {
    warm_range range = ((warm_range *)s->warm_ranges.items)[m->match + 1];
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; i < s->pairs.count; i++) {
        const actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        const warm_start *old = find_warm_start(&range, a->name, b->name);
        int fault = rule_burn(s->run, CONTACT_FUEL);
        if (fault) return fault;
        if (a->sleep_state != ASLEEP && b->sleep_state != ASLEEP) {
            if (add_contact(s, m->match, pairs[i], old)) return RULE_NO_MEMORY;
        } else if (old) {
            list_append(&s->warm_starts, sizeof *old, old);
        }
    }
    return s->warm_starts.status ? RULE_NO_MEMORY : RULE_OK;
}

/* Return 0 in place of -0, NaN, a huge value, or a tiny one that could become a slow denormal. */
static inline float flush_to_zero(float value) { return fabsf(value) > 1e-18f && fabsf(value) < 1e30f ? value : 0; }

static void add_impact(step *s, const contact *c, const source *from, int32_t match) {
    const actor *a = actor_at(s, from->a), *b = actor_at(s, from->b);
    impact hit = {match, 0, a->name, b->name, a->collider->collider->filter.channel,
                  b->collider->collider->filter.channel, .impulse = c->total, .speed = c->speed};
    float least = NO_POINT, count = 0;
    vec sum = v_make(0, 0, 0);
    for (int i = 0; i < c->point_count; i++) least = lesser_f(least, c->points[i].gap);
    for (int i = 0; i < c->point_count; i++) {
        if (c->points[i].gap > least + c->slop) continue;
        sum = v_add(sum, v_load(c->points[i].arm));
        count++;
    }
    assert(count > 0);
    v_store(hit.point, v_along(v_along(b->solid.centre, b->travel, from->time), sum, 1 / count));
    memcpy(hit.normal, c->normal, sizeof hit.normal);
    hit.depth = greater_f(-least, 0);
    list_append(&s->impacts, sizeof hit, &hit);
}

int report_contacts(step *s) {
    const contact *c = s->contacts.items;
    const source *from = s->sources.items;
    for (int64_t i = 0; i < s->contacts.count; i++, c++, from++) {
        warm_start *kept = (warm_start *)s->warm_starts.items + from->warm_start;
        assert(from->warm_start < s->warm_starts.count);
        for (int j = 0; j < MOST_POINTS; j++) kept->normal[j] = flush_to_zero(c->impulses.normal[j]);
        for (int k = 0; k < 3; k++) {
            kept->friction[k] = flush_to_zero(c->impulses.friction[k]);
            kept->angular[k] = flush_to_zero(c->impulses.angular[k]);
        }
        if (flush_to_zero(c->speed) > 0 && flush_to_zero(c->total) > 0) add_impact(s, c, from, kept->match);
    }
    return s->impacts.status ? RULE_NO_MEMORY : RULE_OK;
}
