/* Ghost contacts, which a body would meet at the seams between flush tiles.
 *
 * A ball near a seam is also near the next tile's corner, whose normal is slanted. And the straight path of a
 * body that lands goes on into the next tile's side. But a body cannot reach what is level with, or behind, a
 * surface that stops it. So such a ghost contact loses its points. */
#include "step.h"

/* A point that is less than this many slops in front of a surface is level with it. */
#define LEVEL 0.0625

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

/* Take away a contact's points and its warm start. Friction with no point to act at would depend on the other
 * lanes of its batch. */
static inline void drop_points(contact *c) {
    c->impulses = (impulses){{0}, {0}, {0}};
    for (int i = 0; i < MOST_POINTS; i++) c->points[i].gap = NO_POINT;
}

int drop_ghosts(step *s, actor *body, const actor *other, const manifold *m, bool body_is_b, double slop) {
    surface *own = list_add(&s->surfaces, sizeof *own), *all = s->surfaces.items;
    if (!own) return RULE_NO_MEMORY;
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

    /* Comparing only with the body's latest contacts bounds the cost for a large body among many small things. */
    enum { MOST_COMPARED = 32 };
    contact *contacts = s->contacts.records.items;
    for (int32_t i = own->next, seen = 0; i != NOBODY && seen++ < MOST_COMPARED; i = all[i].next) {
        if (contacts[all[i].contact].points[0].gap == NO_POINT) continue;
        if (hides(all + i, own, slop)) {
            drop_points(contacts + own->contact);
            return RULE_OK;
        }
        if (hides(own, all + i, slop)) drop_points(contacts + all[i].contact);
    }
    body->last_surface = (int32_t)(own - all);
    return RULE_OK;
}
