/* From the points that a game gives to a polygon that the narrowphase can trust. */
#include "solid.h"

/* The sine of a turn that is too slight to tell from a straight line, once points are rounded to float. */
#define STRAIGHT 1e-6

static double cross_z(vec a, vec b) { return a.e[0] * b.e[1] - a.e[1] * b.e[0]; }

static const char *bad_number(const bc_polygon_record *given, float largest) {
    for (int i = 0; i < 2 * given->count; i++) {
        float value = given->points[i / 2][i % 2];
        if (isnan(value)) return "has a point that is NaN";
        if (isinf(value)) return "has a point that is infinite";
        if (fabsf(value) > largest) return "has a point that is too far from the origin";
    }
    return NULL;
}

/* Points that go anticlockwise are convex if each lies to the left of every edge that it is not on. */
static const char *bad_turn(const vec *points, const vec *edges, const double *lengths, int count) {
    for (int i = 0; i < count; i++)
        if (lengths[i] == 0) return "repeats a point";
    for (int before = count - 1, i = 0; i < count; before = i++)
        if (fabs(cross_z(edges[before], edges[i])) <= STRAIGHT * lengths[before] * lengths[i])
            return "has three points in a line";
    for (int i = 0; i < count; i++)
        for (int j = i + 2; j < i + count; j++)
            if (cross_z(edges[i], v_sub(points[j < count ? j : j - count], points[i])) <= 0)
                return "is concave or crosses itself";
    return NULL;
}

const char *bc_prepare_polygon(const bc_polygon_record *given, float largest, bc_polygon *p) {
    int count = given->count;
    if (count < 3) return "has fewer than 3 points";
    if (count > BC_MOST_POINTS) return "has more than 8 points";
    const char *cause = bad_number(given, largest);
    if (cause) return cause;

    /* The area and the centroid are sums over a fan of triangles about the first point. */
    vec first = v_make(given->points[0][0], given->points[0][1], 0), moment = v_make(0, 0, 0);
    vec fan[BC_MOST_POINTS], points[BC_MOST_POINTS], edges[BC_MOST_POINTS];
    double twice_area = 0, lengths[BC_MOST_POINTS];
    for (int i = 0; i < count; i++) fan[i] = v_sub(v_make(given->points[i][0], given->points[i][1], 0), first);
    for (int i = 2; i < count; i++) {
        double triangle = cross_z(fan[i - 1], fan[i]);
        twice_area += triangle;
        moment = v_along(moment, v_add(fan[i - 1], fan[i]), triangle);
    }
    for (int i = 0; i < count; i++) points[i] = fan[twice_area < 0 && i ? count - i : i];
    for (int i = 0; i < count; i++) {
        edges[i] = v_sub(points[i + 1 < count ? i + 1 : 0], points[i]);
        lengths[i] = v_length(edges[i]);
    }
    cause = bad_turn(points, edges, lengths, count);
    if (cause) return cause;

    vec centroid = v_div(moment, 3 * twice_area);
    p->count = count;
    p->area = fabs(twice_area) / 2;
    p->thickness = INFINITY;
    for (int k = 0; k < 2; k++) {
        p->centroid[k] = first.e[k] + centroid.e[k];
        p->half[k] = 0;
        for (int i = 0; i < count; i++) {
            p->points[i][k] = points[i].e[k] - centroid.e[k];
            p->half[k] = greater(p->half[k], fabs(p->points[i][k]));
        }
    }
    for (int i = 0; i < count; i++) {
        p->normals[i][0] = edges[i].e[1] / lengths[i];
        p->normals[i][1] = -edges[i].e[0] / lengths[i];
        p->thickness = lesser(p->thickness, v_dot(polygon_normal(p, i), polygon_point(p, i)));
    }
    assert(p->area > 0 && p->half[0] > 0 && p->half[1] > 0);
    return NULL;
}
