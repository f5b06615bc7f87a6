/* Contact manifolds: up to four points that span the patch where two solids touch. */
#include "manifold.h"

#include "tolerances.h"

enum { MOST_CORNERS = 8, FIRST_EDGES = 6 };

/* Two faces are parallel if the cosine between their normals is above this. */
#define PARALLEL_FACES_COSINE 0.9995
/* A capsule lies on a face, or along an edge, if the cosine between their normals or axes is above this. */
#define LYING_COSINE 0.995
/* A capsule lies beside an edge, and not past its end, if the normal's cosine with the edge is below this. */
#define BESIDE_EDGE_COSINE 0.1
/* Two edges give no separating axis if the squared sine between them is below this. */
#define PARALLEL_EDGES_SQUARED_SINE 1e-6
/* `reduce` measures depth along a slightly tilted axis, so that a level face has one deepest corner. */
#define TIE_TILT_X 0.008
#define TIE_TILT_Y 0.005

/* In slops: the gap by which a pair of edges must beat any face; and that by which a capsule's nearest point
 * must beat its two ends, to join them in the manifold. */
#define EDGE_BIAS 0.25
#define NEAREST_POINT_BIAS 0.125

/* A separating axis. `axis` is 0 to 2 for a face of box a, 3 to 5 for a face of box b, and
 * FIRST_EDGES + 3i + j for a's edge i across b's edge j. */
typedef struct { separation apart; int axis; } feature;

static const int NEXT[4] = {1, 2, 0, 1};

static inline double sign_of(double value) { return value < 0 ? -1 : 1; }

/* Conservative advancement: b moves along its way until it touches a. The gap is convex in time, so a step
 * along its tangent cannot pass the moment of touching. Taking the normal at that moment, and not where b
 * starts, keeps a body from being stopped by a corner that it will miss, or by the side of the next tile of
 * its floor. */
typedef struct { double margin, slop, time; int advances; } approach;
enum { PASSES, ARRIVES, ADVANCED };

/* Take one step, given the gap now and by how much the whole move would close it. */
static inline int advance(approach *p, double gap, double closing) {
    closing = greater(closing, 0);
    double last_gap = gap - closing * (1 - p->time);
    if (last_gap > p->margin) return PASSES;
    if ((last_gap >= 0) | (closing < LEAST_CLOSING * p->slop) | (gap < -ACCEPTED_DEPTH * p->slop) | (p->time == 1) |
        (p->advances++ == MOST_ADVANCES))
        return ARRIVES;
    p->time = lesser(p->time + (gap + TARGET_DEPTH * p->slop) / closing, 1);
    return ADVANCED;
}

/* Take a manifold's gaps back from its time to the start of the move. Return whether it has points. */
static inline bool date_manifold(manifold *m, vec travel, double time) {
    assert(time >= 0 && time <= 1 && v_is_unit(m->normal));
    m->time = time;
    m->closed = greater(-v_dot(m->normal, travel), 0) * time;
    for (int i = 0; i < m->count; i++) m->gaps[i] += m->closed;
    return m->count > 0;
}

#include "flat.h"

