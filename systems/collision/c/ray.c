/* A ray against one solid. A moving sphere is a ray against the solid grown by its radius.
 *
 * As with contacts, a ray that only grazes a surface does not hit it. Places are rounded to float,
 * so a surface is known only to within some slack, and a ray that gets no deeper than that grazes.
 * That is why a sphere can leave, or slide along, the surface at which it was stopped. */
#include "ray.h"

/* Four times the most that rounding to float changes a number by. */
#define ROUNDING 0x1p-22
/* A sphere is surely not grazing a surface if the sine of the angle between them is above this. */
#define GLANCING 0.125
/* In slacks: a ray that enters a polygon this near a corner may have come through the thin tip of a neighbour. */
#define NEAR_CORNER 64

/* Only the coordinates that move a surface along its normal count toward its slack. */
static double slack_along(const solid *s, vec origin, double radius, vec normal) {
    vec size = v_add(v_abs(origin), v_abs(s->centre));
    for (int i = 0; i < 3; i++) size = v_along(size, v_abs(s->axis[i]), s->half.e[i]);
    return ROUNDING * (v_dot(size, v_abs(normal)) + s->radius + radius);
}

typedef struct { double enter, leave; int face; } chord;

/* A ray is inside a box while it is between all three pairs of faces. It enters at the last of
 * the three entries, if that comes before the first exit. */
static inline bool crosses_box(vec half, vec origin, vec direction, chord *c) {
    *c = (chord){-INFINITY, INFINITY, 0};
    for (int i = 0; i < 3; i++) {
        if (direction.e[i] == 0) {
            if (fabs(origin.e[i]) >= half.e[i]) return false;
            continue;
        }
        double ahead = direction.e[i] > 0 ? half.e[i] : -half.e[i];
        double in = (-ahead - origin.e[i]) / direction.e[i];
        if (in > c->enter) {
            c->enter = in;
            c->face = i;
        }
        c->leave = lesser(c->leave, (ahead - origin.e[i]) / direction.e[i]);
    }
    bool through_plate = c->enter == c->leave && half.e[c->face] == 0;
    return c->leave > 0 && (c->enter < c->leave || through_plate);
}

/* Between two crossings of face planes, one face, edge or corner of the core is the nearest, and
 * the ray meets a plane, cylinder or sphere around it: one quadratic. Take the stretches in order.
 * Distance to the core is convex along the ray, so once it stops falling there will be no hit. */
static bool enters_rounded(vec half, double radius, vec origin, vec direction, double *time,
                           vec *normal) {
    vec gap = beyond(half, origin);
    if (v_dot(gap, gap) < radius * radius) {
        *time = 0;
        *normal = v_mul(direction, -1);
        return true;
    }
    double joints[6], from = 0;
    int count = face_crossings(half, origin, direction, 0, INFINITY, joints);
    /* After the last crossing, the ray only draws away. */
    for (;;) {
        double to = INFINITY;
        for (int i = 0; i < count; i++) to = joints[i] > from ? lesser(to, joints[i]) : to;
        if (to == INFINITY) return false;

        vec middle = v_along(origin, direction, (from + to) / 2), start = v_make(0, 0, 0), velocity = start;
        for (int i = 0; i < 3; i++) {
            if (fabs(middle.e[i]) < half.e[i]) continue;
            start.e[i] = origin.e[i] - (middle.e[i] > 0 ? half.e[i] : -half.e[i]);
            velocity.e[i] = direction.e[i];
        }
        double speed = v_dot(velocity, velocity);
        if (speed > 0) {
            double closest = -v_dot(start, velocity) / speed;
            vec miss = v_along(start, velocity, closest);
            double inside = radius * radius - v_dot(miss, miss);
            double back = inside > 0 ? sqrt(inside / speed) : 0;
            if (inside > 0 && closest > from && closest - back <= to) {
                *time = greater(closest - back, from);
                *normal = v_div(v_along(miss, velocity, -back), radius);
                return true;
            }
        }
        from = to;
    }
}

