/* The solver's contacts.
 *
 * A contact keeps its normal and arms for the whole tick. A point that is still apart may close its gap,
 * and no more. There is one sliding friction, at the middle of the points that touch, and in space one
 * twisting friction. Bounces come after the last substep. */

enum { FLAT_PASSES = 4, BOUNCE_PASSES = 6, TANGENTS = AXES - 1 };

/* For a unit impulse along a direction at a point: the torque on a and b, and the spin it gives. */
typedef struct { wspin torque[2], spin[2]; } lever;
/* For a unit angular impulse about an axis: the spin that it gives a and b. */
typedef struct { wspin axis, spin[2]; wide impulse; } pivot;

/* The fields are in order of how often they are read, so that a pass touches few cache lines. */
typedef struct {
    sides sides;
    int32_t point_count;
    bool rolls, bounces, any_flat;
    wvec mass[2], normal;
    wide inverse_mass; /* the speed along the normal that a unit impulse through both centres adds */
    wide rate, mass_scale, fastest_push;
    struct { lever lever; wide mass, impulse, gap; } points[POINTS];
    wide first_gaps[POINTS], total, friction, tangent_mass;
    struct { wvec way; lever lever; wide impulse; } tangents[TANGENTS];
#if !PLANAR
    wide distances[POINTS], twist_mass;
    pivot twisting;
#endif
    wide speeds[POINTS], pull, bounce, slop, flat;
    uint32_t at[LANES];
    wide rolling, rolling_mass;
    pivot roll[TANGENTS];
} contact_batch;

INLINE wide linear_speed(wvec way, const pair_twist *v) { return wv_dot(way, wv_sub(v->b.linear, v->a.linear)); }
INLINE wide lever_speed(const lever *l, const pair_twist *v) {
    return ws_dot(l->torque[1], v->b.angular) - ws_dot(l->torque[0], v->a.angular);
}
INLINE wide pivot_speed(const pivot *p, const pair_twist *v) {
    return ws_dot(p->axis, ws_sub(v->b.angular, v->a.angular));
}
INLINE void push(const contact_batch *c, wvec impulse, pair_twist *v) {
    v->a.linear = wv_sub(v->a.linear, wv_each(c->mass[0], impulse));
    v->b.linear = wv_add(v->b.linear, wv_each(c->mass[1], impulse));
}
INLINE void turn(const wspin spin[2], wide impulse, pair_twist *v) {
    v->a.angular = ws_sub(v->a.angular, ws_mul(spin[0], impulse));
    v->b.angular = ws_along(v->b.angular, spin[1], impulse);
}

INLINE lever lever_of(const inverse m[2], wvec offset, wvec arm, wvec way) {
    wspin on_a = moment_of(wv_add(arm, offset), way), on_b = moment_of(arm, way);
    return (lever){{on_a, on_b}, {spin_from(m, on_a), spin_from(m + 1, on_b)}};
}
INLINE pivot pivot_of(const inverse m[2], wspin axis, wspin impulse) {
    return (pivot){axis, {spin_from(m, axis), spin_from(m + 1, axis)}, ws_dot(axis, impulse)};
}

/* The speed along one direction, lever or pivot that a unit impulse along another adds. */
INLINE wide linear_response(const contact_batch *c, wvec way, wvec other) {
    return wv_dot(way, wv_each(wv_add(c->mass[0], c->mass[1]), other));
}
INLINE wide lever_response(const lever *l, const lever *other) {
    return ws_dot(l->torque[0], other->spin[0]) + ws_dot(l->torque[1], other->spin[1]);
}
INLINE wide pivot_response(const pivot *p, const pivot *other) {
    return ws_dot(p->axis, ws_add(other->spin[0], other->spin[1]));
}
INLINE wide tangent_response(const contact_batch *c, int one, int other) {
    return linear_response(c, c->tangents[one].way, c->tangents[other].way) +
           lever_response(&c->tangents[one].lever, &c->tangents[other].lever);
}

/* Two tangents share one effective mass, the least of any direction in their plane. With a mass each,
 * friction would not point against the slip. */
INLINE wide shared_mass(wide first, wide second, wide between, wide least) {
    return mass_of(PLANAR ? first : w_max(first, second) + w_max(between, -between), least);
}

