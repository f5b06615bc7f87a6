/* What is in a character's way: the obstacles near it, how it lies to each, and which a move hits first. */
#include "entities.h"
#include "slide.h"

enum { MOST_ADVANCES = 32 };

/* A normal is a face's own, and not an edge's or a corner's, if the cosine between the two is above this. */
#define ON_FACE (1 - 1e-6)
/* A box's face is beside a touch if more than this much of the touch's normal is along the face's. */
#define BESIDE 1e-3

static void note_obstacle(probe *p, int32_t shape) {
    character *c = (character *)p;
    const bc_shapes *shapes = c->forest->shapes;
    if (shape == c->shape || !filters_block(p->filter, shapes->filter + shape)) return;
    obstacle o;
    o.one_way = c->one_way_of(c, shape);
    if (c->dropping && is_one_way(o.one_way)) return;
    load_obstacle(c, shape, &o);
    bound_shape(shapes, shape, &o.box);
    list_append(c->nearby, sizeof o, &o);
}

/* The bounds are written in place: returned, they are copied with loads that stall. */
static inline void sweep_bounds(const character *c, vec at, vec motion, double margin, bounds *box) {
    vec extent = v_make(1, 1, 1);
    extent = v_mul(extent, c->solid.radius + margin);
    for (int i = 0; i < 3; i++) extent = v_along(extent, v_abs(c->solid.axis[i]), c->solid.half.e[i]);
    box->shape = c->shape;
    for (int k = 0; k < 3; k++) {
        box->low[k] = (float)(at.e[k] + lesser(motion.e[k], 0) - extent.e[k]);
        box->high[k] = (float)(at.e[k] + greater(motion.e[k], 0) + extent.e[k]);
    }
}

void gather_obstacles(character *c, vec at, vec motion, bounds *box) {
    sweep_bounds(c, at, motion, c->skin, box);
    for (int k = 0; k < 3; k++)
        c->gathered &= box->low[k] >= c->probe.box.low[k] && box->high[k] <= c->probe.box.high[k];
    if (c->gathered || c->forest->shapes->kind[c->shape] == BC_DISABLED) return;
    sweep_bounds(c, at, motion, c->skin + c->max_step + c->size / 4, &c->probe.box);
    c->probe.visit = note_obstacle;
    c->probe.filter = c->forest->shapes->filter + c->shape;
    c->nearby->count = 0;
    forest_search_with_shared(c->forest, DYNAMIC_GROUP, &c->probe);
    c->gathered = true;
}

int faces_beside(const solid *s, vec normal, vec faces[3]) {
    const bc_polygon *p = s->polygon;
    vec local = to_local(s->axis, normal);
    int count = 0;
    for (int i = p ? 2 : 0; i < 3; i++)
        if (fabs(local.e[i]) > BESIDE) faces[count++] = v_mul(s->axis[i], local.e[i] > 0 ? 1 : -1);
    if (!p) return count;
    int corner = 0;
    for (int i = 1; i < p->count; i++)
        if (v_dot(polygon_point(p, i), local) > v_dot(polygon_point(p, corner), local)) corner = i;
    vec after = polygon_normal(p, corner), before = polygon_normal(p, (corner ? corner : p->count) - 1);
    double flat = ON_FACE * v_length(level_part(local, v_unit(2)));
    if (v_dot(before, local) < flat) faces[count++] = to_world(s->axis, after);
    if (v_dot(after, local) < flat) faces[count++] = to_world(s->axis, before);
    return count;
}

/* A round character that is passing through one tile of a one-way floor must not catch on the next tile's corner. */
bool meets_solid_side(const character *c, const obstacle *o, vec normal) {
    vec faces[3];
    if (v_dot(normal, o->one_way.side) < ONE_WAY_COSINE) return false;
    return !c->passing || c->solid.radius == 0 || o->solid.radius > 0 || faces_beside(&o->solid, normal, faces) == 1;
}

bool is_passing_through(const character *c, vec at) {
    obstacle *all = c->nearby->items;
    for (int64_t i = 0; i < c->nearby->count; i++)
        if (is_one_way(all[i].one_way) && separation_at(c, all + i, at).gap < -catch_depth(c, all[i].one_way))
            return true;
    return false;
}

/* The gap is convex in time, so it is never less than its tangent says, and a step to where the tangent
 * reaches `target` is safe. */
bool time_of_impact(const character *c, obstacle *o, vec at, vec motion, double target, double tolerance,
                    double *time, separation *s) {
    double length = v_length(motion);
    *time = 0;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        *s = separation_at(c, o, v_along(at, motion, *time));
        double closing = -v_dot(s->normal, motion), room = s->gap - target;
        if (closing <= PARALLEL * length || room >= closing * (1 - *time)) return false;
        if (room <= tolerance) break;
        *time += room / closing;
    }
    return true;
}

cast_hit character_cast(character *c, vec at, vec motion, int32_t ignored) {
    bounds box;
    gather_obstacles(c, at, motion, &box);
    obstacle *all = c->nearby->items;
    cast_hit first = {.time = 1};
    for (int64_t i = 0; i < c->nearby->count; i++) {
        obstacle *o = all + i;
        double time;
        separation s;
        if (o->box.shape == ignored || !bounds_meet(&box, &o->box) ||
            !time_of_impact(c, o, at, motion, -c->skin, c->skin / 8, &time, &s) || !holds_back(c, o, &s))
            continue;
        assert(time >= 0 && time <= 1);
        if (!first.obstacle || time < first.time ||
            (time == first.time && o->box.shape < first.obstacle->box.shape))
            first = (cast_hit){time, s.gap, s.normal, o};
    }
    return first;
}