/* A polygon that is grown by a radius is a capsule about each edge, and a flat face above it and below. */
static bool enters_rounded_polygon(const bc_polygon *p, double radius, vec origin, vec direction, double *time,
                                   vec *normal) {
    vec gap = beyond_polygon(p, origin);
    *time = 0;
    *normal = v_mul(direction, -1);
    if (v_dot(gap, gap) < radius * radius) return true;
    if (origin.e[2] * direction.e[2] < 0 && fabs(origin.e[2]) >= radius) {
        *time = (fabs(origin.e[2]) - radius) / fabs(direction.e[2]);
        *normal = v_make(0, 0, origin.e[2] > 0 ? 1 : -1);
        vec aside = beyond_polygon(p, v_along(origin, direction, *time));
        if (aside.e[0] == 0 && aside.e[1] == 0) return true;
    }
    *time = INFINITY;
    for (int i = 0; i < p->count; i++) {
        vec out = polygon_normal(p, i), edge = polygon_edge(p, i), met;
        vec axis[3] = {out, v_cross(v_unit(2), out), v_unit(2)};
        vec start = to_local(axis, v_sub(origin, v_along(polygon_point(p, i), edge, 0.5)));
        vec half = v_make(0, v_dot(edge, axis[1]) / 2, 0);
        double when;
        if (!enters_rounded(half, radius, start, to_local(axis, direction), &when, &met) || when >= *time) continue;
        *time = when;
        /* Rounding can put an origin that is on the surface inside a capsule, which then gives no true normal. */
        *normal = when > 0 ? to_world(axis, met) : v_div(gap, v_length(gap));
    }
    return *time < INFINITY;
}

static inline bool enters_grown(const solid *s, double radius, vec origin, vec direction, double *time, vec *normal) {
    return s->polygon ? enters_rounded_polygon(s->polygon, radius, origin, direction, time, normal)
                      : enters_rounded(s->half, radius, origin, direction, time, normal);
}

/* Rounding a long distance, and the move that is made from it, could carry a sphere further in than
 * the slack where it ends. Stop short by the possible error. A move along an axis has no error of its own. */
static float safe_stop(const solid *s, const ray *r, const ray_entry *entry) {
    float distance = (float)entry->time + 0.0f;
    double steepness = -v_dot(r->direction, entry->normal);
    if (r->radius == 0 || steepness <= 0) return distance;
    double slant = v_dot(v_abs(r->direction), v_abs(entry->normal));
    double error = v_sum(v_abs(r->direction)) == 1 ? 0 : ROUNDING * entry->time * slant;
    double slack = slack_along(s, v_along(r->origin, r->direction, entry->time), r->radius, entry->normal);
    if (error + (distance - entry->time) * steepness <= slack * 0.75) return distance;
    double stop = greater(entry->time - error / steepness, 0);
    return (float)stop <= stop ? (float)stop : (float)(stop * (1 - ROUNDING / 2));
}

static passage pass_rounded(const solid *s, const ray *r, vec start, vec heading, ray_entry *entry) {
    double rounding = s->radius + r->radius, time;
    vec normal, gap = s->polygon ? beyond_polygon(s->polygon, start) : beyond(s->half, start);
    if (!enters_grown(s, rounding, start, heading, &time, &normal)) return MISSES;
    double apart = v_length(gap);
    bool within = apart < rounding;
    if (within && apart > 0) normal = v_div(gap, apart);
    entry->time = time;
    entry->normal = to_world(s->axis, normal);
    if (within || (r->radius > 0 && v_dot(normal, heading) > -GLANCING)) {
        double slack = slack_along(s, r->origin, r->radius, entry->normal);
        double deep = rounding - lesser(slack, rounding / 2);
        if (!enters_grown(s, deep, start, heading, &time, &normal)) return MISSES;
        if (apart < deep) entry->normal = to_world(s->axis, normal);
    }
    entry->stop = safe_stop(s, r, entry);
    return ENTERS;
}

static vec facing(const solid *s, vec heading, int face) {
    return v_mul(s->axis[face], heading.e[face] > 0 ? -1 : 1);
}

static double face_time(vec half, vec start, vec heading, int face, double latest) {
    double ahead = heading.e[face] > 0 ? half.e[face] : -half.e[face];
    return greater(lesser((-ahead - start.e[face]) / heading.e[face], latest), 0);
}

