/* The last guard against tunnelling.
 *
 * Contacts are found along each body's path, but a blow or a bounce within the tick changes that
 * path, and a heavy body can press a light one through a thin floor or through another body. So a ball
 * about a body's centre, of half its least size, is swept along the move that the solver gave it, and the
 * move ends where the ball meets something. The body keeps its velocity, for the next tick's contact. */
#include "step.h"

enum { MOST_ADVANCES = 32, MOST_PASSES = 32 };
/* Building a tree of fixed actors costs about as much as trying every one of them in this many sweeps. */
enum { SWEEPS_WITHOUT_TREE = 64 };
/* One body is not stopped at another for less than this share of its ball's radius. */
#define LEAST_MOVE 0.0625

typedef struct {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    const step *step;
    const actor *swept;
    int32_t match;
    vec start, move, away; /* `away` points from the last solid that was met to the ball */
    double radius, share;
} sweep;

/* Distance to a solid is convex along the way, so a step to where its tangent meets the ball is safe.
 * A ball that starts within the solid may go no deeper, and one whose centre does is let out. */
static void sweep_against(sweep *w, const solid *s) {
    vec start = to_local(s->axis, v_sub(w->start, s->centre)), move = to_local(s->axis, w->move);
    double time = 0, nearest = 0;
    vec away = start;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        vec at = v_along(start, move, time);
        away = s->polygon ? beyond_polygon(s->polygon, at) : beyond(s->half, at);
        double distance = v_length(away);
        if (!i && distance <= s->radius) return;
        if (!i) nearest = lesser(distance, s->radius + w->radius);
        double room = distance - nearest, closing = -v_dot(away, move) / distance;
        if (!(closing * (1 - time) > room)) return;
        if (room <= w->radius / 64) break;
        time += room / closing;
    }
    w->away = to_world(s->axis, away);
    w->share = lesser(w->share, time);
}

/* One-way platforms are left to their contacts. */
static void visit_scenery(probe *p, int32_t shape) {
    sweep *w = (sweep *)p;
    const scene *in = w->step->scene;
    const collider_ref *c = in->colliders + shape;
    const rule_run *run = w->step->run;
    if (!filters_block(p->filter, in->shapes.filter + shape) ||
        vector_of(entity_of(run, c), run->links + ONE_WAY_KIND) ||
        are_joined(w->step, owner_of(w->step, w->swept), name_in(w->match, c)))
        return;
    solid s;
    solid_load(&s, &in->shapes, (size_t)shape);
    sweep_against(w, &s);
}

static inline bounds swept_box(vec start, vec move, double reach, int32_t index) {
    bounds box = {.shape = index};
    for (int k = 0; k < 3; k++) {
        double wider = reach + (fabs(start.e[k]) + fabs(move.e[k])) * 0x1p-23;
        box.low[k] = (float)(start.e[k] + lesser(move.e[k], 0) - wider);
        box.high[k] = (float)(start.e[k] + greater(move.e[k], 0) + wider);
    }
    return box;
}

static inline bool collides(const step *s, const actor *a, const actor *other) {
    return actors_block(a, other) && owner_of(s, a) != owner_of(s, other) && !a->one_way && !other->one_way &&
           !rides(s, other, owner_of(s, a)) && !are_joined(s, owner_of(s, a), owner_of(s, other)->name);
}

static void visit_fixed(probe *p, int32_t index) {
    sweep *w = (sweep *)p;
    const actor *other = actor_at(w->step, index);
    if (collides(w->step, w->swept, other)) sweep_against(w, &other->solid);
}

/* The share of its move that an actor can make. `fixed` has the match's FIXED actors, and perhaps no nodes yet. */
static double unobstructed_share(const step *s, int32_t match, const tree *fixed, const actor *a, vec move) {
    bounds box = swept_box(a->solid.centre, move, a->size, 0);
    sweep w = {{box, .filter = &a->collider->collider->filter, .visit = visit_scenery},
               s, a, match, a->solid.centre, move, .radius = a->size / 2, .share = 1};
    forest_search(&s->scene->forest, BC_SHARED, &w.probe);
    w.probe.filter = NULL;
    w.probe.visit = visit_fixed;
    if (fixed->nodes) tree_search(fixed, &w.probe);
    for (int32_t i = 0; !fixed->nodes && i < fixed->box_count; i++)
        if (bounds_meet(fixed->boxes + i, &box)) visit_fixed(&w.probe, fixed->boxes[i].shape);
    assert(w.share >= 0 && w.share <= 1);
    return w.share;
}

/* A body's move in this tick: none if it sleeps, or if the solver has overflowed. */
static inline vec move_of(const step *s, const actor *a) {
    const actor *owner = owner_of(s, a);
    vec move = owner->slot == FIXED_SLOT ? v_make(0, 0, 0) : v_load(owner->motion.moved);
    return v_sum(v_abs(move)) < 1e13 ? move : v_make(0, 0, 0);
}

