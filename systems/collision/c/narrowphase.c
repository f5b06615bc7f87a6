/* The contact between two solids. Five of the six pairs are a segment against a box, with radii;
 * the sixth is box against box. Both are worked out in the frame of the first solid. A pair with a polygon
 * is left to polygon/separation.c. */
#include "solid.h"

/* Relative to a pair's sizes and coordinates: the depth that measuring from a polygon's centroid can give to
 * shapes which only touch. */
#define CENTROID_NOISE 1e-14

typedef struct { vec normal, point; double depth; } penetration;

/* A box given by its centre, axes and half extents in the frame of another, upright one. */
typedef struct { vec centre, axis[3], half; } oriented_box;

/* The core of a capsule or a sphere, in the frame of an upright box: `reach` each side of its centre. */
typedef struct { vec centre, direction; double reach; } segment;

/* One over a speed, finite even for no speed: a line then crosses a plane beyond any reach. */
static inline double inverse_speed(double speed) { return speed != 0 ? 1 / speed : 1e200; }

/* Adding HANDICAP[true] to a number keeps it from being a minimum, with no branch. */
static const double HANDICAP[2] = {0, INFINITY};
static const double SIGN[2] = {1, -1};

/* The point of a segment that is nearest to an upright box; the middle one, if many are.
 *
 * Along the segment, the squared distance is convex and piecewise quadratic, with joints where the
 * segment crosses a face plane. Its slope is therefore linear between two joints, and its zero is
 * found by interpolating between the last joint going down and the first going up. */
static vec nearest_on_segment(vec half, vec centre, const segment *b, double scale) {
    vec direction = b->direction;
    double reach = b->reach;
    double joints[8] = {-reach, reach}, slopes[8], flat = 1e-15 * scale;
    for (int i = 0; i < 3; i++) {
        double inverse = inverse_speed(direction.e[i]);
        joints[2 + 2 * i] = (-half.e[i] - centre.e[i]) * inverse;
        joints[3 + 2 * i] = (half.e[i] - centre.e[i]) * inverse;
    }
    for (int i = 0; i < 8; i++) {
        joints[i] = greater(-reach, lesser(reach, joints[i]));
        slopes[i] = v_dot(beyond(half, v_along(centre, direction, joints[i])), direction);
    }
    if (slopes[0] > flat) return v_along(centre, direction, -reach);
    if (slopes[1] < -flat) return v_along(centre, direction, reach);
    /* The slope never falls, so the joints need no sorting. */
    double down = -reach, up = reach, down_slope = slopes[0], up_slope = slopes[1];
    for (int i = 2; i < 8; i++) {
        double unless_down = HANDICAP[slopes[i] >= -flat], unless_up = HANDICAP[slopes[i] <= flat];
        down = greater(down, joints[i] - unless_down);
        down_slope = greater(down_slope, slopes[i] - unless_down);
        up = lesser(up, joints[i] + unless_up);
        up_slope = lesser(up_slope, slopes[i] + unless_up);
    }
    double flat_from = INFINITY, flat_to = -INFINITY;
    for (int i = 0; i < 8; i++) {
        if (fabs(slopes[i]) > flat) continue;
        flat_from = lesser(flat_from, joints[i]);
        flat_to = greater(flat_to, joints[i]);
    }
    double t = flat_from <= flat_to ? (flat_from + flat_to) / 2
                                    : down + (up - down) * (down_slope / (down_slope - up_slope));
    return v_along(centre, direction, t);
}

/* Cores overlap along a direction by the sum of their shadows' half lengths, less the distance
 * between their centres. Keep the direction if its overlap is the least so far. Earlier directions win
 * near-ties, so that a face's normal is not displaced by a noisy copy of itself. */
static inline void try_axis(vec half, const segment *b, vec axis, double tie, penetration *least) {
    double length = v_length(axis);
    if (length < COINCIDENT) return;
    axis = v_div(axis, length);
    double apart = v_dot(b->centre, axis);
    double overlap = v_dot(half, v_abs(axis)) + b->reach * fabs(v_dot(b->direction, axis)) - fabs(apart);
    if (overlap < least->depth - tie || (overlap <= 0 && overlap < least->depth)) {
        least->depth = overlap;
        least->normal = v_mul(axis, SIGN[apart < 0]);
    }
}