/* The separating axis test. It prefers a's faces to b's, and faces to edges, unless they are clearly worse. */
static inline feature box_feature(const solid *a, const solid *b, double slop) {
    vec between = v_sub(b->centre, a->centre), in_a = to_local(a->axis, between), turn[3], abs_turn[3];
    for (int j = 0; j < 3; j++) {
        turn[j] = to_local(a->axis, b->axis[j]);
        abs_turn[j] = v_abs(turn[j]);
    }
    vec gaps_a = v_sub(v_sub(v_abs(in_a), a->half), to_world(abs_turn, b->half));
    vec in_b = to_local(turn, in_a);
    vec gaps_b = v_sub(v_sub(v_abs(in_b), b->half), to_local(abs_turn, a->half));
    int i = gaps_a.e[1] > gaps_a.e[0], j = gaps_b.e[1] > gaps_b.e[0];
    i = gaps_a.e[2] > gaps_a.e[i] ? 2 : i;
    j = gaps_b.e[2] > gaps_b.e[j] ? 2 : j;
    feature f = {{v_mul(a->axis[i], sign_of(in_a.e[i])), .gap = gaps_a.e[i]}, i};
    double flush = greater(abs_turn[0].e[i], greater(abs_turn[1].e[i], abs_turn[2].e[i]));
    if (gaps_b.e[j] > f.apart.gap + FACE_BIAS * slop) {
        f = (feature){{v_mul(b->axis[j], sign_of(in_b.e[j])), .gap = gaps_b.e[j]}, 3 + j};
        flush = greater(abs_turn[j].e[0], greater(abs_turn[j].e[1], abs_turn[j].e[2]));
    }
    if (flush > PARALLEL_FACES_COSINE) return f;

    double best = f.apart.gap + EDGE_BIAS * slop;
    for (i = 0; i < 3; i++) {
        int u = NEXT[i], v = NEXT[u];
        for (j = 0; j < 3; j++) {
            double squared = turn[j].e[u] * turn[j].e[u] + turn[j].e[v] * turn[j].e[v];
            double along = in_a.e[v] * turn[j].e[u] - in_a.e[u] * turn[j].e[v];
            double gap = fabs(along) - (a->half.e[u] * abs_turn[j].e[v] + a->half.e[v] * abs_turn[j].e[u]) -
                         (b->half.e[NEXT[j]] * abs_turn[NEXT[j + 1]].e[i] +
                          b->half.e[NEXT[j + 1]] * abs_turn[NEXT[j]].e[i]);
            if (gap * fabs(gap) <= best * fabs(best) * squared || squared < PARALLEL_EDGES_SQUARED_SINE) continue;
            double length = sqrt(squared);
            best = gap / length;
            vec normal = v_mul(v_cross(a->axis[i], b->axis[j]), sign_of(along) / length);
            f = (feature){{normal, .gap = best}, FIRST_EDGES + 3 * i + j};
        }
    }
    return f;
}

static inline void add_point(manifold *m, const solid *b, vec point, double gap) {
    assert(m->count < MOST_POINTS);
    m->arms[m->count] = v_sub(point, b->centre);
    m->gaps[m->count] = gap;
    m->count++;
}

/* Corners are in a face's frame: two coordinates across it, and the height above it. */
typedef struct { vec corners[MOST_CORNERS + 1]; int count; } polygon;

/* Cut off what lies beyond `limit` on one side of an axis. */
static inline void clip(const polygon *whole, int axis, double side, double limit, polygon *part) {
    int count = 0;
    for (int i = 0; i < whole->count && count < MOST_CORNERS; i++) {
        const vec *end = whole->corners + i, *start = i > 0 ? end - 1 : end + whole->count - 1;
        double from = side * start->e[axis] - limit, to = side * end->e[axis] - limit;
        if ((from > 0) != (to > 0)) part->corners[count++] = v_along(*start, v_sub(*end, *start), from / (from - to));
        if (to <= 0) part->corners[count++] = v_make(end->e[0], end->e[1], end->e[2]);
    }
    assert(count <= MOST_CORNERS + 1);
    part->count = count;
}

static inline double area_across(vec from, vec to, vec p) {
    return (to.e[0] - from.e[0]) * (p.e[1] - from.e[1]) - (to.e[1] - from.e[1]) * (p.e[0] - from.e[0]);
}

/* On a tilted face, the corners that span the most may be in the air while another bears the load.
 * Without the loaded corner a box would rock for ever. Add it, in place of the highest if need be. */
static int keep_deep_corner(const polygon *p, vec chosen[MOST_POINTS], int kept, double slop) {
    int highest = 0;
    for (int i = 1; i < kept; i++) highest = chosen[i].e[2] > chosen[highest].e[2] ? i : highest;
    double height = chosen[highest].e[2] - slop;
    const vec *deepest = NULL;
    for (const vec *each = p->corners; each < p->corners + p->count; each++) {
        bool wanted = each->e[2] < height;
        for (int i = 0; wanted && i < kept; i++) {
            vec away = v_sub(*each, chosen[i]);
            wanted = v_dot(away, away) > slop * slop;
        }
        if (!wanted) continue;
        deepest = each;
        height = each->e[2];
    }
    if (!deepest) return kept;
    bool has_room = kept < MOST_POINTS;
    chosen[has_room ? kept : highest] = *deepest;
    return kept + has_room;
}