/* A ray that is about to leave by the face that it most nearly looks at is on the way out. */
static bool is_leaving(vec half, vec slack, vec start, vec heading) {
    int most = 0;
    for (int i = 1; i < 3; i++) most = fabs(heading.e[i]) > fabs(heading.e[most]) ? i : most;
    return (heading.e[most] > 0 ? 1 : -1) * start.e[most] >= half.e[most] - slack.e[most];
}

/* The slack makes a shell about the box's surface. A hit gets through the shell to the core. */
static passage pass_box(const solid *s, const ray *r, vec start, vec heading, ray_entry *entry) {
    vec half = s->half, slack, core;
    for (int i = 0; i < 3; i++) slack.e[i] = slack_along(s, r->origin, 0, s->axis[i]);
    if (is_rectangle(s) && is_level(s) && start.e[2] == 0 && heading.e[2] == 0)
        half.e[2] = ample_depth(s, s) + 2 * slack.e[2];
    chord outer, inner, exact;
    if (!crosses_box(v_add(half, slack), start, heading, &outer)) return MISSES;
    for (int i = 0; i < 3; i++) core.e[i] = half.e[i] - lesser(slack.e[i], half.e[i] / 2);
    int face = outer.face;
    if (half.e[face] == 0 && outer.enter < 0) return MISSES; /* The ray starts on a box with no thickness. */
    entry->from = greater(outer.enter, 0);
    entry->to = outer.leave;
    vec at = v_along(start, heading, entry->from);
    int near = 0;
    for (int i = 0; i < 3; i++) {
        bool enters = fabs(at.e[i]) >= core.e[i] && at.e[i] * heading.e[i] < 0;
        entry->entered[i] = v_mul(facing(s, heading, i), enters);
        entry->entered_at[i] = enters ? face_time(half, start, heading, i, entry->to) : 0;
        near += enters;
    }

    if (crosses_box(core, start, heading, &inner) && crosses_box(half, start, heading, &exact)) {
        entry->time = greater(exact.enter, 0);
        entry->normal = inner.enter < 0 ? to_world(s->axis, v_mul(heading, -1))
                                        : facing(s, heading, exact.enter < 0 ? inner.face : exact.face);
        return near > 1 ? ENTERS_AT_EDGE : ENTERS;
    }

    if (is_leaving(half, slack, start, heading)) return MISSES;
    entry->time = face_time(half, start, heading, face, entry->to);
    bool inside = outer.enter < 0 && fabs(start.e[face]) < core.e[face];
    entry->normal = inside ? v_mul(r->direction, -1) : facing(s, heading, face);
    vec middle = v_along(start, heading, (entry->from + entry->to) / 2);
    vec last = v_along(start, heading, entry->to);
    for (int i = 0; i < 3; i++) {
        bool thin = half.e[i] <= slack.e[i], along = fabs(middle.e[i]) >= core.e[i];
        if (thin && i != face) return MISSES; /* Seen edge on, a flat box covers nothing. */
        entry->grazed[i] = v_mul(s->axis[i], thin || !along ? 0 : middle.e[i] > 0 ? 1 : -1);
        bool leaves = fabs(last.e[i]) >= core.e[i] && last.e[i] * heading.e[i] > 0 && i != face;
        entry->left[i] = v_mul(facing(s, heading, i), leaves ? -1 : 0);
        entry->left_at[i] = leaves ? (copysign(core.e[i], heading.e[i]) - start.e[i]) / heading.e[i] : 0;
    }
    return GRAZES;
}

/* How a ray lies to the line of one of a polygon's edges: `out` beyond it at first, and further by `speed`. */
typedef struct { vec normal; double out, speed, slack; } edge_line;

/* As crosses_box, for a polygon whose edges are moved outward by `growth` times their slack. */
static bool crosses_polygon(const edge_line *lines, int count, double growth, chord *c) {
    *c = (chord){-INFINITY, INFINITY, 0};
    for (int i = 0; i < count; i++) {
        double room = growth * lines[i].slack - lines[i].out, speed = lines[i].speed;
        if (speed == 0 && room <= 0) return false;
        if (speed > 0) c->leave = lesser(c->leave, room / speed);
        if (speed < 0 && room / speed > c->enter) *c = (chord){room / speed, c->leave, i};
    }
    return c->leave > 0 && c->enter < c->leave;
}

