/* Moves a character: cast its shape along the way, stop at the first obstacle, turn what is left
 * of the move along all that it has touched, and cast again.
 *
 * A character rests against surfaces, but a cast counts a hit only once it is a skin deep, and the
 * character is then put back out. So the next tile of a floor or wall, which is flush with this
 * one, is never hit, and a corridor that fits exactly lets it through. */
#include "slide.h"

enum { MOST_CASTS = 8, MOST_PUSHES = 8 };

/* Relative to a coordinate: more than rounding it to float can change it by. */
#define ROUNDING 0x1p-22
/* A wall is across a wedge's crease, and not one of its sides, if the sine between the two is above this. */
#define ACROSS_CREASE 0.1

static double rounding_at(vec at, vec normal) { return ROUNDING * v_dot(v_abs(at), v_abs(normal)); }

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
        obstacle *all = c->nearby->items;
        touch deepest = {.shape = NO_SHAPE};
        double gap = 0;
        bool leaving = false; /* A one-way platform does not end the jump of a character that is coming out of it. */
        for (int64_t i = 0; i < c->nearby->count; i++) {
            if (!bounds_meet(&box, &all[i].box)) continue;
            separation s = separation_at(c, all + i, p->at);
            if (s.gap > gap || (s.gap == gap && all[i].box.shape > deepest.shape) || !holds_back(c, all + i, &s))
                continue;
            gap = s.gap;
            leaving = is_one_way(all[i].one_way) && v_dot(c->motion, s.normal) > 0;
            deepest = (touch){all[i].box.shape, s.normal};
        }
        if (deepest.shape == NO_SHAPE) return;
        if (!leaving) note_touch(c, p, deepest);
        vec way = is_walkable(c, deepest.normal) ? c->up : as_wall(c, deepest.normal);
        if (v_dot(way, deepest.normal) < 0.25) way = deepest.normal;
        vec along = clip(way, left, push);
        if (v_dot(along, deepest.normal) > 0.01) way = along;
        left[push] = deepest.normal;
        double depth = rounding_at(p->at, deepest.normal) + c->skin * 0x1p-20 - gap;
        vec out = v_mul(way, depth / v_dot(way, deepest.normal));
        /* What crushes a character must not press it through something else. */
        double share = v_length(out) > 2 * c->skin ? character_cast(c, p->at, out, deepest.shape).time : 1;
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
    if (p->wedged && p->ground.shape != NO_SHAPE) {
        vec along = v_mul(p->crease, v_dot(level_part(velocity, c->up), p->crease));
        for (int i = 0; i < p->wall_count; i++)
            if (v_dot(along, p->walls[i].normal) < -ACROSS_CREASE * v_length(along)) return v_make(0, 0, 0);
        return level_part(along, c->up);
    }
    vec turned = deflect(c, p, velocity);
    if (p->ground.shape != NO_SHAPE) return level_part(turned, c->up);
    return v_dot(turned, c->up) < 0 ? along_walls(c, p, velocity) : turned;
}