/* While the cores are apart, the normal joins their nearest points. Once the segment enters the
 * box, the way out is across a face of the box swept along the segment: one of the box's own
 * faces, or one spanned by an edge and the segment. Shapes that are `margin` apart are given up. */
static inline bool segment_against_box(const solid *a, const segment *b, double radius,
                                       double margin, penetration *m) {
    double radii = a->radius + radius, scale = v_sum(a->half) + b->reach + radii;
    vec nearest = b->reach > 0 ? nearest_on_segment(a->half, b->centre, b, scale) : b->centre;
    vec gap = beyond(a->half, nearest);
    double apart = v_length(gap);
    if (apart > COINCIDENT * scale) {
        if (apart >= radii + margin) return false;
        m->normal = v_div(gap, apart);
        m->depth = radii - apart;
    } else {
        m->depth = INFINITY;
        for (int i = 0; i < 3; i++) try_axis(a->half, b, v_unit(i), TIE * scale, m);
        for (int i = 0; i < 3 && b->reach > 0; i++)
            try_axis(a->half, b, v_cross(v_unit(i), b->direction), TIE * scale, m);
        nearest = v_along(b->centre, m->normal, m->depth);
        if (b->reach > 0) nearest = nearest_on_segment(a->half, nearest, b, scale);
        gap = beyond(a->half, nearest);
        m->depth += radii;
    }
    m->point = v_along(v_sub(nearest, gap), m->normal, a->radius - m->depth / 2);
    return m->depth > 0;
}

/* Add up the ends of the pieces of b's twelve edges that lie within an upright box. */
static int edges_within(vec half, const oriented_box *b, double slack, vec *sum) {
    static const double side_j[4] = {-1, 1, -1, 1}, side_k[4] = {-1, -1, 1, 1};
    int ends = 0;
    for (int i = 0; i < 3; i++) {
        vec arm_j = v_mul(b->axis[(i + 1) % 3], b->half.e[(i + 1) % 3]);
        vec arm_k = v_mul(b->axis[(i + 2) % 3], b->half.e[(i + 2) % 3]);
        double middle[3][4], from[4], to[4];
        for (int edge = 0; edge < 4; edge++) {
            from[edge] = -b->half.e[i];
            to[edge] = b->half.e[i];
        }
        for (int n = 0; n < 3; n++) {
            double inverse = inverse_speed(b->axis[i].e[n]), limit = copysign(half.e[n] + slack, inverse);
            for (int edge = 0; edge < 4; edge++) {
                double at = b->centre.e[n] + arm_j.e[n] * side_j[edge] + arm_k.e[n] * side_k[edge];
                middle[n][edge] = at;
                from[edge] = greater(from[edge], (-limit - at) * inverse);
                to[edge] = lesser(to[edge], (limit - at) * inverse);
            }
        }
        for (int edge = 0; edge < 4; edge++) {
            if (from[edge] > to[edge]) continue;
            vec twice = v_mul(v_make(middle[0][edge], middle[1][edge], middle[2][edge]), 2);
            *sum = v_add(*sum, v_along(twice, b->axis[i], from[edge] + to[edge]));
            ends += 2;
        }
    }
    return ends;
}

/* Boxes part along the least of fifteen axes: six faces and nine pairs of edges. Find it, unless
 * they are `margin` apart. Faces win near-ties, so that rounding does not tilt a face's normal. */
static inline bool least_axis(vec half, const oriented_box *b, double tie, double margin, penetration *m) {
    double overlaps[15], least = INFINITY;
    for (int i = 0; i < 3; i++) {
        vec across = v_abs(v_make(b->axis[0].e[i], b->axis[1].e[i], b->axis[2].e[i]));
        overlaps[i] = half.e[i] + v_dot(b->half, across) - fabs(b->centre.e[i]);
        overlaps[3 + i] =
            v_dot(half, v_abs(b->axis[i])) + b->half.e[i] - fabs(v_dot(b->centre, b->axis[i]));
        least = lesser(least, lesser(overlaps[i], overlaps[3 + i]));
    }
    if (least <= -margin) return false;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        for (int n = 0; n < 3; n++) {
            /* The cross product of axis i and b's axis n is u on axis j and v on axis k. */
            double u = -b->axis[n].e[k], v = b->axis[n].e[j], length = sqrt(u * u + v * v);
            double overlap = half.e[j] * fabs(u) + half.e[k] * fabs(v) -
                             fabs(b->centre.e[j] * u + b->centre.e[k] * v);
            for (int arm = (n + 1) % 3; arm != n; arm = (arm + 1) % 3)
                overlap += b->half.e[arm] * fabs(b->axis[arm].e[j] * u + b->axis[arm].e[k] * v);
            overlaps[6 + 3 * i + n] = length < COINCIDENT ? INFINITY : overlap / length;
            least = lesser(least, overlaps[6 + 3 * i + n]);
        }
    }
    if (least <= -margin) return false;
    int n = 0;
    while (overlaps[n] > least + tie) n++;
    vec axis = n < 3   ? v_unit(n)
               : n < 6 ? b->axis[n - 3]
                       : v_cross(v_unit(n / 3 - 2), b->axis[n % 3]);
    m->normal = v_div(axis, v_length(axis) * SIGN[v_dot(b->centre, axis) < 0]);
    m->depth = overlaps[n];
    return true;
}