static bool is_in_shell(const edge_line *line, double time) { return line->out + line->speed * time >= -line->slack; }

static double edge_time(const edge_line *line, double latest) {
    return greater(lesser(-line->out / line->speed, latest), 0);
}

/* As pass_box, for a ray in a polygon's plane. */
static passage pass_polygon(const solid *s, const ray *r, const edge_line *lines, ray_entry *entry) {
    int count = s->polygon->count, entered = 0, left = 0, near = 0, most_ahead = 0;
    chord outer, inner, exact;
    if (!crosses_polygon(lines, count, 1, &outer)) return MISSES;
    *entry = (ray_entry){.from = greater(outer.enter, 0), .to = outer.leave};
    for (int i = 0; i < count; i++) {
        const edge_line *line = lines + i;
        if (line->speed > lines[most_ahead].speed) most_ahead = i;
        near += line->out + line->speed * entry->from >= -NEAR_CORNER * line->slack;
        if (line->speed < 0 && entered < 3 && is_in_shell(line, entry->from)) {
            entry->entered[entered] = line->normal;
            entry->entered_at[entered++] = edge_time(line, entry->to);
        }
        if (line->speed > 0 && left < 3 && is_in_shell(line, entry->to)) {
            entry->left[left] = line->normal;
            entry->left_at[left++] = -(line->out + line->slack) / line->speed;
        }
    }

    if (crosses_polygon(lines, count, -1, &inner) && crosses_polygon(lines, count, 0, &exact)) {
        entry->time = greater(exact.enter, 0);
        entry->normal = inner.enter < 0 ? v_mul(r->direction, -1)
                                        : lines[exact.enter < 0 ? inner.face : exact.face].normal;
        return near > 1 ? ENTERS_AT_EDGE : ENTERS;
    }

    if (is_in_shell(lines + most_ahead, 0) && outer.enter < 0) return MISSES; /* The ray is on the way out. */
    const edge_line *face = lines + outer.face;
    entry->time = edge_time(face, entry->to);
    entry->normal = is_in_shell(face, 0) ? face->normal : v_mul(r->direction, -1);
    vec across = v_cross(s->axis[2], r->direction);
    entry->grazed[0] = v_mul(across, v_dot(across, v_sub(r->origin, s->centre)) > 0 ? 1 : -1);
    return GRAZES;
}

/* To a ray from outside its plane, a polygon is a plate. The ray grazes it if it comes through near an edge. */
static passage pass_plate(const solid *s, const ray *r, vec start, vec heading, const edge_line *lines,
                          ray_entry *entry) {
    double slack = slack_along(s, r->origin, 0, s->axis[2]);
    if (start.e[2] * heading.e[2] >= 0 || fabs(start.e[2]) < slack) return MISSES;
    double time = -start.e[2] / heading.e[2], spread = slack / fabs(heading.e[2]);
    *entry = (ray_entry){time, facing(s, heading, 2), .from = time - spread, .to = time + spread};
    int grazed = 0;
    for (const edge_line *line = lines; line < lines + s->polygon->count; line++) {
        if (line->out + line->speed * time > line->slack) return MISSES;
        if (grazed < 3 && is_in_shell(line, time)) entry->grazed[grazed++] = line->normal;
    }
    return grazed ? GRAZES : ENTERS;
}

passage ray_pass(const solid *s, const ray *r, ray_entry *entry) {
    vec start = to_local(s->axis, v_sub(r->origin, s->centre)), heading = to_local(s->axis, r->direction);
    if (s->radius + r->radius > 0) return pass_rounded(s, r, start, heading, entry);
    const bc_polygon *p = s->polygon;
    if (!p) return pass_box(s, r, start, heading, entry);
    edge_line lines[BC_MOST_POINTS];
    for (int i = 0; i < p->count; i++) {
        vec own = polygon_normal(p, i), normal = to_world(s->axis, own);
        lines[i] = (edge_line){normal, v_dot(own, v_sub(start, polygon_point(p, i))), v_dot(own, heading),
                               lesser(slack_along(s, r->origin, 0, normal), p->thickness / 2)};
    }
    bool in_plane = is_level(s) && start.e[2] == 0 && heading.e[2] == 0;
    return in_plane ? pass_polygon(s, r, lines, entry) : pass_plate(s, r, start, heading, lines, entry);
}