/* Reduce a polygon to four corners: the deepest, the one furthest from it, and the furthest on each
 * side of the line between the two. Of corners that are about as deep, every tick takes the same. */
static void reduce(polygon *p, double slop) {
    const vec *all = p->corners, tilt = v_make(TIE_TILT_X, TIE_TILT_Y, 1);
    vec first = all[0], second = first, left = first, right = first;
    for (int i = 1; i < p->count; i++)
        if (v_dot(all[i], tilt) < v_dot(first, tilt)) first = all[i];
    double furthest = slop * slop, most_left = 0, most_right = 0;
    int count = p->count, kept = 1;
    for (int i = 0; i < count; i++) {
        vec away = v_sub(all[i], first);
        if (v_dot(away, away) <= furthest) continue;
        furthest = v_dot(away, away);
        second = all[i];
        kept = 2;
    }
    for (int i = 0; kept == 2 && i < count; i++) {
        double area = area_across(first, second, all[i]);
        if (area > most_left) {
            most_left = area;
            left = all[i];
        }
        if (area < most_right) {
            most_right = area;
            right = all[i];
        }
    }
    vec chosen[MOST_POINTS] = {first, second};
    if (most_left * most_left > slop * slop * furthest) chosen[kept++] = left;
    if (most_right * most_right > slop * slop * furthest) chosen[kept++] = right;
    p->count = kept < count ? keep_deep_corner(p, chosen, kept, slop) : kept;
    assert(p->count >= 1 && p->count <= MOST_POINTS);
    for (int i = 0; i < p->count; i++) p->corners[i] = chosen[i];
}

/* A box's face, with `out` its normal. */
typedef struct { vec centre, axis[3]; double half[2]; } face;

static inline face face_of(const solid *box, int axis, vec out) {
    int u = NEXT[axis], v = NEXT[u];
    return (face){v_along(box->centre, out, box->half.e[axis]), {box->axis[u], box->axis[v], out},
                  {box->half.e[u], box->half.e[v]}};
}

/* Keep the part of a polygon that is over a face. An overhang within the slop is left alone, and
 * otherwise the cut is a little inside the rim, so that solids which only graze have no points.
 * p[0] is the polygon. Each cut writes to the other of p[0] and p[1], and the last written is returned. */
static inline const polygon *clip_to_face(polygon p[2], const face *f, double slop) {
    int cuts = 0;
    for (int axis = 0; axis < 2; axis++) {
        const polygon *now = p + cuts % 2;
        double low = INFINITY, high = -INFINITY, half = f->half[axis];
        for (int i = 0; i < now->count; i++) {
            low = lesser(low, now->corners[i].e[axis]);
            high = greater(high, now->corners[i].e[axis]);
        }
        for (int side = 1; side >= -1; side -= 2) {
            if ((side > 0 ? high : -low) <= half + slop) continue;
            clip(p + cuts % 2, axis, side, half - lesser(CLIP_INSET * slop, half / 2), p + (cuts + 1) % 2);
            cuts++;
        }
    }
    p += cuts % 2;
    if (cuts && p->count) reduce(p, slop);
    return p;
}

/* Add a polygon's corners to the manifold. The polygon is part of the core of a solid with `radius`. */
static inline void add_corners(manifold *m, const solid *b, const face *f, const polygon *p, double radius) {
    for (int i = 0; i < p->count; i++) {
        vec corner = p->corners[i];
        double gap = corner.e[2] - radius;
        corner.e[2] = gap / 2;
        add_point(m, b, v_add(f->centre, to_world(f->axis, corner)), gap);
    }
}