/* Moved apart along their least axis, boxes share a point, a line or a polygon, whose corners all
 * lie on an edge of one box and within the other. The mean of those corners is where they touch. */
static bool box_against_box(const solid *a, const oriented_box *b, penetration *m) {
    double tie = TIE * (v_sum(a->half) + v_sum(b->half));
    double slack = FLUSH * lesser(v_sum(a->half), v_sum(b->half)) + 2 * tie;
    if (!least_axis(a->half, b, tie, 0, m)) return false;
    oriented_box moved = *b, inverse;
    moved.centre = v_along(b->centre, m->normal, m->depth);
    inverse.centre = to_local(b->axis, v_mul(moved.centre, -1));
    inverse.half = a->half;
    for (int i = 0; i < 3; i++) inverse.axis[i] = to_local(b->axis, v_unit(i));

    vec of_a = v_make(0, 0, 0), sum = of_a;
    int ends_of_a = edges_within(b->half, &inverse, slack, &of_a);
    int ends = ends_of_a + edges_within(a->half, &moved, slack, &sum);
    sum = v_along(v_add(sum, to_world(b->axis, of_a)), moved.centre, ends_of_a);
    vec touch = v_div(sum, greater(ends, 1));
    double surface = v_dot(a->half, v_abs(m->normal));
    m->point = v_along(touch, m->normal, surface - m->depth / 2 - v_dot(touch, m->normal));
    return true;
}

static inline double without_noise(double share) { return share * (fabs(share) >= 1e-13); }

/* Return a capsule's axis in a solid's frame. A coordinate that is only rounding noise becomes zero. */
static inline vec capsule_axis(const solid *frame, vec axis) {
    vec direction = to_local(frame->axis, axis);
    return v_make(without_noise(direction.e[0]), without_noise(direction.e[1]), without_noise(direction.e[2]));
}

/* Test shape b against solid a. b is no box unless a is one too. Only what b's kind has is brought into a's
 * frame: a sphere's centre, a capsule's axis too, and all three axes of a box. */
static bool touches_solid(const solid *a, const bc_shapes *shapes, size_t b, penetration *m) {
    const float *size = shapes->size + 3 * b;
    int32_t kind = shapes->kind[b];
    vec axis[3], centre = to_local(a->axis, v_sub(v_load(shapes->position + 3 * b), a->centre));
    if (kind == BC_BOX) {
        rotation_axes(shapes->rotation + 4 * b, axis);
        oriented_box box = {centre, .half = v_load(size)};
        for (int i = 0; i < 3; i++) box.axis[i] = to_local(a->axis, axis[i]);
        if (!box_against_box(a, &box, m)) return false;
    } else {
        segment core = {centre, v_unit(1), 0};
        if (kind == BC_CAPSULE) {
            rotation_axes(shapes->rotation + 4 * b, axis);
            core.direction = capsule_axis(a, axis[1]);
            core.reach = size[1];
        }
        if (!segment_against_box(a, &core, size[0], 0, m)) return false;
    }
    m->normal = to_world(a->axis, m->normal);
    m->point = v_add(a->centre, to_world(a->axis, m->point));
    return true;
}

/* Two spheres, the commonest pair, are tested in the world's frame. */
static bool spheres_touch(const float *at_a, double radius_a, const float *at_b, double radius_b,
                          penetration *m) {
    vec gap = v_sub(v_load(at_b), v_load(at_a));
    double squared = v_dot(gap, gap), radii = radius_a + radius_b;
    if (squared >= radii * radii) return false;
    double apart = sqrt(squared);
    m->normal = apart > 0 ? v_div(gap, apart) : v_unit(0);
    m->depth = radii - apart;
    m->point = v_along(v_load(at_a), m->normal, radius_a - m->depth / 2);
    return true;
}