/* Find the directions in which a contact may slide, and the axes about which it may roll. In space, a
 * normal in the plane gets one tangent in it and one along z, so that no rounding can take a flat scene
 * out of its plane. */
INLINE void tangents_of(wvec normal, wvec ways[TANGENTS], wspin axes[TANGENTS]) {
    const wide *n = normal.e;
#if PLANAR
    ways[0] = (wvec){{n[1], -n[0]}};
    axes[0] = ws_unit(0);
#else
    wide zero = w_all(0), half = w_all(0.5f), steep = n[2] * n[2];
    wvec way = {{w_if_greater(steep, half, zero, n[1]), w_if_greater(steep, half, n[2], -n[0]),
                 w_if_greater(steep, half, -n[1], zero)}};
    ways[0] = wv_mul(way, 1.0f / w_sqrt(wv_dot(way, way)));
    axes[0] = as_spin(ways[0]);
    axes[1] = moment_of(normal, ways[0]);
    ways[1] = as_vector(axes[1]);
#endif
}

INLINE void prepare_friction(const constraint_set *set, contact_batch *c, const inverse m[2], wvec offset,
                             const wvec arms[POINTS], wide nearest, wide least) {
    const wide zero = w_all(0);
    wvec middle = wv_zero(), ways[TANGENTS];
    wide weights = zero, fade = 0.5f / c->slop;
    for (int i = 0; i < c->point_count; i++) {
        wide weight = w_max(1.0f - w_max(c->first_gaps[i] - w_max(nearest, zero), zero) * fade, zero);
        middle = wv_along(middle, arms[i], weight);
        weights += weight;
    }
    middle = wv_mul(middle, 1.0f / w_max(weights, w_all(1)));

    wvec friction = vector_in(gather(QUADS(set, contact, impulses.friction), c->at));
    wspin axes[TANGENTS];
    tangents_of(c->normal, ways, axes);
    for (int k = 0; k < TANGENTS; k++) {
        c->tangents[k].way = ways[k];
        c->tangents[k].lever = lever_of(m, offset, middle, ways[k]);
        c->tangents[k].impulse = wv_dot(ways[k], friction);
    }
    enum { LAST = TANGENTS - 1 };
    c->tangent_mass = shared_mass(tangent_response(c, 0, 0), tangent_response(c, LAST, LAST),
                                  tangent_response(c, 0, LAST), least);
    if (PLANAR && !c->rolls) return;

    wspin angular = spin_in(gather(QUADS(set, contact, impulses.angular), c->at));
    wspin both = ws_add(m[0].diagonal, m[1].diagonal);
    least = w_min(both.e[0], w_min(both.e[SPINS / 2], both.e[SPINS - 1])) * 0.5e-3f + ws_sum(both) * 1e-10f;
#if !PLANAR
    for (int i = 0; i < c->point_count; i++) {
        wvec out = wv_sub(arms[i], middle);
        c->distances[i] = w_sqrt(wv_dot(out, out));
    }
    c->twisting = pivot_of(m, as_spin(c->normal), angular);
    c->twist_mass = mass_of(pivot_response(&c->twisting, &c->twisting), least);
#endif
    if (!c->rolls) return;
    for (int k = 0; k < TANGENTS; k++) {
        c->roll[k] = pivot_of(m, axes[k], angular);
        c->roll[k].impulse = w_if_greater(c->rolling, zero, c->roll[k].impulse, zero);
    }
    c->rolling_mass = shared_mass(pivot_response(c->roll, c->roll), pivot_response(c->roll + LAST, c->roll + LAST),
                                  pivot_response(c->roll, c->roll + LAST), least);
}

