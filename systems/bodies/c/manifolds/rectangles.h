/* The contacts of rectangles in the plane, a vector of pairs at a time. It takes the steps of flat.h and of
 * rigid/contacts.c, which have the reasons. One pair by itself is a long chain of operations that each wait for
 * the last, and takes four times as long. A solver's width includes it, after algebra.h. */
#include "tolerances.h"

INLINE wide w_abs(wide a) { return w_max(a, -a); }
INLINE wide w_sign(wide a) { return w_if_greater(w_all(0), a, w_all(-1), w_all(1)); }
INLINE wvec left_of(wvec v) { return (wvec){{-v.e[1], v.e[0]}}; }
INLINE wvec wv_if_greater(wide a, wide b, wvec yes, wvec no) {
    EACH(AXES, no.e[k] = w_if_greater(a, b, yes.e[k], no.e[k]));
    return no;
}

/* A rectangle's first axis, and its half extents. */
typedef struct { wvec axis, half; } wbox;
INLINE wbox box_if_greater(wide a, wide b, wbox yes, wbox no) {
    return (wbox){wv_if_greater(a, b, yes.axis, no.axis), wv_if_greater(a, b, yes.half, no.half)};
}
INLINE wvec in_frame(wbox box, wvec v) { return (wvec){{wv_dot(box.axis, v), wv_dot(left_of(box.axis), v)}}; }

/* A rectangle's edge: its outward normal, how far it is from the centre, and half its length. */
typedef struct { wvec normal; wide reach, half; } wedge;

/* Return the edge across a rectangle's y axis if `scores` favours y, or else x, on the side of `local`. */
INLINE wedge edge_of(wbox box, wvec scores, wvec local) {
    wide x = scores.e[0], y = scores.e[1], side = w_sign(w_if_greater(y, x, local.e[1], local.e[0]));
    return (wedge){wv_mul(wv_if_greater(y, x, left_of(box.axis), box.axis), side),
                   w_if_greater(y, x, box.half.e[1], box.half.e[0]), w_if_greater(y, x, box.half.e[0], box.half.e[1])};
}

/* How far `other` is beyond each of a rectangle's two pairs of edges. `local` is its centre and `turn` the
 * absolute value of its axis, in the rectangle's frame. */
INLINE wvec gaps_along(wbox box, wbox other, wvec local, wvec turn) {
    wvec gaps;
    for (int k = 0; k < AXES; k++) {
        wide reach = turn.e[k] * other.half.e[0] + turn.e[!k] * other.half.e[1];
        gaps.e[k] = w_abs(local.e[k]) - box.half.e[k] - reach;
    }
    return gaps;
}

#define QUAD_OF(base, type, field) ((base) + offsetof(type, field) / sizeof(float))