/* Clip the incident face, which is the one that looks most nearly at the reference face, to the latter. */
static void box_on_face(const solid *a, const solid *b, int axis, double slop, manifold *m) {
    const solid *other = axis < 3 ? b : a;
    face f = axis < 3 ? face_of(a, axis, m->normal) : face_of(b, axis - 3, v_mul(m->normal, -1));
    vec shares = to_local(other->axis, f.axis[2]), sizes = v_abs(shares);
    int k = sizes.e[1] > sizes.e[0];
    k = sizes.e[2] > sizes.e[k] ? 2 : k;
    vec centre = v_along(other->centre, other->axis[k], -sign_of(shares.e[k]) * other->half.e[k]);
    centre = to_local(f.axis, v_sub(centre, f.centre));
    vec arms[2];
    for (int i = 0; i < 2; i++) {
        int side = NEXT[k + i];
        arms[i] = v_mul(to_local(f.axis, other->axis[side]), other->half.e[side]);
    }
    polygon p[2];
    vec sum = v_add(arms[0], arms[1]), difference = v_sub(arms[0], arms[1]);
    p->corners[0] = v_add(centre, sum);
    p->corners[1] = v_add(centre, difference);
    p->corners[2] = v_sub(centre, sum);
    p->corners[3] = v_sub(centre, difference);
    p->count = 4;
    add_corners(m, b, &f, clip_to_face(p, &f, slop), 0);
}

/* Of a box's four edges along an axis, return the middle of the one that lies furthest in a direction. */
static vec leading_edge(const solid *box, int axis, vec way) {
    vec middle = box->centre;
    for (int i = NEXT[axis]; i != axis; i = NEXT[i])
        middle = v_along(middle, box->axis[i], sign_of(v_dot(box->axis[i], way)) * box->half.e[i]);
    return middle;
}

static void edge_on_edge(const solid *a, const solid *b, int i, int j, double gap, manifold *m) {
    vec on_a = leading_edge(a, i, m->normal), on_b = leading_edge(b, j, v_mul(m->normal, -1));
    vec between = v_sub(on_b, on_a);
    double cosine = v_dot(a->axis[i], b->axis[j]);
    assert(fabs(cosine) < 1);
    double along = (v_dot(between, a->axis[i]) - cosine * v_dot(between, b->axis[j])) / (1 - cosine * cosine);
    along = greater(-a->half.e[i], lesser(a->half.e[i], along));
    add_point(m, b, v_along(v_along(on_a, a->axis[i], along), m->normal, gap / 2), gap);
}

/* A capsule that lies on a face, or along an edge or another capsule, touches at both ends of the
 * part of its axis that is over the other. The normal `out` is from the other to the capsule. */
static void capsule_ends(const solid *other, const solid *capsule, vec out, const solid *b, double slop,
                         manifold *m) {
    vec shares = v_abs(to_local(other->axis, out)), way = capsule->axis[1];
    int k = shares.e[1] > shares.e[0];
    k = shares.e[2] > shares.e[k] ? 2 : k;
    face f;
    if (other->polygon) {
        edge e = edge_toward(other, flat(out));
        if (!share_plane(other, capsule) || p_dot(e.normal, flat(out)) <= LYING_COSINE) return;
        f = (face){v_add(other->centre, v_make(e.middle.x, e.middle.y, 0)),
                   {v_make(-e.normal.y, e.normal.x, 0), v_unit(2), v_make(e.normal.x, e.normal.y, 0)},
                   {sqrt(p_dot(e.half, e.half)), INFINITY}};
    } else if (other->radius == 0 && shares.e[k] > LYING_COSINE) {
        f = face_of(other, k, v_mul(other->axis[k], sign_of(v_dot(other->axis[k], out))));
    } else {
        for (k = 0; k < 3; k++)
            if (other->half.e[k] > 0 && fabs(v_dot(other->axis[k], way)) > LYING_COSINE &&
                shares.e[k] < BESIDE_EDGE_COSINE)
                break;
        if (k == 3) return;
        out = v_along(out, other->axis[k], -v_dot(out, other->axis[k]));
        out = v_div(out, v_length(out));
        f = (face){v_along(leading_edge(other, k, out), out, other->radius),
                   {other->axis[k], v_cross(out, other->axis[k]), out}, {other->half.e[k], INFINITY}};
    }
    polygon p[2];
    p->count = 2;
    for (int i = 0; i < 2; i++) {
        vec end = v_along(capsule->centre, way, (1 - 2 * i) * capsule->half.e[1]);
        p->corners[i] = to_local(f.axis, v_sub(end, f.centre));
    }
    const polygon *ends = clip_to_face(p, &f, slop);
    if (ends->count != 2) return;
    m->normal = v_mul(f.axis[2], capsule == b ? 1 : -1);
    add_corners(m, b, &f, ends, capsule->radius);
}