static void prepare_contacts(const problem *p, const slot_arrays *slots, int32_t batch, contact_batch *c) {
    const constraint_set *set = &p->contacts;
    const wide zero = w_all(0);
    inverse m[2];
    open_batch(slots, set, batch, sizeof(contact), c->at, &c->sides, m);
    int32_t most_points = 0, forms = 0;
    for (int lane = 0; lane < LANES; lane++) {
        int32_t form = set->couplings[set->order[batch * LANES + lane]].form;
        most_points = (form & (ROLLS - 1)) > most_points ? form & (ROLLS - 1) : most_points;
        forms |= form;
    }
    c->point_count = most_points + 1 < POINTS ? most_points + 1 : POINTS;
    c->rolls = forms & ROLLS;

    wquad normal = gather(QUADS(set, contact, normal), c->at), offset = gather(QUADS(set, contact, offset), c->at);
    wquad tuning = gather(QUADS(set, contact, slop), c->at), warm = gather(QUADS(set, contact, impulses), c->at);
    c->mass[0] = m[0].mass;
    c->mass[1] = m[1].mass;
    c->normal = vector_in(normal);
    c->friction = normal.e[3];
    c->bounce = offset.e[3];
    c->slop = tuning.e[0];
    c->fastest_push = tuning.e[1];
    if (!PLANAR || c->rolls) c->rolling = tuning.e[2];
    c->rate = w_if_greater(tuning.e[3], zero, w_all(p->stiff.rate), w_all(p->soft.rate));
    c->mass_scale = w_if_greater(tuning.e[3], zero, w_all(p->stiff.mass_scale), w_all(p->soft.mass_scale));
    c->total = zero;
    c->inverse_mass = linear_response(c, c->normal, c->normal);

    pair_twist v = gather_pair(slots->velocity, &c->sides), gain = gather_pair(slots->gain, &c->sides);
    c->pull = -linear_speed(c->normal, &gain);
    wide least = wv_sum(wv_add(m[0].mass, m[1].mass)) * 1e-6f, separating_speed = linear_speed(c->normal, &v);
    wide nearest = w_all(NO_POINT), striking = zero, threshold = w_max(w_all(p->bounce_threshold), c->slop * 4.0f);
    wvec arms[POINTS];
    for (int i = 0; i < c->point_count; i++) {
        wquad point = gather(QUADS(set, contact, points) + 4 * i, c->at);
        wide gap = point.e[3];
        arms[i] = vector_in(point);
        const lever l = c->points[i].lever = lever_of(m, vector_in(offset), arms[i], c->normal);
        wide mass = mass_of(c->inverse_mass + lever_response(&l, &l), least);
        c->points[i].mass = w_if_greater(w_all(NO_POINT), gap, mass, zero);
        c->points[i].impulse = w_if_greater(c->points[i].mass, zero, warm.e[i], zero);
        c->points[i].gap = c->first_gaps[i] = gap;
        nearest = w_min(nearest, gap);
        wide speed = -(separating_speed + lever_speed(&l, &v));
        c->speeds[i] = w_if_greater(speed, threshold, speed, zero);
        wide reach = (speed + c->pull * (float)p->substeps) * (p->substep * (float)(p->substeps + 1));
        striking += w_if_greater(w_min(c->speeds[i], reach - w_max(gap, zero)), zero, w_all(1), zero);
    }
    c->flat = w_max(striking - 1.0f, zero);
    c->any_flat = w_any_greater(c->flat, zero);
    prepare_friction(set, c, m, vector_in(offset), arms, nearest, least);
}

static void warm_start_contacts(const contact_batch *c, float *velocities) {
    pair_twist v = gather_pair(velocities, &c->sides);
    wide load = w_all(0);
    for (int i = 0; i < c->point_count; i++) {
        turn(c->points[i].lever.spin, c->points[i].impulse, &v);
        load += c->points[i].impulse;
    }
    wvec impulse = wv_mul(c->normal, load);
#if !PLANAR
    turn(c->twisting.spin, c->twisting.impulse, &v);
#endif
    for (int k = 0; k < TANGENTS; k++) {
        impulse = wv_along(impulse, c->tangents[k].way, c->tangents[k].impulse);
        turn(c->tangents[k].lever.spin, c->tangents[k].impulse, &v);
        if (c->rolls) turn(c->roll[k].spin, c->roll[k].impulse, &v);
    }
    push(c, impulse, &v);
    scatter_pair(velocities, &c->sides, &v);
}