static void slide(character *c, move_state *p, vec wanted, int32_t ignored) {
    vec motion = wanted;
    for (int i = 0; i < MOST_CASTS && v_dot(motion, motion) > 0; i++) {
        cast_hit hit = character_cast(c, p->at, motion, ignored);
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
    solid core = c->solid;
    core.radius = 0;
    return v_dot(at, c->up) - solid_reach(&core, v_mul(c->up, -1)) - c->solid.radius;
}

/* Return a shape's obstacle, which is valid until the next cast. One that is not nearby is loaded into `spare`. */
static obstacle *obstacle_of(const character *c, int32_t shape, obstacle *spare) {
    obstacle *all = c->nearby->items;
    for (int64_t i = 0; i < c->nearby->count; i++)
        if (all[i].box.shape == shape) return all + i;
    load_obstacle(c, shape, spare);
    return spare;
}

/* Any foot but a box's may touch the ground above its lowest point. */
static bool has_tapered_foot(const character *c) { return c->solid.radius > 0 || c->solid.polygon; }

static double height_of_touch(const character *c, const obstacle *o, vec at, const separation *s) {
    if (!has_tapered_foot(c)) return height_of_feet(c, at);
    if (!c->solid.polygon) return v_dot(s->point, c->up);
    solid sunk = c->solid; /* A polygon has a point of contact only while it overlaps. */
    sunk.centre = v_along(at, s->normal, -s->gap - c->skin / 16);
    return v_dot(polygon_separation(&sunk, &o->solid, true).point, c->up);
}

/* A tapered foot on the edge of a step touches it at a slant, but stands on the face beside it. */
static vec footing(const character *c, const obstacle *o, vec at, const separation *s) {
    vec normal = s->normal;
    if (!has_tapered_foot(c) || o->solid.radius > 0 ||
        height_of_touch(c, o, at, s) - height_of_feet(c, at) > c->max_step + c->skin)
        return normal;
    vec faces[3];
    for (int i = 0, count = faces_beside(&o->solid, s->normal, faces); i < count; i++)
        if (v_dot(faces[i], c->up) > v_dot(normal, c->up)) normal = faces[i];
    return normal;
}

/* A wedge is surfaces that together hold a character up, where the first that it rests on is too steep. Unless one
 * of them is ground, the ground's normal is the direction of their joint support. */
typedef struct { int32_t shapes[MOST_TOUCHES]; vec normals[MOST_TOUCHES], at; int count; touch ground; } wedge;

/* Tell whether a character is wedged, or would be after sliding down by at most `reach`. Slide it down all that it
 * is known to touch, and add what is in the way, until nothing more is. Casts find the surfaces, and not nearness,
 * since the next tile of a slope is near and is in nothing's way. */
static bool find_wedge(character *c, vec at, double reach, wedge *w) {
    vec down = v_mul(c->up, -1);
    double cosine = 0; /* of the gradient of the way down that is left */
    w->at = at;
    w->count = 0;
    while (w->count < MOST_TOUCHES && v_length(down) > PARALLEL) {
        if (cosine >= c->slope_cosine) reach = 0;
        vec way = v_mul(down, greater(c->size / 4, reach) / v_length(down));
        cast_hit hit = character_cast(c, w->at, way, NO_SHAPE);
        if (!hit.obstacle) break;
        if (separation_at(c, hit.obstacle, w->at).gap > c->skin) {
            vec slid = v_mul(way, greater(hit.time - hit.gap / v_dot(hit.normal, way), 0));
            reach -= v_length(slid);
            if (reach <= 0) break;
            w->at = v_add(w->at, slid);
        }
        w->ground = (touch){hit.obstacle->box.shape, hit.normal};
        if (is_walkable(c, hit.normal)) return w->count > 0;
        w->shapes[w->count] = w->ground.shape;
        w->normals[w->count++] = hit.normal;
        down = clip(v_mul(c->up, -1), w->normals, w->count);
        cosine = v_length(v_add(c->up, down));
    }
    if (w->count < 2 || cosine < c->slope_cosine) return false;
    w->ground = (touch){w->shapes[0], v_div(v_add(c->up, down), cosine)};
    return true;
}

/* Return the longest part of a level move that runs along a crease of a wedge, and rises or falls with it. */
static vec along_wedge(const character *c, const wedge *w, vec level) {
    vec best = v_make(0, 0, 0);
    for (int i = 0; i < w->count; i++) {
        for (int j = 0; j < i; j++) {
            vec crease = v_cross(w->normals[i], w->normals[j]), flat = level_part(crease, c->up);
            if (v_length(flat) <= c->slope_cosine * v_length(crease)) continue;
            vec along = v_mul(crease, v_dot(level, flat) / v_dot(flat, flat));
            bool unblocked = clears(along, w->normals, w->count, PARALLEL * v_length(along));
            if (unblocked && v_dot(along, level) > v_dot(best, level)) best = along;
        }
    }
    return best;
}

/* Make the level move of a character that stood on `ground`. In a wedge, it can only follow a crease. */
static void walk(character *c, move_state *p, int32_t ground, vec level) {
    if (v_dot(level, level) == 0) return;
    obstacle spare, *under = obstacle_of(c, ground, &spare);
    wedge w;
    p->wedged = !is_walkable(c, separation_at(c, under, p->at).normal) && find_wedge(c, p->at, 0, &w) &&
                w.ground.shape == w.shapes[0];
    if (!p->wedged) {
        slide(c, p, level, NO_SHAPE);
        return;
    }
    vec along = along_wedge(c, &w, level), flat = level_part(along, c->up);
    slide(c, p, along, NO_SHAPE);
    if (v_dot(flat, flat) > 0) p->crease = v_div(along, v_length(flat));
    for (int i = 0; i < w.count; i++)
        if (v_dot(v_sub(level, flat), w.normals[i]) < -PARALLEL * v_length(level))
            note_touch(c, p, (touch){w.shapes[i], w.normals[i]});
}

/* Set the character down on ground within `reach`, unless the ground is higher than `highest`. */
static bool land(character *c, move_state *p, double reach, double highest) {
    vec down = v_mul(c->up, -(reach + 4 * c->skin));
    cast_hit hit = character_cast(c, p->at, down, NO_SHAPE);
    p->ground.shape = NO_SHAPE;
    vec at = p->at;
    touch ground = {.shape = NO_SHAPE};
    if (hit.obstacle) {
        double time, rest = rounding_at(p->at, hit.normal);
        separation s;
        time_of_impact(c, hit.obstacle, p->at, down, rest, rest + c->skin * 0x1p-20, &time, &s);
        at = v_along(p->at, down, time);
        if (highest < INFINITY && height_of_touch(c, hit.obstacle, at, &s) > highest) return false;
        ground = (touch){hit.obstacle->box.shape, footing(c, hit.obstacle, at, &s)};
    }
    if (!is_walkable(c, ground.normal)) {
        wedge w; /* The sides of a narrow wedge are too steep for the cast to have hit them. */
        if ((!hit.obstacle && highest < INFINITY) || !find_wedge(c, at, p->wedged ? reach : 0, &w)) return false;
        at = w.at;
        ground = w.ground;
    }
    p->at = at;
    push_out(c, p);
    p->ground = ground;
    return true;
}

/* Try a blocked move again from a step higher, and keep the result if it gets further and ends on ground. */
static void step_up(character *c, vec start, int32_t ground, vec level, move_state *p) {
    double length = v_length(level), floor = height_of_feet(c, start);
    if (has_tapered_foot(c)) {
        obstacle spare, *under = obstacle_of(c, ground, &spare);
        separation s = separation_at(c, under, start);
        if (s.gap < c->skin) floor = height_of_touch(c, under, start, &s);
    }
    vec rise = v_mul(c->up, floor + c->max_step - height_of_feet(c, start));
    move_state high = {v_along(start, rise, character_cast(c, start, rise, NO_SHAPE).time), .ground.shape = NO_SHAPE};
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
    c->gathered = c->passing = false;
    one_way platform = c->dropping && ground != NO_SHAPE ? c->one_way_of(c, ground) : (one_way){.rise = 0};
    if (is_one_way(platform)) { /* One move takes the character too deep for its platform to catch it again. */
        motion = v_along(motion, platform.side, -(catch_depth(c, platform) + c->skin));
        carry = v_make(0, 0, 0);
        ground = NO_SHAPE;
    }
    c->motion = motion;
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
    c->passing = is_passing_through(c, p.at);
    push_out(c, &p);
    p.ground.shape = NO_SHAPE;

    vec start = p.at, level = level_part(motion, c->up);
    bool rising = v_dot(motion, c->up) > 1e-6 * v_length(motion);
    bool walking = ground != NO_SHAPE && !rising;
    if (walking) walk(c, &p, ground, level);
    else slide(c, &p, motion, NO_SHAPE);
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
