/* How a polygon and any other solid lie. It is worked out in the polygon's frame.
 *
 * Two convex cores that overlap part most shortly along the normal of a face of one of them or, in
 * three dimensions, across an edge of each. In the plane, the faces are the edges, and none looks along z.
 * A round solid whose core is clear of the polygon parts along the line between their nearest points. */
#include "solid.h"

enum { MOST_CORNERS = 8, MOST_EDGES = 12, MOST_FACES = BC_MOST_POINTS + 2 };

/* A polygon, a box or a segment. It has the points x with normal . x <= offset for each face. */
typedef struct {
    int corner_count, edge_count, face_count;
    vec corners[MOST_CORNERS], normals[MOST_FACES];
    double offsets[MOST_FACES];
    struct { int from, to; } edges[MOST_EDGES];
} polytope;

static void add_face(polytope *t, vec normal, double offset) {
    assert(t->face_count < MOST_FACES);
    t->normals[t->face_count] = normal;
    t->offsets[t->face_count++] = offset;
}

static void add_slab(polytope *t, vec centre, vec axis, double half) {
    add_face(t, axis, half + v_dot(axis, centre));
    add_face(t, v_mul(axis, -1), half - v_dot(axis, centre));
}

static void add_edge(polytope *t, int from, int to) {
    assert(t->edge_count < MOST_EDGES);
    t->edges[t->edge_count].from = from;
    t->edges[t->edge_count++].to = to;
}

/* Describe a solid's core, which has a centre and axes in the polygon's frame. */
static void describe(const solid *s, vec centre, const vec axis[3], bool planar, polytope *t) {
    const bc_polygon *p = s->polygon;
    t->edge_count = t->face_count = 0;
    if (p) {
        t->corner_count = p->count;
        for (int i = 0; i < p->count; i++) {
            vec normal = to_world(axis, polygon_normal(p, i));
            t->corners[i] = v_add(centre, to_world(axis, polygon_point(p, i)));
            add_face(t, normal, v_dot(normal, t->corners[i]));
            add_edge(t, i, i + 1 < p->count ? i + 1 : 0);
        }
        if (!planar) add_slab(t, centre, axis[2], 0);
    } else if (s->radius > 0) {
        vec across = v_cross(v_unit(2), axis[1]);
        double length = v_length(across);
        t->corner_count = 2;
        for (int end = 0; end < 2; end++) t->corners[end] = v_along(centre, axis[1], (2 * end - 1) * s->half.e[1]);
        add_edge(t, 0, 1);
        if (s->half.e[1] > 0 && length > COINCIDENT) add_slab(t, centre, v_div(across, length), 0);
    } else { /* Bit k of a corner's number says which end of axis k the corner is at. */
        int axes = planar ? 2 : 3;
        t->corner_count = 1 << axes;
        for (int k = 0; k < axes; k++) add_slab(t, centre, axis[k], s->half.e[k]);
        for (int i = 0; i < t->corner_count; i++) {
            t->corners[i] = centre;
            for (int k = 0; k < axes; k++) {
                t->corners[i] = v_along(t->corners[i], axis[k], i >> k & 1 ? s->half.e[k] : -s->half.e[k]);
                if (!(i >> k & 1)) add_edge(t, i, i | 1 << k);
            }
        }
    }
}

static vec edge_vector(const polytope *t, int edge) {
    return v_sub(t->corners[t->edges[edge].to], t->corners[t->edges[edge].from]);
}

static double lowest_along(const polytope *t, vec direction) {
    double lowest = INFINITY;
    for (int i = 0; i < t->corner_count; i++) lowest = lesser(lowest, v_dot(t->corners[i], direction));
    return lowest;
}

/* Earlier directions win near-ties, so that a face's normal is not displaced by a noisy copy of itself. */
static void keep_widest(separation *widest, vec normal, double gap, double tie) {
    if (gap <= widest->gap + tie) return;
    widest->normal = normal;
    widest->gap = gap;
}

static separation widest_gap(const polytope *a, const polytope *b, bool planar, double tie) {
    separation widest = {.gap = -INFINITY};
    for (int i = 0; i < a->face_count; i++)
        keep_widest(&widest, a->normals[i], lowest_along(b, a->normals[i]) - a->offsets[i], tie);
    for (int i = 0; i < b->face_count; i++)
        keep_widest(&widest, v_mul(b->normals[i], -1), lowest_along(a, b->normals[i]) - b->offsets[i], tie);
    for (int i = 0; !planar && i < a->edge_count; i++) {
        for (int j = 0; j < b->edge_count; j++) {
            vec one = edge_vector(a, i), other = edge_vector(b, j), across = v_cross(one, other);
            double length = v_length(across);
            if (length <= COINCIDENT * v_length(one) * v_length(other)) continue;
            vec normal = v_div(across, length), back = v_mul(normal, -1);
            keep_widest(&widest, normal, lowest_along(b, normal) + lowest_along(a, back), tie);
            keep_widest(&widest, back, lowest_along(b, back) + lowest_along(a, normal), tie);
        }
    }
    return widest;
}

