/* Vectors, and the one form that all kinds of shape take inside the narrowphase. */
#ifndef BC_SOLID_H
#define BC_SOLID_H
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "collision.h"

/* Relative to the sizes at hand: nearer than this, a direction would be rounding noise. */
#define COINCIDENT 1e-9
/* Relative to the sizes at hand: two depths that differ by less are equal but for rounding. */
#define TIE 1e-12
/* Relative to the smaller solid: faces that are this close count as lying flat on each other. */
#define FLUSH 2e-6

typedef struct { double e[3]; } vec;

static inline vec v_make(double x, double y, double z) { vec v = {{x, y, z}}; return v; }
static inline vec v_load(const float *p) { return v_make(p[0], p[1], p[2]); }
static inline vec v_add(vec a, vec b) {
    return v_make(a.e[0] + b.e[0], a.e[1] + b.e[1], a.e[2] + b.e[2]);
}
static inline vec v_sub(vec a, vec b) {
    return v_make(a.e[0] - b.e[0], a.e[1] - b.e[1], a.e[2] - b.e[2]);
}
static inline vec v_mul(vec a, double s) { return v_make(a.e[0] * s, a.e[1] * s, a.e[2] * s); }
static inline vec v_div(vec a, double s) { return v_make(a.e[0] / s, a.e[1] / s, a.e[2] / s); }
static inline vec v_along(vec from, vec direction, double t) { return v_add(from, v_mul(direction, t)); }
static inline vec v_abs(vec a) { return v_make(fabs(a.e[0]), fabs(a.e[1]), fabs(a.e[2])); }
static inline double v_dot(vec a, vec b) {
    return a.e[0] * b.e[0] + a.e[1] * b.e[1] + a.e[2] * b.e[2];
}
static inline double v_sum(vec a) { return a.e[0] + a.e[1] + a.e[2]; }
static inline double v_length(vec a) { return sqrt(v_dot(a, a)); }
static inline vec v_unit(int axis) { return v_make(axis == 0, axis == 1, axis == 2); }
static inline vec v_cross(vec a, vec b) {
    return v_make(a.e[1] * b.e[2] - a.e[2] * b.e[1], a.e[2] * b.e[0] - a.e[0] * b.e[2],
                  a.e[0] * b.e[1] - a.e[1] * b.e[0]);
}
/* Adding zero turns -0 into 0, so that equal results have equal bytes. */
static inline void v_store(float *p, vec v) {
    for (int i = 0; i < 3; i++) p[i] = (float)v.e[i] + 0.0f;
}
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }

/* For assertions. The tolerance allows for a vector that has been stored as floats. */
static inline bool v_is_unit(vec a) { return fabs(v_dot(a, a) - 1) < 1e-5; }

/* All points within `radius` of a box, the core. A box has no radius, a sphere's core is a point,
 * and a capsule's core is a segment along its Y axis.
 *
 * A solid with a `polygon` is that polygon, in the plane of its first two axes. Its centre is the polygon's
 * centroid, and its core is a rectangle that holds the polygon. */
typedef struct {
    vec centre, axis[3], half;
    double radius;
    const bc_polygon *polygon;
} solid;

/* A polygon's point, the edge that starts there, and that edge's normal, in the solid's own frame. */
static inline vec polygon_point(const bc_polygon *p, int i) { return v_make(p->points[i][0], p->points[i][1], 0); }
static inline vec polygon_edge(const bc_polygon *p, int i) {
    return v_sub(polygon_point(p, i + 1 < p->count ? i + 1 : 0), polygon_point(p, i));
}
static inline vec polygon_normal(const bc_polygon *p, int i) { return v_make(p->normals[i][0], p->normals[i][1], 0); }

/* The axes of a rotation, times the quaternion's squared length, which is returned. */
static inline double stretched_axes(const float *q, vec axis[3]) {
    double x = q[0], y = q[1], z = q[2], w = q[3];
    double xx = x * x, yy = y * y, zz = z * z, ww = w * w;
    axis[0] = v_make((ww + xx) - (yy + zz), 2 * (x * y + z * w), 2 * (x * z - y * w));
    axis[1] = v_make(2 * (x * y - z * w), (ww + yy) - (xx + zz), 2 * (y * z + x * w));
    axis[2] = v_make(2 * (x * z + y * w), 2 * (y * z - x * w), (ww + zz) - (xx + yy));
    return (xx + yy) + (zz + ww);
}

/* Dividing by the squared length, instead of normalising first, keeps right angles exact. */
static inline void rotation_axes(const float *q, vec axis[3]) {
    double stretch = stretched_axes(q, axis);
    /* As a loop, gcc passes the axes through memory, and the loads stall. */
    axis[0] = v_div(axis[0], stretch);
    axis[1] = v_div(axis[1], stretch);
    axis[2] = v_div(axis[2], stretch);
}