static inline void shorten(const step *s, const actor *a, double share) {
    v_store(owner_of(s, a)->motion.moved, v_mul(move_of(s, a), share));
}

static bool list_fixed(step *s, const loaded_match *m, tree *fixed) {
    list_reset(&s->boxes);
    for (int32_t i = m->first; i < m->end; i++) {
        actor_at(s, i)->box.shape = i;
        if (actor_at(s, i)->role == FIXED) list_append(&s->boxes, sizeof(bounds), &actor_at(s, i)->box);
    }
    *fixed = (tree){s->boxes.items, .box_count = (int32_t)s->boxes.count};
    return !s->boxes.status;
}

static int stop_at_fixed(step *s, const loaded_match *m) {
    tree fixed = {0};
    int32_t sweeps = 0;
    scene_enter_level(s->scene, s->run, m->match);
    for (const actor *a = actor_at(s, m->first); a < actor_at(s, m->end); a++) {
        if (a->role != DYNAMIC || a->slot == FIXED_SLOT) continue;
        vec move = move_of(s, a);
        double length = v_sum(v_abs(move));
        if (length == 0 || length + a->fixed_depth <= a->size / 2 || a->collider->collider->disabled) continue;
        if (sweeps == 0 && !list_fixed(s, m, &fixed)) return RULE_NO_MEMORY;
        if (sweeps++ == SWEEPS_WITHOUT_TREE && fixed.box_count) {
            fixed.nodes = list_room(list_reset(&s->scratch), 1, 2 * (int64_t)sizeof(tree_node) * fixed.box_count);
            if (!fixed.nodes) return RULE_NO_MEMORY;
            tree_build(&fixed);
        }
        shorten(s, a, unobstructed_share(s, m->match, &fixed, a, move));
    }
    return RULE_OK;
}

/* Shorten the moves of whichever of two bodies go toward the other, until the smaller one's ball stops at the
 * larger. A body that follows another keeps the room that the other leaves it. Return whether any was shortened. */
static bool keep_apart(const step *s, const actor *a, const actor *b) {
    const actor *small = smaller_of(a, b), *large = small == a ? b : a;
    vec own = move_of(s, small), other = move_of(s, large);
    sweep w = {.start = small->solid.centre, .move = v_sub(own, other), .radius = small->size / 2, .share = 1};
    if (v_sum(v_abs(w.move)) <= LEAST_MOVE * w.radius) return false;
    sweep_against(&w, &large->solid);
    double advances = -v_dot(w.away, own), follows = v_dot(w.away, other);
    double excess = (advances + follows) * (1 - w.share);
    if (!(excess > v_length(w.away) * LEAST_MOVE * w.radius)) return false;
    double share = greater(1 - excess / (greater(advances, 0) + greater(follows, 0)), 0);
    if (advances > 0) shorten(s, small, share);
    if (follows > 0) shorten(s, large, share);
    return true;
}

static void take_batch(pair_search *search) {
    step *s = (step *)search;
    for (const pair *p = search->pairs; p < search->pairs + search->count; p++) {
        actor_pair two = {search->boxes[p->a].shape, search->boxes[p->b].shape};
        const actor *a = actor_at(s, two.a), *b = actor_at(s, two.b);
        double moves = v_sum(v_add(v_abs(move_of(s, a)), v_abs(move_of(s, b))));
        if (moves > smaller_of(a, b)->size * LEAST_MOVE / 2 && collides(s, a, b))
            list_append(&s->pairs, sizeof two, &two);
    }
    search->count = 0;
    if (s->pairs.count >= MOST_PAIRS) search->status = BC_TOO_MANY;
}

/* Sleepers count only after a fast hit, since they may otherwise be dormant and not loaded. */
static int stop_at_bodies(step *s, const loaded_match *m) {
    list_reset(&s->boxes);
    list_reset(&s->pairs);
    for (int32_t i = m->first; i < m->end; i++) {
        const actor *a = actor_at(s, i);
        if (a->role != DYNAMIC || (a->slot == FIXED_SLOT && !m->has_fast_hit)) continue;
        bounds box = swept_box(a->solid.centre, move_of(s, a), a->reach, i);
        list_append(&s->boxes, sizeof box, &box);
    }
    if (s->boxes.status || search_pairs(s, s->boxes.items, (int32_t)s->boxes.count, take_batch) == BC_NO_MEMORY ||
        s->pairs.status)
        return RULE_NO_MEMORY;
    const actor_pair *pairs = s->pairs.items;
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (int64_t n = 0; n < s->pairs.count; n++) {
            actor_pair two = pairs[pass % 2 ? s->pairs.count - 1 - n : n];
            changed |= keep_apart(s, actor_at(s, two.a), actor_at(s, two.b));
        }
    }
    return RULE_OK;
}

int stop_tunnelling(step *s, const loaded_match *m) {
    int fault = stop_at_fixed(s, m);
    return fault || !(m->has_fast_hit || m->has_crush) ? fault : stop_at_bodies(s, m);
}