/* Add up the ends of the pieces of b's edges that lie within a, once b is moved by `shift`. */
static int edges_within(const polytope *a, const polytope *b, vec shift, double slack, vec *sum) {
    int ends = 0;
    for (int edge = 0; edge < b->edge_count; edge++) {
        vec start = v_add(b->corners[b->edges[edge].from], shift), along = edge_vector(b, edge);
        double from = 0, to = 1;
        for (int i = 0; i < a->face_count && from <= to; i++) {
            double room = a->offsets[i] + slack - v_dot(a->normals[i], start), speed = v_dot(a->normals[i], along);
            if (speed > 0) to = lesser(to, room / speed);
            else if (speed < 0) from = greater(from, room / speed);
            else if (room < 0) to = -1;
        }
        if (from > to) continue;
        *sum = v_add(*sum, v_along(v_mul(start, 2), along, from + to));
        ends += 2;
    }
    return ends;
}

/* Moved apart along `normal`, two polytopes share a point, a line or a patch, whose corners all lie on an edge
 * of one and within the other. Return the mean of those corners, which is on a's surface. */
static vec touching_point(const polytope *a, const polytope *b, const separation *s, double slack) {
    vec shift = v_mul(s->normal, -s->gap), sum = v_make(0, 0, 0);
    int ends = edges_within(b, a, v_mul(shift, -1), slack, &sum);
    sum = v_along(sum, shift, ends);
    ends += edges_within(a, b, shift, slack, &sum);
    vec mean = v_div(sum, greater(ends, 1));
    return v_along(mean, s->normal, -lowest_along(a, v_mul(s->normal, -1)) - v_dot(mean, s->normal));
}

static double within_unit(double share) { return greater(0, lesser(1, share)); }

/* Return how far along a segment, from 0 to 1, its point nearest to `to` is. */
static double nearest_share(vec start, vec along, vec to) {
    double squared = v_dot(along, along);
    return squared > 0 ? within_unit(v_dot(v_sub(to, start), along) / squared) : 0;
}

vec beyond_polygon(const bc_polygon *p, vec at) {
    vec least = v_make(0, 0, at.e[2]);
    double least_squared = INFINITY;
    for (int i = 0; i < p->count; i++) {
        vec start = polygon_point(p, i), along = polygon_edge(p, i);
        if (v_dot(polygon_normal(p, i), v_sub(at, start)) <= 0) continue;
        vec gap = v_sub(at, v_along(start, along, nearest_share(start, along, at)));
        if (v_dot(gap, gap) >= least_squared) continue;
        least = gap;
        least_squared = v_dot(gap, gap);
    }
    return least;
}

/* Return the point of a segment that is nearest to a polygon which it does not cross. That is one of the
 * segment's ends, or else its nearest point to an edge. */
static vec nearest_on_segment(const bc_polygon *p, vec start, vec along) {
    if (v_dot(along, along) == 0) return start;
    vec nearest = start;
    double least = INFINITY;
    for (int i = -2; i < p->count; i++) {
        double share = i + 2;
        if (i >= 0) {
            vec corner = polygon_point(p, i), edge = polygon_edge(p, i), across = v_cross(edge, along);
            double skew = v_dot(across, across);
            double on_edge = skew > 0 ? within_unit(v_dot(v_cross(v_sub(start, corner), along), across) / skew) : 0;
            share = nearest_share(start, along, v_along(corner, edge, on_edge));
        }
        vec at = v_along(start, along, share), gap = beyond_polygon(p, at);
        if (v_dot(gap, gap) >= least) continue;
        nearest = at;
        least = v_dot(gap, gap);
    }
    return nearest;
}

separation polygon_separation(const solid *a, const solid *b, bool with_point) {
    assert(a->polygon && a->radius == 0);
    const vec upright[3] = {v_unit(0), v_unit(1), v_unit(2)};
    bool planar = share_plane(a, b);
    vec axis[3];
    for (int i = 0; i < 3; i++) axis[i] = to_local(a->axis, b->axis[i]);
    polytope own, other;
    describe(a, v_make(0, 0, 0), upright, planar, &own);
    describe(b, to_local(a->axis, v_sub(b->centre, a->centre)), axis, planar, &other);

    double scale = v_sum(a->half) + v_sum(b->half) + b->radius, tie = TIE * scale;
    separation s = widest_gap(&own, &other, planar, tie);
    if (b->radius > 0) {
        bool clear = s.gap > COINCIDENT * scale;
        vec start = clear ? other.corners[0] : v_along(other.corners[0], s.normal, -s.gap);
        vec nearest = nearest_on_segment(a->polygon, start, edge_vector(&other, 0));
        vec gap = beyond_polygon(a->polygon, nearest);
        double apart = v_length(gap);
        if (clear) keep_widest(&s, v_div(gap, apart), apart, tie);
        s.point = v_sub(nearest, gap);
        s.gap -= b->radius;
    } else if (with_point && s.gap < 0) {
        s.point = touching_point(&own, &other, &s, FLUSH * lesser(v_sum(a->half), v_sum(b->half)) + 2 * tie);
    }
    assert(v_is_unit(s.normal) && isfinite(s.gap) && (!planar || s.normal.e[2] == 0));
    return (separation){to_world(a->axis, s.normal),
                        v_add(a->centre, to_world(a->axis, v_along(s.point, s.normal, s.gap / 2))), s.gap};
}
