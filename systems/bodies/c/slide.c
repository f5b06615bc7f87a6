/* Moves a character: cast its shape along the way, stop at the first obstacle, turn what is left
 * of the move along all that it has touched, and cast again.
 *
 * A character rests against surfaces, but a cast counts a hit only once it is a skin deep, and the
 * character is then put back out. So the next tile of a floor or wall, which is flush with this
 * one, is never hit, and a corridor that fits exactly lets it through. */
#include "slide.h"

#include "entities.h"

enum { MOST_CASTS = 8, MOST_PUSHES = 8, MOST_ADVANCES = 32 };

/* Relative to a coordinate: more than rounding it to float can change it by. */
#define ROUNDING 0x1p-22
/* Relative to a move: closing on a surface more slowly than this is moving along it. */
#define PARALLEL 1e-9

typedef struct { solid solid; bounds box; bool planar; } obstacle;

static void note_obstacle(probe *p, int32_t shape) {
    character *c = (character *)p;
    const bc_shapes *shapes = c->forest->shapes;
    if (shape == c->shape || !filters_block(p->filter, shapes->filter + shape)) return;
    obstacle o;
    solid_load(&o.solid, shapes, (size_t)shape);
    bound_shape(shapes, shape, &o.box);
    o.planar = meet_in_plane(&c->solid, &o.solid);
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

/* Make sure that `nearby` has all that a move could meet, and write the move's own bounds to `box`. */
static void gather_obstacles(character *c, vec at, vec motion, bounds *box) {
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

/* How the character would lie at a place. The normal points from the obstacle to the character. */
static inline separation separation_at(const character *c, const obstacle *o, vec at) {
    solid self = c->solid, other = o->solid;
    self.centre = at;
    if (o->planar && at.e[2] == other.centre.e[2])
        (is_rectangle(&other) ? &other : &self)->half.e[2] = ample_depth(&self, &other);
    return solids_separation(&other, &self);
}

static double rounding_at(vec at, vec normal) { return ROUNDING * v_dot(v_abs(at), v_abs(normal)); }

/* Find when, from 0 to 1, a move brings the gap down to `target`. The gap is convex in time, so it
 * is never less than its tangent says, and a step to where the tangent reaches `target` is safe. */
static bool time_of_impact(const character *c, const obstacle *o, vec at, vec motion, double target,
                           double tolerance, double *time, separation *s) {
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

typedef struct { double time, gap; vec normal; const obstacle *obstacle; } cast_hit;

/* Return the first obstacle that a move hits, which is valid until the next cast. With no hit, the time
 * is 1. Of two obstacles that are hit at once, the older wins. */
static cast_hit cast(character *c, vec at, vec motion, int32_t ignored) {
    bounds box;
    gather_obstacles(c, at, motion, &box);
    const obstacle *all = c->nearby->items;
    cast_hit first = {.time = 1};
    for (int64_t i = 0; i < c->nearby->count; i++) {
        const obstacle *o = all + i;
        double time;
        separation s;
        if (o->box.shape == ignored || !bounds_meet(&box, &o->box) ||
            !time_of_impact(c, o, at, motion, -c->skin, c->skin / 8, &time, &s))
            continue;
        assert(time >= 0 && time <= 1);
        if (!first.obstacle || time < first.time ||
            (time == first.time && o->box.shape < first.obstacle->box.shape))
            first = (cast_hit){time, s.gap, s.normal, o};
    }
    return first;
}

static bool is_walkable(const character *c, vec normal) {
    return v_dot(normal, c->up) >= c->slope_cosine;
}

/* A slope that is too steep stands in the way like an upright wall, so that nothing creeps up it. */
static vec as_wall(const character *c, vec normal) {
    vec level = level_part(normal, c->up);
    double length = v_length(level);
    return v_dot(normal, c->up) > 0 && length > 0 ? v_div(level, length) : normal;
}

static void note_touch(const character *c, move_state *p, touch t) {
    assert(t.shape != NO_SHAPE && t.shape != c->shape && v_is_unit(t.normal));
    if (is_walkable(c, t.normal)) {
        p->ground = t;
        return;
    }
    int place = 0;
    while (place < p->wall_count && p->walls[place].shape != t.shape &&
           v_dot(p->walls[place].normal, t.normal) < 1 - PARALLEL)
        place++;
    if (place == MOST_TOUCHES) place = 0;
    p->wall_count += place == p->wall_count;
    p->walls[place] = t;
}

static bool clears(vec v, const vec *normals, int count, double slack) {
    for (int i = 0; i < count; i++)
        if (v_dot(v, normals[i]) < -slack) return false;
    return true;
}

/* Return the vector nearest to v that goes into none of some planes. It runs along one plane, or along
 * the crease of two, or is zero. */
static vec clip(vec v, const vec *normals, int count) {
    assert(count <= MOST_TOUCHES + 1);
    double slack = PARALLEL / 2 * v_length(v);
    if (clears(v, normals, count, 0)) return v;
    for (int i = 0; i < count; i++) {
        vec along = level_part(v, normals[i]);
        if (v_dot(v, normals[i]) < 0 && clears(along, normals, count, slack)) return along;
    }
    vec best = v_make(0, 0, 0);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            vec crease = v_cross(normals[i], normals[j]);
            if (v_dot(crease, crease) < PARALLEL) continue;
            vec along = v_mul(crease, v_dot(v, crease) / v_dot(crease, crease));
            if (v_dot(along, along) > v_dot(best, best) && clears(along, normals, count, slack))
                best = along;
        }
    }
    return best;
}

/* Push the character out of the obstacles that it penetrates, the deepest first. Across a seam, the
 * deepest is the tile beneath it, so the next tile's side never pushes. In a corner, each push goes
 * along the surfaces of the earlier pushes. */
static void push_out(character *c, move_state *p) {
    vec left[MOST_PUSHES];
    for (int push = 0; push < MOST_PUSHES; push++) {
        bounds box;
        gather_obstacles(c, p->at, v_make(0, 0, 0), &box);
        const obstacle *all = c->nearby->items;
        touch deepest = {.shape = NO_SHAPE};
        double gap = 0;
        for (int64_t i = 0; i < c->nearby->count; i++) {
            if (!bounds_meet(&box, &all[i].box)) continue;
            separation s = separation_at(c, all + i, p->at);
            if (s.gap > gap || (s.gap == gap && all[i].box.shape > deepest.shape)) continue;
            gap = s.gap;
            deepest = (touch){all[i].box.shape, s.normal};
        }
        if (deepest.shape == NO_SHAPE) return;
        note_touch(c, p, deepest);
        vec way = is_walkable(c, deepest.normal) ? c->up : as_wall(c, deepest.normal);
        if (v_dot(way, deepest.normal) < 0.25) way = deepest.normal;
        vec along = clip(way, left, push);
        if (v_dot(along, deepest.normal) > 0.01) way = along;
        left[push] = deepest.normal;
        double depth = rounding_at(p->at, deepest.normal) + c->skin * 0x1p-20 - gap;
        vec out = v_mul(way, depth / v_dot(way, deepest.normal));
        /* What crushes a character must not press it through something else. */
        double share = v_length(out) > 2 * c->skin ? cast(c, p->at, out, deepest.shape).time : 1;
        p->at = v_along(p->at, out, share);
        if (share == 0) return;
    }
}

static vec along_walls(const character *c, const move_state *p, vec v) {
    vec normals[MOST_TOUCHES] = {{{0}}};
    for (int i = 0; i < p->wall_count; i++) normals[i] = as_wall(c, p->walls[i].normal);
    return clip(v, normals, p->wall_count);
}

/* On the ground, a move keeps its level part and rises or falls with the slope. */
static vec deflect(const character *c, const move_state *p, vec v) {
    vec normals[MOST_TOUCHES + 1] = {{{0}}};
    int count = p->wall_count;
    bool grounded = p->ground.shape != NO_SHAPE;
    v = along_walls(c, p, grounded ? level_part(v, c->up) : v);
    for (int i = 0; i < count; i++) normals[i] = p->walls[i].normal;
    if (grounded) {
        vec normal = normals[count++] = p->ground.normal;
        assert(v_dot(c->up, normal) > 0);
        v = v_along(v, c->up, -v_dot(v, normal) / v_dot(c->up, normal));
    }
    return clip(v, normals, count);
}

/* A steep slope turns a fall aside without slowing it, or a game that sets the level part of the
 * velocity in every tick would hold its character there. */
vec character_deflect(const character *c, const move_state *p, vec velocity) {
    vec turned = deflect(c, p, velocity);
    if (p->ground.shape != NO_SHAPE) return level_part(turned, c->up);
    return v_dot(turned, c->up) < 0 ? along_walls(c, p, velocity) : turned;
}

static void slide(character *c, move_state *p, vec wanted, int32_t ignored) {
    vec motion = wanted;
    for (int i = 0; i < MOST_CASTS && v_dot(motion, motion) > 0; i++) {
        cast_hit hit = cast(c, p->at, motion, ignored);
        if (hit.obstacle) {
            note_touch(c, p, (touch){hit.obstacle->box.shape, hit.normal});
            hit.time = greater(hit.time - hit.gap / v_dot(hit.normal, motion), 0);
        }
        p->at = v_along(p->at, motion, hit.time);
        bool arrived = !hit.obstacle;
        if (!arrived || ignored == NO_SHAPE) push_out(c, p);
        if (arrived) return;
        wanted = v_mul(wanted, 1 - hit.time);
        motion = deflect(c, p, wanted);
    }
}

static double height_of_feet(const character *c, vec at) {
    vec up = v_abs(to_local(c->solid.axis, c->up));
    return v_dot(at, c->up) - v_dot(c->solid.half, up) - c->solid.radius;
}

static double height_of_touch(const character *c, vec at, const separation *s) {
    return c->solid.radius > 0 ? v_dot(s->point, c->up) : height_of_feet(c, at);
}

/* A round foot on the edge of a step touches it at a slant, but stands on the face beside it. */
static vec footing(const character *c, const obstacle *o, vec at, const separation *s) {
    vec normal = s->normal;
    double above_feet = height_of_touch(c, at, s) - height_of_feet(c, at);
    if (c->solid.radius == 0 || o->solid.radius > 0 || above_feet > c->max_step + c->skin)
        return normal;
    for (int i = 0; i < 3; i++) {
        double share = v_dot(o->solid.axis[i], s->normal);
        vec face = v_mul(o->solid.axis[i], share > 0 ? 1 : -1);
        if (fabs(share) > 1e-3 && v_dot(face, c->up) > v_dot(normal, c->up)) normal = face;
    }
    return normal;
}

/* Set the character down on ground within `reach`, unless the ground is higher than `highest`. */
static bool land(character *c, move_state *p, double reach, double highest) {
    vec down = v_mul(c->up, -(reach + 4 * c->skin));
    cast_hit hit = cast(c, p->at, down, NO_SHAPE);
    p->ground.shape = NO_SHAPE;
    if (!hit.obstacle) return false;
    double time, rest = rounding_at(p->at, hit.normal);
    separation s;
    time_of_impact(c, hit.obstacle, p->at, down, rest, rest + c->skin * 0x1p-20, &time, &s);
    vec at = v_along(p->at, down, time), normal = footing(c, hit.obstacle, at, &s);
    if (!is_walkable(c, normal) || height_of_touch(c, at, &s) > highest) return false;
    touch ground = {hit.obstacle->box.shape, normal};
    p->at = at;
    push_out(c, p);
    p->ground = ground;
    return true;
}

/* Try a blocked move again from a step higher, and keep the result if it gets further and ends on ground. */
static void step_up(character *c, vec start, int32_t ground, vec level, move_state *p) {
    double length = v_length(level), floor = height_of_feet(c, start);
    if (c->solid.radius > 0) {
        obstacle under = {.planar = false};
        solid_load(&under.solid, c->forest->shapes, (size_t)ground);
        separation s = separation_at(c, &under, start);
        if (s.gap < c->skin) floor = height_of_touch(c, start, &s);
    }
    vec rise = v_mul(c->up, floor + c->max_step - height_of_feet(c, start));
    move_state high = {v_along(start, rise, cast(c, start, rise, NO_SHAPE).time), .ground.shape = NO_SHAPE};
    push_out(c, &high);
    high.wall_count = 0;
    slide(c, &high, v_mul(level, greater(1, 3 * c->skin / length)), NO_SHAPE);
    if (!land(c, &high, v_length(rise), floor + c->max_step + c->skin)) return;
    vec gain = v_sub(high.at, p->at);
    if (v_dot(gain, level) > 0 && v_dot(gain, c->up) > c->skin / 16) *p = high;
}

move_state character_move(character *c, int32_t ground, vec carry, vec motion) {
    assert(c->size > 0 && c->slope_cosine > 0 && (v_is_unit(c->up) || v_length(c->up) == 0));
    move_state p = {c->solid.centre, .ground.shape = NO_SHAPE};
    vec far = v_abs(p.at);
    double coarsest = 4 * ROUNDING * greater(far.e[0], greater(far.e[1], far.e[2]));
    c->skin = lesser(greater(c->size / 1024, coarsest), c->size / 4);
    c->gathered = false;
    list_reset(c->nearby);
    bounds whole_move;
    gather_obstacles(c, p.at, v_add(carry, motion), &whole_move);

    if (v_dot(carry, carry) > 0) {
        vec up = c->up;
        c->up = v_make(0, 0, 0);
        slide(c, &p, carry, ground);
        c->up = up;
        p.wall_count = 0;
    }
    push_out(c, &p);
    p.ground.shape = NO_SHAPE;

    vec start = p.at, level = level_part(motion, c->up);
    bool rising = v_dot(motion, c->up) > 1e-6 * v_length(motion);
    bool walking = ground != NO_SHAPE && !rising;
    slide(c, &p, walking ? level : motion, NO_SHAPE);
    assert(isfinite(v_sum(p.at)));
    if (v_dot(c->up, c->up) == 0) return p;

    /* A character follows the ground down steps and slopes, as far as it could have climbed. */
    bool grounded = walking || p.ground.shape != NO_SHAPE;
    double steepest = sqrt(1 - c->slope_cosine * c->slope_cosine) / c->slope_cosine;
    if (grounded) land(c, &p, c->max_step + v_length(level) * steepest, INFINITY);
    else if (!rising) land(c, &p, 0, INFINITY);
    if (walking && p.wall_count && c->max_step > 0 && v_dot(level, level) > 0)
        step_up(c, start, ground, level, &p);
    return p;
}
