/* Manifolds of rectangles and polygons that share a plane: one or two points, on a face of one of them.
 * It is part of manifold.c. */

typedef struct { double x, y; } vec2;

static inline vec2 flat(vec v) { return (vec2){v.e[0], v.e[1]}; }
static inline double p_dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
static inline vec2 p_mul(vec2 a, double s) { return (vec2){a.x * s, a.y * s}; }
static inline vec2 p_along(vec2 a, vec2 way, double s) { return (vec2){a.x + way.x * s, a.y + way.y * s}; }
static inline vec2 p_local(const solid *s, vec2 p) {
    return (vec2){p_dot(flat(s->axis[0]), p), p_dot(flat(s->axis[1]), p)};
}
static inline vec2 p_world(const solid *s, double x, double y) {
    return p_along(p_mul(flat(s->axis[0]), x), flat(s->axis[1]), y);
}

/* An edge, measured from its solid's centre: its outward normal, its middle, and from there to one end. */
typedef struct { vec2 normal, middle, half; } edge;

static inline edge rectangle_edge(const solid *s, int axis, double side) {
    vec2 normal = p_mul(flat(s->axis[axis]), side);
    return (edge){normal, p_mul(normal, s->half.e[axis]), p_mul(flat(s->axis[!axis]), s->half.e[!axis])};
}

static inline edge edge_at(const solid *s, int i) {
    if (!s->polygon) return rectangle_edge(s, i % 2, i < 2 ? 1 : -1);
    const double *start = s->polygon->points[i], *normal = s->polygon->normals[i];
    vec half = v_mul(polygon_edge(s->polygon, i), 0.5);
    return (edge){p_world(s, normal[0], normal[1]), p_world(s, start[0] + half.e[0], start[1] + half.e[1]),
                  p_world(s, half.e[0], half.e[1])};
}

/* Return the edge whose normal is nearest to a direction. */
static inline edge edge_toward(const solid *s, vec2 way) {
    vec2 local = p_local(s, way);
    if (!s->polygon) {
        int axis = fabs(local.y) > fabs(local.x);
        return rectangle_edge(s, axis, sign_of(axis ? local.y : local.x));
    }
    int best = 0;
    double most = -INFINITY;
    for (int i = 0; i < s->polygon->count; i++) {
        double cosine = p_dot(flat(polygon_normal(s->polygon, i)), local);
        best = cosine > most ? i : best;
        most = greater(cosine, most);
    }
    return edge_at(s, best);
}

/* The edge of a solid beyond which another, whose centre is `between` away, lies furthest; and how far. */
typedef struct { edge edge; double gap; } clearance;

static clearance best_edge(const solid *s, const solid *other, vec2 between) {
    clearance best = {.gap = -INFINITY};
    for (int i = 0; i < (s->polygon ? s->polygon->count : 4); i++) {
        edge e = edge_at(s, i);
        double reach = solid_reach(other, v_make(-e.normal.x, -e.normal.y, 0));
        double gap = p_dot(e.normal, p_along(between, e.middle, -1)) - reach;
        if (gap > best.gap) best = (clearance){e, gap};
    }
    return best;
}

/* The separating axis test. It prefers a's edges, unless one of b's is clearly better, and then sets `of_b`. */
static inline clearance reference_edge(const solid *a, const solid *b, vec2 between, double slop, bool *of_b) {
    clearance own = best_edge(a, b, between), other = best_edge(b, a, p_mul(between, -1));
    *of_b = other.gap > own.gap + FACE_BIAS * slop;
    return *of_b ? other : own;
}

/* Clip the incident edge to the reference edge, with the tolerances of clip_to_face. Along the reference edge,
 * places are measured from its middle. */
static inline void edge_on_face(const solid *a, const solid *b, vec2 between, const edge *reference, bool of_b,
                                double slop, manifold *m) {
    vec2 out = reference->normal, way = {-out.y, out.x};
    edge incident = edge_toward(of_b ? a : b, p_mul(out, -1));
    vec2 middle = p_along(p_along(incident.middle, between, of_b ? -1 : 1), reference->middle, -1);
    double half = fabs(p_dot(reference->half, way)), rim = half - lesser(CLIP_INSET * slop, half / 2);
    double centre = p_dot(middle, way), span = p_dot(incident.half, way), height = p_dot(middle, out);
    double ends[2] = {centre - fabs(span), centre + fabs(span)};
    ends[0] = ends[0] < -half - slop ? -rim : ends[0];
    ends[1] = ends[1] > half + slop ? rim : ends[1];
    m->count = ends[1] < ends[0] ? 0 : ends[1] - ends[0] > slop ? 2 : 1;
    if (!m->count) return;
    double slope = span == 0 ? 0 : p_dot(incident.half, out) / span;
    if (m->count == 1 && slope < 0) ends[0] = ends[1];
    vec2 from_b = of_b ? reference->middle : p_along(reference->middle, between, -1);
    for (int i = 0; i < 2; i++) {
        double gap = height + slope * (ends[i] - centre);
        vec2 arm = p_along(p_along(from_b, way, ends[i]), out, gap / 2);
        m->arms[i] = v_make(arm.x, arm.y, 0);
        m->gaps[i] = gap;
    }
}

static inline bool find_flat_manifold(const solid *a, const solid *b, vec travel, double margin, double slop,
                                      manifold *m) {
    vec2 start = flat(v_sub(b->centre, a->centre));
    approach p = {margin, slop, 0, 0};
    for (;;) {
        bool of_b;
        vec2 between = p_along(start, flat(travel), p.time);
        clearance c = reference_edge(a, b, between, slop, &of_b);
        vec2 normal = p_mul(c.edge.normal, of_b ? -1 : 1);
        int outcome = advance(&p, c.gap, -p_dot(normal, flat(travel)));
        if (outcome == PASSES) return false;
        if (outcome == ADVANCED) continue;
        m->normal = v_make(normal.x, normal.y, 0);
        m->offset = v_make(between.x, between.y, 0);
        edge_on_face(a, b, between, &c.edge, of_b, slop, m);
        return date_manifold(m, travel, p.time);
    }
}