/* Return a bit for each of eight directions across the ray in which a grazed box lies. */
static unsigned sides_covered(const ray_entry *graze, vec direction) {
    vec u = v_cross(direction, fabs(direction.e[0]) < 0.5 ? v_make(1, 0.3, 0.2) : v_make(0.2, 1, 0.3));
    vec v = v_cross(direction, u);
    static const double around[8][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                        {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    unsigned sides = 0;
    for (unsigned side = 0; side < 8; side++) {
        vec across = v_along(v_mul(u, around[side][0]), v, around[side][1]);
        bool covered = true;
        for (int i = 0; i < 3; i++) covered &= v_dot(graze->grazed[i], across) <= 1e-5;
        sides |= (unsigned)covered << side;
    }
    return sides;
}

/* Whether the ray comes to a face straight out of a neighbour that lies against it. */
static bool is_hidden(const ray_entry *own, vec face, double time, const edge_pass *all,
                      const edge_pass *end) {
    for (const edge_pass *q = all; q < end; q++) {
        if (q->passage != GRAZES || q->entry.to < own->from) continue;
        for (int i = 0; i < 3; i++)
            if (q->entry.left_at[i] <= time && v_dot(q->entry.left[i], face) < -0.999) return true;
    }
    return false;
}

/* Return which of the faces that a pass comes in by no neighbour hides, or -1. */
static int open_face(const ray_entry *pass, const edge_pass *all, const edge_pass *end) {
    for (int i = 2; i >= 0; i--) {
        vec face = pass->entered[i];
        if (v_dot(face, face) > 0 && !is_hidden(pass, face, pass->entered_at[i], all, end)) return i;
    }
    return -1;
}

/* Return the pass whose open face a ray hits, or NULL. A polygon may reach the surface with only a corner, and the
 * face is then that of a neighbour which the ray has just grazed: of several, the one in the lowest row. */
static const edge_pass *pass_at_surface(const edge_pass *own, const edge_pass *all, const edge_pass *end) {
    if (open_face(&own->entry, all, end) >= 0) return own;
    const edge_pass *found = NULL;
    for (const edge_pass *q = all; own->polygon && q < end; q++) {
        bool on_the_way = q->passage == GRAZES && q->entry.from <= own->entry.time && q->entry.to >= own->entry.from;
        if (on_the_way && (!found || q->shape < found->shape) && open_face(&q->entry, all, end) >= 0) found = q;
    }
    return found;
}

/* Where boxes meet, a ray may graze them all. It hits if they are on every side of it. And at an
 * edge, the face that it hits is the one that no neighbour hides. */
void join_seams(edge_pass *passes, int64_t count, vec direction) {
    enum { ALL_SIDES = 0xff };
    edge_pass *end = passes + count;
    unsigned anywhere = 0;
    for (edge_pass *p = passes; p < end; p++)
        anywhere |= p->sides = p->passage == GRAZES ? sides_covered(&p->entry, direction) : 0;
    for (edge_pass *p = passes; p < end; p++) {
        ray_entry *own = &p->entry;
        unsigned sides = p->passage == GRAZES ? p->sides : ALL_SIDES;
        for (const edge_pass *q = passes; anywhere == ALL_SIDES && q < end; q++)
            if (q->entry.from <= own->time && own->time <= q->entry.to) sides |= q->sides;
        p->hits = sides == ALL_SIDES;
        if (!p->hits || !is_hidden(own, own->normal, own->time, passes, end)) continue;
        const edge_pass *surface = pass_at_surface(p, passes, end);
        if (!surface) continue;
        int face = open_face(&surface->entry, passes, end);
        own->normal = surface->entry.entered[face];
        own->time = surface->entry.entered_at[face];
    }
}