/* Shorten the impulses along the tangents, as one vector, to at most `limit`. */
INLINE void limit_length(wide impulse[TANGENTS], wide limit) {
#if PLANAR
    impulse[0] = w_clamp(impulse[0], limit);
#else
    wide length = w_sqrt(impulse[0] * impulse[0] + impulse[1] * impulse[1]);
    if (!w_any_greater(length, limit)) return; /* No lane slips, so the division is spared. */
    wide share = w_if_greater(length, limit, limit / length, w_all(1));
    impulse[0] *= share;
    impulse[1] *= share;
#endif
}

INLINE void solve_friction(contact_batch *c, int points, wide load, pair_twist *v) {
    wide wanted[TANGENTS];
#if PLANAR
    (void)points;
#else
    wide leverage = w_all(0);
    for (int i = 0; i < points; i++) leverage += c->points[i].impulse * c->distances[i];
    wide twisting = w_clamp(c->twisting.impulse - c->twist_mass * pivot_speed(&c->twisting, v),
                            c->friction * leverage + c->rolling * load);
    turn(c->twisting.spin, twisting - c->twisting.impulse, v);
    c->twisting.impulse = twisting;
#endif
    if (c->rolls) {
        wide most = c->rolling * load;
        EACH(TANGENTS, wanted[k] = c->roll[k].impulse - c->rolling_mass * pivot_speed(c->roll + k, v));
        limit_length(wanted, most);
        for (int k = 0; k < TANGENTS; k++) {
            wanted[k] = w_if_greater(most, w_all(0), wanted[k], w_all(0));
            turn(c->roll[k].spin, wanted[k] - c->roll[k].impulse, v);
            c->roll[k].impulse = wanted[k];
        }
    }

    for (int k = 0; k < TANGENTS; k++) {
        wide slip = linear_speed(c->tangents[k].way, v) + lever_speed(&c->tangents[k].lever, v);
        wanted[k] = c->tangents[k].impulse - c->tangent_mass * slip;
    }
    limit_length(wanted, c->friction * load);
    wvec impulse = wv_mul(c->tangents[0].way, wanted[0] - c->tangents[0].impulse);
    for (int k = 0; k < TANGENTS; k++) {
        wide change = wanted[k] - c->tangents[k].impulse;
        if (k) impulse = wv_along(impulse, c->tangents[k].way, change);
        turn(c->tangents[k].lever.spin, change, v);
        c->tangents[k].impulse = wanted[k];
    }
    push(c, impulse, v);
}

/* Correct each point's impulse once. `share` is 1, or 0 for a lane that is to stay as it is. */
INLINE void solve_normal(contact_batch *c, int points, float per_substep, bool springs, const wide *share,
                         pair_twist *v) {
    const wide zero = w_all(0);
    wide separating_speed = linear_speed(c->normal, v), changes = zero;
    for (int i = 0; i < points; i++) {
        wide gap = c->points[i].gap, mass = c->points[i].mass, last = c->points[i].impulse, kept = last;
        wide bias = w_max(gap, zero) * per_substep;
        if (springs) {
            wide scale = w_if_greater(gap, zero, w_all(1), c->mass_scale);
            bias += w_max(w_min(gap, zero) * c->rate, -c->fastest_push);
            mass *= scale;
            kept *= scale;
        }
        wide impulse = w_max(kept - mass * ((separating_speed + bias) + lever_speed(&c->points[i].lever, v)), zero);
        if (share) impulse = w_if_greater(*share, zero, impulse, last);
        wide change = impulse - last;
        c->points[i].impulse = impulse;
        turn(c->points[i].lever.spin, change, v);
        separating_speed += c->inverse_mass * change;
        changes += change;
    }
    push(c, wv_mul(c->normal, changes), v);
}

/* Solve a batch once: with springs before the bodies move, and without them afterwards.
 * Where a face or an edge strikes flat, a single pass would give the first point too much impulse, and
 * set the body spinning, so such lanes get more passes. */