static void collide_batch(const rectangle_work *work, int32_t first) {
    const wide zero = w_all(0), one = w_all(1);
    uint32_t at[2][LANES], olds[LANES], jobs[LANES], outs[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t job = (uint32_t)(first + lane < work->count ? first + lane : first);
        at[0][lane] = work->jobs[job].a;
        at[1][lane] = work->jobs[job].b;
        olds[lane] = work->jobs[job].old;
        jobs[lane] = job * (uint32_t)(sizeof(rectangle_job) / sizeof(float));
        outs[lane] = job * (uint32_t)(sizeof(rectangle_contact) / sizeof(float));
    }
    wquad place[2], form[2], going[2], mass[2];
    wbox box[2];
    for (int side = 0; side < 2; side++) {
        place[side] = gather(QUAD_OF(work->rectangles, rectangle, centre), at[side]);
        form[side] = gather(QUAD_OF(work->rectangles, rectangle, half), at[side]);
        going[side] = gather(QUAD_OF(work->rectangles, rectangle, travel), at[side]);
        mass[side] = gather(QUAD_OF(work->rectangles, rectangle, shift), at[side]);
        box[side] = (wbox){{{place[side].e[2], place[side].e[3]}}, vector_in(form[side])};
    }
    const wide margin = form[0].e[2] + form[1].e[2], slop = w_min(form[0].e[3], form[1].e[3]);
    const wvec start = wv_sub(vector_in(place[1]), vector_in(place[0]));
    const wvec travel = wv_sub(vector_in(going[1]), vector_in(going[0]));
    wvec turn = in_frame(box[0], box[1].axis), between;
    EACH(AXES, turn.e[k] = w_abs(turn.e[k]));

    /* Advance b until it touches a. A lane that has arrived keeps its time, and so finds its edge again. `owner`
     * is 1 if the reference edge is a's, and -1 if it is b's. */
    wide time = zero, owner, closing, last_gap;
    wedge reference;
    for (int advances = 0;; advances++) {
        between = wv_along(start, travel, time);
        wvec in_a = in_frame(box[0], between), in_b = in_frame(box[1], wv_mul(between, -one));
        wvec gaps_a = gaps_along(box[0], box[1], in_a, turn), gaps_b = gaps_along(box[1], box[0], in_b, turn);
        wide of_b = w_max(gaps_b.e[0], gaps_b.e[1]), of_a = w_max(gaps_a.e[0], gaps_a.e[1]) + FACE_BIAS * slop;
        wvec gaps = wv_if_greater(of_b, of_a, gaps_b, gaps_a);
        reference = edge_of(box_if_greater(of_b, of_a, box[1], box[0]), gaps, wv_if_greater(of_b, of_a, in_b, in_a));
        owner = w_if_greater(of_b, of_a, -one, one);
        wide gap = w_max(gaps.e[0], gaps.e[1]);
        closing = w_max(-owner * wv_dot(reference.normal, travel), zero);
        last_gap = gap - closing * (1.0f - time);
        wide goes_on = w_min(w_min(-last_gap, closing - LEAST_CLOSING * slop),
                             w_min(gap + ACCEPTED_DEPTH * slop, 1.0f - time));
        if (advances == MOST_ADVANCES || !w_any_greater(goes_on, zero)) break;
        wide later = time + (gap + TARGET_DEPTH * slop) / w_max(closing, w_all(1e-30f));
        time = w_if_greater(goes_on, zero, w_min(later, one), time);
    }

    /* Clip the incident edge to the reference edge. */
    wvec out = reference.normal, way = left_of(out);
    wbox other = box_if_greater(owner, zero, box[1], box[0]);
    wvec facing = in_frame(other, wv_mul(out, -one));
    wedge incident = edge_of(other, (wvec){{w_abs(facing.e[0]), w_abs(facing.e[1])}}, facing);
    wvec middle = wv_along(wv_mul(between, owner), incident.normal, incident.reach), along = left_of(incident.normal);
    wide half = reference.half, rim = half - w_min(CLIP_INSET * slop, half * 0.5f), cosine = wv_dot(along, way);
    wide centre = wv_dot(middle, way), height = wv_dot(middle, out) - reference.reach;
    wide slope = wv_dot(along, out) / cosine;
    wide low = centre - w_abs(cosine) * incident.half, high = centre + w_abs(cosine) * incident.half;
    low = w_if_greater(-half - slop, low, -rim, low);
    high = w_if_greater(high, half + slop, rim, high);
    wide count = w_if_greater(low, high, zero, w_if_greater(high - low, slop, one + one, one));
    count = w_if_greater(last_gap, margin, zero, count);
    wide deeper = w_if_greater(zero, slope, high, low);
    wide ends[2] = {w_if_greater(count, one, low, deeper), w_if_greater(count, one, high, deeper)}, gaps[2];
    wvec from_b = wv_sub(vector_in(mass[1]), wv_mul(between, w_max(owner, zero))), arms[2];
    for (int i = 0; i < 2; i++) {
        wide gap = height + slope * (ends[i] - centre);
        arms[i] = wv_along(wv_along(from_b, way, ends[i]), out, reference.reach + gap * 0.5f);
        gaps[i] = gap + closing * time;
    }

    /* Each point of the last tick hands its impulse to the nearer of the two new points. */
    wquad x = gather(QUAD_OF(work->old, warm_start, x), olds), y = gather(QUAD_OF(work->old, warm_start, y), olds);
    wquad load = gather(QUAD_OF(work->old, warm_start, normal), olds);
    wquad grip = gather(QUAD_OF(work->old, warm_start, friction), olds);
    wide sum = (w_abs(load.e[0]) + w_abs(load.e[1])) + (w_abs(grip.e[0]) + w_abs(grip.e[1]));
    wide warm = w_if_greater(w_all(1e30f), sum, gather((const float *)work->jobs, jobs).e[3], zero);
    wquad normal = {{zero, zero, zero, zero}}, friction = normal;
    for (int j = 0; j < 2; j++) {
        wvec was = {{x.e[j], y.e[j]}}, to_first = wv_sub(was, arms[0]), to_second = wv_sub(was, arms[1]);
        wide near = wv_dot(to_first, to_first), nearer = wv_dot(to_second, to_second);
        wide impulse = w_if_greater(warm, zero, load.e[j], zero);
        normal.e[0] += w_if_greater(near, nearer, zero, impulse);
        normal.e[1] += w_if_greater(near, nearer, impulse, zero);
        friction.e[j] = w_if_greater(warm, zero, grip.e[j], zero);
    }

    wide own = going[0].e[2], others = going[1].e[2], most = w_max(own, others);
    wide mixed_friction = w_if_greater(zero, w_min(own, others), most, w_sqrt(w_abs(own * others)));
    wide fastest_push = w_if_greater(form[1].e[3], form[0].e[3], mass[0].e[2], mass[1].e[2]);
    wvec offset = wv_add(between, wv_sub(vector_in(mass[0]), vector_in(mass[1])));
    float *to = (float *)work->contacts;
#define PUT(field, ...) w_scatter(QUAD_OF(to, rectangle_contact, field), outs, (wide[4]){__VA_ARGS__})
    PUT(contact.normal, out.e[0] * owner, out.e[1] * owner, zero, mixed_friction);
    PUT(contact.offset, offset.e[0], offset.e[1], zero, w_max(going[0].e[3], going[1].e[3]));
    PUT(contact.slop, slop, fastest_push, zero, mass[0].e[3] + mass[1].e[3]);
    PUT(contact.points[0], arms[0].e[0], arms[0].e[1], zero, gaps[0]);
    PUT(contact.points[1], arms[1].e[0], arms[1].e[1], zero, w_if_greater(count, one, gaps[1], w_all(NO_POINT)));
    PUT(contact.impulses.normal, normal.e[0], normal.e[1], zero, zero);
    PUT(contact.impulses.friction, friction.e[0], friction.e[1], zero, zero);
    PUT(count, count, time, w_max(-w_min(gaps[0], gaps[1]), zero), closing);
#undef PUT
}

static void collide_rectangles(const rectangle_work *work) {
    for (int32_t first = 0; first < work->count; first += LANES) collide_batch(work, first);
}
