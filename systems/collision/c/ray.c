/* A ray against one solid. A moving sphere is a ray against the solid grown by its radius.
 * As with contacts, a ray that only grazes a surface does not hit it. */
#include "solid.h"

/* A ray is inside a box while it is between all three pairs of faces. It enters at the last of
 * the three entries, if that comes before the first exit. */
static bool enters_box(vec half, vec origin, vec way, double *time, vec *normal) {
    double enter = -INFINITY, leave = INFINITY;
    int face = 0;
    for (int i = 0; i < 3; i++) {
        if (way.e[i] == 0) {
            if (fabs(origin.e[i]) >= half.e[i]) return false;
            continue;
        }
        double ahead = way.e[i] > 0 ? half.e[i] : -half.e[i];
        double in = (-ahead - origin.e[i]) / way.e[i];
        if (in > enter) {
            enter = in;
            face = i;
        }
        leave = lesser(leave, (ahead - origin.e[i]) / way.e[i]);
    }
    bool through_plate = enter == leave && half.e[face] == 0;
    if (leave <= 0 || !(enter < leave || through_plate)) return false;
    *time = greater(enter, 0);
    *normal = enter < 0 ? v_mul(way, -1) : v_mul(v_unit(face), way.e[face] > 0 ? -1 : 1);
    return true;
}

/* Between two crossings of face planes, one face, edge or corner of the core is the nearest, and
 * the ray meets a plane, cylinder or sphere around it: one quadratic. Take the stretches in order.
 * Distance to the core is convex along the ray, so once it stops falling there will be no hit. */
static bool enters_rounded(vec half, double radius, vec origin, vec way, double *time,
                           vec *normal) {
    vec gap = beyond(half, origin);
    if (v_dot(gap, gap) < radius * radius) {
        *time = 0;
        *normal = v_mul(way, -1);
        return true;
    }
    double joints[6], from = 0;
    int count = face_crossings(half, origin, way, 0, INFINITY, joints);
    /* After the last crossing, the ray only draws away. */
    for (;;) {
        double to = INFINITY;
        for (int i = 0; i < count; i++) to = joints[i] > from ? lesser(to, joints[i]) : to;
        if (to == INFINITY) return false;

        vec middle = v_along(origin, way, (from + to) / 2), start = v_make(0, 0, 0), pace = start;
        for (int i = 0; i < 3; i++) {
            if (fabs(middle.e[i]) < half.e[i]) continue;
            start.e[i] = origin.e[i] - (middle.e[i] > 0 ? half.e[i] : -half.e[i]);
            pace.e[i] = way.e[i];
        }
        double speed = v_dot(pace, pace);
        if (speed > 0) {
            double closest = -v_dot(start, pace) / speed;
            vec miss = v_along(start, pace, closest);
            double inside = radius * radius - v_dot(miss, miss);
            double back = inside > 0 ? sqrt(inside / speed) : 0;
            if (inside > 0 && closest > from && closest - back <= to) {
                *time = greater(closest - back, from);
                *normal = v_div(v_along(miss, pace, -back), radius);
                return true;
            }
        }
        from = to;
    }
}

bool solid_hit(const solid *s, vec origin, vec way, double reach, double radius, bc_hit *hit) {
    vec start = to_local(s->axis, v_sub(origin, s->centre)), heading = to_local(s->axis, way);
    vec normal = heading;
    double time = 0, rounding = s->radius + radius;
    if (!(rounding > 0 ? enters_rounded(s->half, rounding, start, heading, &time, &normal)
                       : enters_box(s->half, start, heading, &time, &normal)))
        return false;
    hit->distance = (float)time + 0.0f;
    if (hit->distance > reach) return false;
    normal = to_world(s->axis, normal);
    v_store(hit->normal, normal);
    v_store(hit->point, v_along(v_along(origin, way, time), normal, -radius));
    return true;
}