/* If a box and shape b meet in two dimensions, make the box deeper than both, and return true. */
static bool deepen(solid *box, const bc_shapes *shapes, size_t b) {
    if (box->half.e[2] != 0 && (shapes->kind[b] != BC_BOX || shapes->size[3 * b + 2] != 0))
        return false;
    solid other;
    solid_load(&other, shapes, b);
    if (!meet_in_plane(box, &other)) return false;
    box->half.e[2] = ample_depth(box, &other);
    return true;
}

static separation separation_with_polygon(const solid *a, const solid *b, bool with_point) {
    if (a->polygon) return polygon_separation(a, b, with_point);
    separation s = polygon_separation(b, a, with_point);
    s.normal = v_mul(s.normal, -1);
    return s;
}

static bool polygon_touches(const bc_shapes *first, size_t a, const bc_shapes *second, size_t b, penetration *m) {
    solid one, other;
    solid_load(&one, first, a);
    solid_load(&other, second, b);
    separation s = separation_with_polygon(&one, &other, true);
    *m = (penetration){s.normal, s.point, -s.gap};
    return m->depth > CENTROID_NOISE * (ample_depth(&one, &other) + v_sum(v_abs(one.centre)));
}

bool shapes_touch(const bc_shapes *first, int32_t a, const bc_shapes *second, int32_t b,
                  bc_contact *contact) {
    assert(a >= 0 && a < first->count && b >= 0 && b < second->count);
    assert(first->kind[a] != BC_DISABLED && second->kind[b] != BC_DISABLED);
    size_t i = (size_t)a, j = (size_t)b;
    penetration m = {{{1, 0, 0}}, {{0, 0, 0}}, 0};
    if (first->kind[i] == BC_SPHERE && second->kind[j] == BC_SPHERE) {
        if (!spheres_touch(first->position + 3 * i, first->size[3 * i], second->position + 3 * j,
                           second->size[3 * j], &m))
            return false;
    } else if (first->kind[i] == BC_POLYGON || second->kind[j] == BC_POLYGON) {
        if (!polygon_touches(first, i, second, j, &m)) return false;
    } else {
        /* The frame is that of a box, or else of a capsule. */
        int32_t own = first->kind[i];
        bool swap = second->kind[j] == BC_BOX ? own != BC_BOX : own == BC_SPHERE;
        solid frame;
        solid_load(&frame, swap ? second : first, swap ? j : i);
        bool planar = deepen(&frame, swap ? first : second, swap ? i : j);
        if (!touches_solid(&frame, swap ? first : second, swap ? i : j, &m)) return false;
        if (planar) m.point.e[2] = frame.centre.e[2];
        m.normal = v_mul(m.normal, SIGN[swap]);
    }
    assert(v_is_unit(m.normal) && isfinite(m.depth) && isfinite(v_sum(m.point)));
    v_store(contact->normal, m.normal);
    v_store(contact->point, m.point);
    contact->depth = (float)m.depth;
    return contact->depth > 0;
}

separation solids_separation(const solid *a, const solid *b) {
    if (a->polygon || b->polygon) return separation_with_polygon(a, b, false);
    bool swap = b->radius == 0 && a->radius > 0;
    const solid *frame = swap ? b : a, *other = swap ? a : b;
    vec centre = to_local(frame->axis, v_sub(other->centre, frame->centre));
    penetration m = {{{1, 0, 0}}, {{0, 0, 0}}, 0};
    if (other->radius == 0) {
        oriented_box box = {centre, .half = other->half};
        for (int i = 0; i < 3; i++) box.axis[i] = to_local(frame->axis, other->axis[i]);
        least_axis(frame->half, &box, TIE * (v_sum(a->half) + v_sum(b->half)), INFINITY, &m);
    } else {
        segment core = {centre, capsule_axis(frame, other->axis[1]), other->half.e[1]};
        segment_against_box(frame, &core, other->radius, INFINITY, &m);
    }
    assert(v_is_unit(m.normal) && !isnan(m.depth));
    return (separation){v_mul(to_world(frame->axis, m.normal), SIGN[swap]),
                        v_add(frame->centre, to_world(frame->axis, m.point)), -m.depth};
}
