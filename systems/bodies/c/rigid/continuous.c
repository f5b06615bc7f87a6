/* The last guard against tunnelling.
 *
 * Contacts are found along each body's path, but a blow or a bounce within the tick changes that
 * path, and a heavy body can press a light one through a thin floor. So a ball about a body's
 * centre, of half its least size, is swept along the move that the solver gave it, and the move ends
 * where the ball meets something fixed. The body keeps its velocity, for the next tick's contact. */
#include "step.h"

enum { MOST_ADVANCES = 32 };

typedef struct {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    const bc_shapes *shapes;
    vec start, move;
    double radius, share;
} sweep;

/* Distance to a solid is convex along the way, so a step to where its tangent meets the ball is safe.
 * A ball that starts within the solid may go no deeper, and one whose centre does is let out. */
static void sweep_against(sweep *w, const solid *s) {
    vec start = to_local(s->axis, v_sub(w->start, s->centre)), move = to_local(s->axis, w->move);
    double time = 0, nearest = 0;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        vec away = beyond(s->half, v_along(start, move, time));
        double distance = v_length(away);
        if (!i && distance <= s->radius) return;
        if (!i) nearest = lesser(distance, s->radius + w->radius);
        double room = distance - nearest, closing = -v_dot(away, move) / distance;
        if (!(closing * (1 - time) > room)) return;
        if (room <= w->radius / 64) break;
        time += room / closing;
    }
    w->share = lesser(w->share, time);
}

static void visit_scenery(probe *p, int32_t shape) {
    sweep *w = (sweep *)p;
    if (!filters_block(p->filter, w->shapes->filter + shape)) return;
    solid s;
    solid_load(&s, w->shapes, (size_t)shape);
    sweep_against(w, &s);
}

static double unobstructed_share(step *s, const actor *a, vec move) {
    sweep w = {{.filter = &a->collider->collider->filter, .visit = visit_scenery}, &s->scene->shapes,
               a->solid.centre, move, a->size / 2, 1};
    for (int k = 0; k < 3; k++) {
        double reach = a->size + (fabs(w.start.e[k]) + fabs(move.e[k])) * 0x1p-23;
        w.probe.box.low[k] = (float)(w.start.e[k] + lesser(move.e[k], 0) - reach);
        w.probe.box.high[k] = (float)(w.start.e[k] + greater(move.e[k], 0) + reach);
    }
    forest_search(&s->scene->forest, BC_SHARED, &w.probe);
    const bounds *fixed = s->fixed.items;
    for (int64_t i = 0; i < s->fixed.count; i++) {
        if (!bounds_meet(fixed + i, &w.probe.box)) continue;
        const actor *other = actor_at(s, fixed[i].shape);
        if (filters_block(w.probe.filter, &other->collider->collider->filter)) sweep_against(&w, &other->solid);
    }
    assert(w.share >= 0 && w.share <= 1);
    return w.share;
}

int stop_tunnelling(step *s, const loaded_match *m) {
    list_reset(&s->fixed);
    for (int32_t i = m->first; i < m->end; i++)
        if (actor_at(s, i)->role == FIXED && !actor_at(s, i)->collider->collider->disabled)
            list_append(&s->fixed, sizeof(bounds), (bounds *)s->boxes.items + i);
    if (s->fixed.status) return RULE_NO_MEMORY;
    for (const actor *a = actor_at(s, m->first); a < actor_at(s, m->end); a++) {
        if (a->role != DYNAMIC || a->sleep_state == ASLEEP) continue;
        float *moved = motion_of(s, a)->moved;
        double length = v_sum(v_abs(v_load(moved)));
        if (!(length + a->fixed_depth > a->size / 2 && length < INFINITY) || a->collider->collider->disabled) continue;
        v_store(moved, v_mul(v_load(moved), unobstructed_share(s, a, v_load(moved))));
    }
    return RULE_OK;
}