static inline bool is_capsule(const solid *s) { return s->radius > 0 && s->half.e[1] > 0; }

static inline bool are_boxes(const solid *a, const solid *b) {
    return a->radius + b->radius == 0 && !a->polygon && !b->polygon;
}

/* Out of its plane, a polygon touches a box or a polygon at one point. It is found with the two a slop deep. */
static void polygon_in_space(const solid *a, const solid *b, double gap, double slop, manifold *m) {
    solid pressed = *b;
    double press = greater(gap + slop, 0);
    pressed.centre = v_along(b->centre, m->normal, -press);
    separation s = a->polygon ? polygon_separation(a, &pressed, true) : polygon_separation(&pressed, a, true);
    if (s.gap < 0) add_point(m, b, v_along(s.point, m->normal, press / 2), gap);
}

static void fill_manifold(const solid *a, const solid *b, const feature *f, bool planar, double slop, manifold *m) {
    m->normal = f->apart.normal;
    m->offset = v_sub(b->centre, a->centre);
    m->count = 0;
    if (are_boxes(a, b)) {
        int edges = f->axis - FIRST_EDGES;
        if (edges < 0) box_on_face(a, b, f->axis, slop, m);
        else edge_on_edge(a, b, edges / 3, edges % 3, f->apart.gap, m);
    } else if (a->radius + b->radius == 0) {
        polygon_in_space(a, b, f->apart.gap, slop, m);
    } else {
        if (is_capsule(b)) capsule_ends(a, b, m->normal, b, slop, m);
        else if (is_capsule(a)) capsule_ends(b, a, v_mul(m->normal, -1), b, slop, m);
        /* The ends stand in for the nearest point only if one of them is about as near. */
        double nearer_by = m->count ? lesser(m->gaps[0], m->gaps[1]) - f->apart.gap : INFINITY;
        if (nearer_by > slop) {
            m->normal = f->apart.normal;
            m->count = 0;
        }
        if (nearer_by > NEAREST_POINT_BIAS * slop) add_point(m, b, f->apart.point, f->apart.gap);
    }
    for (int i = 0; planar && i < m->count; i++) m->arms[i].e[2] = 0;
}

bool find_manifold(const solid *a, const solid *b, const vec *way, double margin, double slop, manifold *m) {
    assert(margin >= 0 && slop > 0);
    const vec travel = v_make(way->e[0], way->e[1], way->e[2]);
    bool planar = meet_in_plane(a, b);
    if (planar && a->radius + b->radius == 0) return find_flat_manifold(a, b, travel, margin, slop, m);
    solid deepened, moved;
    if (planar && !a->polygon && !b->polygon) {
        deepened = *a;
        moved = *b;
        double depth = ample_depth(a, b) + fabs(travel.e[2]);
        if (a->radius == 0) deepened.half.e[2] = depth;
        if (b->radius == 0) moved.half.e[2] = depth;
        a = &deepened;
        b = &moved;
    }
    vec start = b->centre;
    for (approach p = {margin, slop, 0, 0};;) {
        feature f = are_boxes(a, b) ? box_feature(a, b, slop) : (feature){solids_separation(a, b), 0};
        int outcome = advance(&p, f.apart.gap, -v_dot(f.apart.normal, travel));
        if (outcome == PASSES) return false;
        if (outcome == ARRIVES) {
            fill_manifold(a, b, &f, planar, slop, m);
            return date_manifold(m, travel, p.time);
        }
        if (b != &moved) moved = *b;
        moved.centre = v_along(start, travel, p.time);
        if (planar && (a->polygon || b->polygon)) moved.centre.e[2] = start.e[2];
        b = &moved;
    }
}

bool is_face_normal(const solid *s, vec out) {
    vec shares = v_abs(to_local(s->axis, out));
    if (s->radius > 0) return s->half.e[1] > 0 && shares.e[1] * shares.e[1] < SAME_DIRECTION;
    double cosine = s->polygon ? p_dot(edge_toward(s, flat(out)).normal, flat(out)) : greater(shares.e[0], shares.e[1]);
    return greater(cosine, shares.e[2]) > 1 - SAME_DIRECTION;
}