INLINE void solve_points(contact_batch *c, int points, const slot_arrays *slots, float per_substep, bool springs) {
    if (!springs) {
        pair_twist moved = gather_pair(slots->moved, &c->sides);
        wide parted = linear_speed(c->normal, &moved);
        for (int i = 0; i < points; i++)
            c->points[i].gap = c->first_gaps[i] + (parted + lever_speed(&c->points[i].lever, &moved));
    }
    pair_twist v = gather_pair(slots->velocity, &c->sides);
    solve_normal(c, points, per_substep, springs, NULL, &v);
    for (int pass = 0; c->any_flat && pass < FLAT_PASSES; pass++)
        solve_normal(c, points, per_substep, springs, &c->flat, &v);
    wide load = c->points[0].impulse;
    for (int i = 1; i < points; i++) load += c->points[i].impulse;
    if (!springs) c->total += load;
    if (!springs || !PLANAR) solve_friction(c, points, load, &v);
    scatter_pair(slots->velocity, &c->sides, &v);
}

INLINE void solve_contacts(contact_batch *c, const slot_arrays *slots, float per_substep, bool springs) {
    if (PLANAR && c->point_count == POINTS) solve_points(c, POINTS, slots, per_substep, springs);
    else solve_points(c, PLANAR ? 1 : c->point_count, slots, per_substep, springs);
}

/* Keep the impulses for the next tick, and work out how fast each point that has met should part.
 *
 * A substep adds gravity before it moves a body, so a stored velocity is the true one of half a substep
 * earlier. Gravity also speeds the body up for as far as the gap has closed. A bounce gives back its
 * share of the true speed, or a ball with a bounce of 1 would lose height. */
static void store_contacts(const problem *p, contact_batch *c) {
    const constraint_set *set = &p->contacts;
    const wide zero = w_all(0), lag = c->pull * 0.5f;
    wquad normal = {{zero, zero, zero, zero}};
    wide fastest = zero;
    for (int i = 0; i < c->point_count; i++) {
        normal.e[i] = c->points[i].impulse;
        if (!w_any_greater(c->speeds[i], zero)) continue;
        wide gap = c->points[i].gap, speed = c->speeds[i] + lag;
        wide closed = w_max(c->first_gaps[i], zero) - w_max(gap, zero);
        speed = w_sqrt(w_max(speed * speed + c->pull * (2 / p->substep) * closed, zero));
        speed = w_if_greater(w_min(c->speeds[i], c->total), zero, speed, zero);
        speed = w_if_greater(c->slop + speed * p->substep, gap, speed, zero);
        fastest = w_max(fastest, speed);
        c->speeds[i] = w_if_greater(c->bounce * speed, zero, c->bounce * speed + lag, zero);
    }
    wvec friction = wv_zero();
    wspin angular = ws_zero();
#if !PLANAR
    angular = ws_mul(c->twisting.axis, c->twisting.impulse);
#endif
    for (int k = 0; k < TANGENTS; k++) {
        friction = wv_along(friction, c->tangents[k].way, c->tangents[k].impulse);
        if (c->rolls) angular = ws_along(angular, c->roll[k].axis, c->roll[k].impulse);
    }
    w_scatter(QUADS(set, contact, impulses.normal), c->at, normal.e);
    w_scatter(QUADS(set, contact, impulses.friction), c->at, quad_of(friction.e, 0, AXES, c->total).e);
    w_scatter(QUADS(set, contact, impulses.angular), c->at, quad_of(angular.e, FIRST_SPIN, SPINS, fastest).e);
    c->bounces = w_any_greater(c->bounce * fastest, zero);
}

static void apply_restitution(const problem *p, contact_batch *c, float *velocities, int pass) {
    const wide zero = w_all(0);
    pair_twist v = gather_pair(velocities, &c->sides);
    wide total = c->total;
    for (int i = 0; i < c->point_count; i++) {
        wide wanted = c->speeds[i], last = pass ? c->points[i].impulse : zero;
        wide speed = linear_speed(c->normal, &v) + lever_speed(&c->points[i].lever, &v);
        wide impulse = w_max(last + c->points[i].mass * (wanted - speed), zero);
        c->points[i].impulse = impulse = w_if_greater(wanted, zero, impulse, zero);
        push(c, wv_mul(c->normal, impulse - last), &v);
        turn(c->points[i].lever.spin, impulse - last, &v);
        total += impulse;
    }
    scatter_pair(velocities, &c->sides, &v);
    for (int lane = 0; pass == BOUNCE_PASSES - 1 && lane < LANES; lane++)
        QUADS(&p->contacts, contact, impulses.friction[3])[c->at[lane]] = ((const float *)&total)[lane];
}