/* Load a shape as a solid of a given kind. The kind is given since a disabled shape's is BC_DISABLED. */
static inline void solid_load_as(solid *s, int32_t kind, const bc_shapes *shapes, size_t index) {
    assert(index < (size_t)shapes->count && kind >= BC_SPHERE && kind < BC_KINDS);
    const float *size = shapes->size + 3 * index;
    s->centre = v_load(shapes->position + 3 * index);
    bool boxy = kind == BC_BOX;
    s->radius = boxy ? 0 : size[0];
    s->half = boxy ? v_load(size) : v_make(0, kind == BC_CAPSULE ? size[1] : 0, 0);
    assert(s->radius >= 0 && s->half.e[0] >= 0 && s->half.e[1] >= 0 && s->half.e[2] >= 0);
    s->polygon = NULL;
    if (kind == BC_SPHERE) {
        for (int i = 0; i < 3; i++) s->axis[i] = v_unit(i);
        return;
    }
    rotation_axes(shapes->rotation + 4 * index, s->axis);
    if (kind != BC_POLYGON) return;
    const bc_polygon *p = s->polygon = shapes->polygons + shapes->polygon_of[index];
    s->centre = v_along(v_along(s->centre, s->axis[0], p->centroid[0]), s->axis[1], p->centroid[1]);
    s->half = v_make(p->half[0], p->half[1], 0);
    s->radius = 0;
}

static inline void solid_load(solid *s, const bc_shapes *shapes, size_t index) {
    solid_load_as(s, shapes->kind[index], shapes, index);
}

static inline vec to_local(const vec axis[3], vec v) {
    return v_make(v_dot(axis[0], v), v_dot(axis[1], v), v_dot(axis[2], v));
}

static inline vec to_world(const vec axis[3], vec v) {
    return v_along(v_along(v_mul(axis[0], v.e[0]), axis[1], v.e[1]), axis[2], v.e[2]);
}

/* Return how far a solid reaches from its centre along a unit vector. */
static inline double solid_reach(const solid *s, vec direction) {
    vec local = to_local(s->axis, direction);
    if (!s->polygon) return v_dot(s->half, v_abs(local)) + s->radius;
    double most = 0;
    for (int i = 0; i < s->polygon->count; i++) most = greater(most, v_dot(polygon_point(s->polygon, i), local));
    return most;
}

static inline double beyond_on_axis(double half, double at) { return at - greater(-half, lesser(half, at)); }

/* The vector from the nearest point of an upright box at the origin to p: zero inside it. Written as
 * a loop, gcc passes p through memory, and the loads stall. */
static inline vec beyond(vec half, vec p) {
    return v_make(beyond_on_axis(half.e[0], p.e[0]), beyond_on_axis(half.e[1], p.e[1]),
                  beyond_on_axis(half.e[2], p.e[2]));
}

/* Write the times, strictly between `from` and `to`, at which a line crosses the six face planes
 * of an upright box, and return their number. Between two such times, beyond() is linear. */
static inline int face_crossings(vec half, vec origin, vec direction, double from, double to,
                                 double times[6]) {
    int count = 0;
    for (int i = 0; i < 3; i++) {
        if (direction.e[i] == 0) continue;
        for (int side = -1; side <= 1; side += 2) {
            double t = (side * half.e[i] - origin.e[i]) / direction.e[i];
            if (t > from && t < to) times[count++] = t;
        }
    }
    return count;
}

/* A box with no depth is a rectangle. It meets what lies in its own plane, if the plane is level, as
 * it would in two dimensions. Making it deeper than the pair is wide has that effect. */
static inline bool is_rectangle(const solid *s) {
    return s->half.e[2] == 0 && s->half.e[0] > 0 && s->half.e[1] > 0;
}
static inline bool is_level(const solid *s) { return s->axis[2].e[0] == 0 && s->axis[2].e[1] == 0; }
static inline bool share_plane(const solid *a, const solid *b) {
    return a->centre.e[2] == b->centre.e[2] && is_level(a) && is_level(b);
}
static inline bool meet_in_plane(const solid *a, const solid *b) {
    return (is_rectangle(a) || is_rectangle(b)) && share_plane(a, b);
}
static inline double ample_depth(const solid *a, const solid *b) {
    return 2 * (v_sum(a->half) + a->radius + v_sum(b->half) + b->radius);
}

/* narrowphase.c: fill in all of a contact but a and b, if there is one. */
bool shapes_touch(const bc_shapes *first, int32_t a, const bc_shapes *second, int32_t b,
                  bc_contact *contact);

/* How two solids lie, whether or not they touch. Along `normal`, from a to b, there is `gap` between
 * them, which is negative if they overlap. Of two solids without a radius it may be less than their
 * distance, and `point` is not worked out. */
typedef struct { vec normal, point; double gap; } separation;
separation solids_separation(const solid *a, const solid *b);

/* polygon/separation.c: as solids_separation, where a is a polygon. `with_point` asks for the point of any
 * two that overlap. */
separation polygon_separation(const solid *a, const solid *b, bool with_point);
/* The vector from the nearest point of a polygon, in its own frame, to `at`. */
vec beyond_polygon(const bc_polygon *p, vec at);

#endif
