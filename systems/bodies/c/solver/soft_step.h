/* The solver, written once for any number of lanes. Whoever includes it has defined LANES, the type
 * `wide` and the functions that start with w_.
 *
 * It is the "soft step" that Erin Catto describes for Box2D 3. A tick is cut into substeps. Each
 * adds gravity, applies the last substep's impulses again (the warm start), and corrects them once,
 * with a stiff, damped spring wherever shapes overlap. It then moves the bodies and corrects the
 * impulses once more without the springs, which takes back the speed that the springs gave. A point that
 * is still apart may close its gap, and no more. Bounces come last.
 *
 * A contact keeps its normal and arms for the whole tick. It has one sliding friction, at the middle
 * of the points that touch, and one twisting friction. */

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

enum { FLAT_PASSES = 4, BOUNCE_PASSES = 6 };

typedef struct { wide x, y, z; } wvec;
typedef struct { wvec linear, angular; } twist;
typedef struct { wvec mass, diagonal, products; } inverse;

INLINE wvec wv_add(wvec a, wvec b) { return (wvec){a.x + b.x, a.y + b.y, a.z + b.z}; }
INLINE wvec wv_sub(wvec a, wvec b) { return (wvec){a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE wvec wv_mul(wvec a, wide s) { return (wvec){a.x * s, a.y * s, a.z * s}; }
INLINE wvec wv_each(wvec a, wvec b) { return (wvec){a.x * b.x, a.y * b.y, a.z * b.z}; }
INLINE wide wv_dot(wvec a, wvec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE wvec wv_cross(wvec a, wvec b) {
    return (wvec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
INLINE wvec spin_from(const inverse *m, wvec v) {
    wvec d = m->diagonal, p = m->products;
    return (wvec){d.x * v.x + p.z * v.y + p.y * v.z, p.z * v.x + d.y * v.y + p.x * v.z,
                  p.y * v.x + p.x * v.y + d.z * v.z};
}

/* Gather the first three floats of each lane's quad. The fourth goes to `last`, which may be NULL. */
INLINE wvec wv_gather(char *const *records, size_t offset, wide *last) {
    wide quad[4];
    w_gather(records, offset, quad);
    if (last) *last = quad[3];
    return (wvec){quad[0], quad[1], quad[2]};
}
INLINE void wv_scatter(char *const *records, size_t offset, wvec v) {
    w_scatter(records, offset, (wide[4]){v.x, v.y, v.z, w_all(0)});
}
INLINE twist twist_gather(char *const *motions, size_t offset) {
    return (twist){wv_gather(motions, offset, NULL),
                   wv_gather(motions, offset + ANGULAR * sizeof(float), NULL)};
}

/* For a unit impulse along a direction at a point: the torque on a and b, and the spin it gives. */
typedef struct { wvec torque[2], spin[2]; } lever;
/* For a unit impulse along a direction: the velocity that it gives a and b. */
typedef struct { wvec way, velocity[2]; } direction;
/* For a unit angular impulse about an axis: the spin that it gives a and b. */
typedef struct { wvec spin[2]; wide impulse; } pivot;

typedef struct {
    char *read[2][LANES], *write[2][LANES];
    int32_t point_count;
    bool rolls, bounces, any_flat;
    direction normal;
    wide inverse_mass; /* the speed along the normal that a unit impulse through both centres adds */
    wide rate, mass_scale, fastest_push, friction, total;
    struct { lever lever; wide mass, impulse, gap, first_gap, distance; } points[MOST_POINTS];
    struct { direction direction; lever lever; wide impulse; } tangents[2];
    wide tangent_mass, twist_mass, rolling, rolling_mass;
    pivot twisting, roll[2];
    wide speeds[MOST_POINTS], bounce, slop, flat;
} batch;

typedef struct { twist a, b; } pair_twist;

INLINE pair_twist gather_pair(const batch *c, size_t offset) {
    return (pair_twist){twist_gather(c->read[0], offset), twist_gather(c->read[1], offset)};
}
INLINE void scatter_pair(const batch *c, const pair_twist *v) {
    size_t linear = offsetof(motion, velocity), angular = linear + ANGULAR * sizeof(float);
    wv_scatter(c->write[0], linear, v->a.linear);
    wv_scatter(c->write[0], angular, v->a.angular);
    wv_scatter(c->write[1], linear, v->b.linear);
    wv_scatter(c->write[1], angular, v->b.angular);
}

INLINE wide linear_speed(const direction *d, const pair_twist *v) {
    return wv_dot(d->way, wv_sub(v->b.linear, v->a.linear));
}
INLINE wide lever_speed(const lever *l, const pair_twist *v) {
    return wv_dot(l->torque[1], v->b.angular) - wv_dot(l->torque[0], v->a.angular);
}
INLINE void push(const direction *d, wide impulse, pair_twist *v) {
    v->a.linear = wv_sub(v->a.linear, wv_mul(d->velocity[0], impulse));
    v->b.linear = wv_add(v->b.linear, wv_mul(d->velocity[1], impulse));
}
INLINE void turn(const wvec spin[2], wide impulse, pair_twist *v) {
    v->a.angular = wv_sub(v->a.angular, wv_mul(spin[0], impulse));
    v->b.angular = wv_add(v->b.angular, wv_mul(spin[1], impulse));
}

INLINE direction direction_of(const inverse m[2], wvec way) {
    return (direction){way, {wv_each(m[0].mass, way), wv_each(m[1].mass, way)}};
}
INLINE lever lever_of(const inverse m[2], wvec offset, wvec arm, wvec way) {
    wvec on_a = wv_cross(wv_add(arm, offset), way), on_b = wv_cross(arm, way);
    return (lever){{on_a, on_b}, {spin_from(m, on_a), spin_from(m + 1, on_b)}};
}
INLINE pivot pivot_of(const inverse m[2], wvec axis, wvec impulse) {
    return (pivot){{spin_from(m, axis), spin_from(m + 1, axis)}, wv_dot(axis, impulse)};
}

/* The speed along one direction or lever that a unit impulse along another adds. */
INLINE wide linear_response(const direction *d, const direction *other) {
    return wv_dot(d->way, wv_add(other->velocity[0], other->velocity[1]));
}
INLINE wide lever_response(const lever *l, const lever *other) {
    return wv_dot(l->torque[0], other->spin[0]) + wv_dot(l->torque[1], other->spin[1]);
}
INLINE wide pivot_response(wvec axis, const pivot *p) { return wv_dot(axis, wv_add(p->spin[0], p->spin[1])); }

/* Return the effective mass; or 0, for no impulse, where locked axes leave next to no inverse mass. */
INLINE wide mass_of(wide inverse_mass, wide least) {
    return w_if_greater(inverse_mass, least, 1.0f / w_max(inverse_mass, w_all(1e-30f)), w_all(0));
}
/* Two tangents share one effective mass, the least of any direction in their plane. With a mass each,
 * friction would not point against the slip. */
INLINE wide shared_mass(wide first, wide second, wide between, wide least) {
    return mass_of(w_max(first, second) + w_max(between, -between), least);
}

/* A normal in the plane gets one tangent in it and one along z, so that no rounding can take a flat
 * scene out of its plane. */
INLINE void tangents_of(wvec n, wvec tangents[2]) {
    wide zero = w_all(0), half = w_all(0.5f), steep = n.z * n.z;
    wvec way = {w_if_greater(steep, half, zero, n.y), w_if_greater(steep, half, n.z, -n.x),
                w_if_greater(steep, half, -n.y, zero)};
    tangents[0] = wv_mul(way, 1.0f / w_sqrt(wv_dot(way, way)));
    tangents[1] = wv_cross(n, tangents[0]);
}

static void assign_lanes(const problem *p, contact *const *contacts, batch *c, char **records) {
    c->point_count = 0;
    c->rolls = false;
    for (int lane = 0; lane < LANES; lane++) {
        const contact *each = contacts[lane];
        records[lane] = (char *)contacts[lane];
        for (int side = 0; side < 2; side++) {
            c->read[side][lane] = (char *)(p->motions + each->read[side]);
            c->write[side][lane] = (char *)(p->motions + each->write[side]);
        }
        if (each->point_count > c->point_count) c->point_count = each->point_count;
        c->rolls |= each->rolling > 0;
    }
}

static void prepare(const problem *p, contact *const *contacts, batch *c) {
    const wide zero = w_all(0);
    char *records[LANES];
    assign_lanes(p, contacts, c, records);
    inverse m[2];
    for (int side = 0; side < 2; side++)
        m[side] = (inverse){wv_gather(c->read[side], offsetof(motion, inverse_mass), NULL),
                            wv_gather(c->read[side], offsetof(motion, diagonal), NULL),
                            wv_gather(c->read[side], offsetof(motion, products), NULL)};
    wvec both = wv_add(m[0].mass, m[1].mass);
    wide least = (both.x + both.y + both.z) * 1e-6f, tuning[4], warm[MOST_POINTS];
    wvec normal = wv_gather(records, offsetof(contact, normal), &c->friction);
    wvec offset = wv_gather(records, offsetof(contact, offset), &c->bounce);
    w_gather(records, offsetof(contact, slop), tuning);
    w_gather(records, offsetof(contact, impulses.normal), warm);
    c->slop = tuning[0];
    c->fastest_push = tuning[1];
    c->rolling = tuning[2];
    c->rate = w_if_greater(tuning[3], zero, w_all(p->stiff.rate), w_all(p->soft.rate));
    c->mass_scale = w_if_greater(tuning[3], zero, w_all(p->stiff.mass_scale), w_all(p->soft.mass_scale));
    c->total = zero;
    c->normal = direction_of(m, normal);
    c->inverse_mass = linear_response(&c->normal, &c->normal);

    /* Gravity speeds a body up until it has closed the gap, and a bounce must give that speed back. */
    pair_twist v = gather_pair(c, offsetof(motion, velocity));
    wvec gain = wv_sub(wv_gather(c->read[0], offsetof(motion, gain), NULL),
                       wv_gather(c->read[1], offsetof(motion, gain), NULL));
    wide pull = wv_dot(normal, gain) * (2 / p->substep), separating_speed = linear_speed(&c->normal, &v);
    wvec arms[MOST_POINTS];
    wide nearest = w_all(NO_POINT), striking = zero;
    wide threshold = w_max(w_all(p->bounce_threshold), c->slop * 4.0f);
    for (int i = 0; i < c->point_count; i++) {
        wide gap;
        arms[i] = wv_gather(records, offsetof(contact, points) + (size_t)i * 4 * sizeof(float), &gap);
        const lever l = c->points[i].lever = lever_of(m, offset, arms[i], normal);
        wide mass = mass_of(c->inverse_mass + lever_response(&l, &l), least);
        c->points[i].mass = w_if_greater(w_all(NO_POINT), gap, mass, zero);
        c->points[i].impulse = w_if_greater(c->points[i].mass, zero, warm[i], zero);
        c->points[i].gap = c->points[i].first_gap = gap;
        nearest = w_min(nearest, gap);
        wide speed = -(separating_speed + lever_speed(&l, &v));
        wide arrival = w_sqrt(w_max(speed * speed + pull * w_max(gap, zero), zero));
        c->speeds[i] = w_if_greater(speed, threshold, arrival, zero);
        wide reach = c->speeds[i] * (p->substep * (float)(p->substeps + 1));
        striking += w_if_greater(reach, w_max(gap, zero), w_all(1), zero);
    }
    c->flat = w_max(striking - 1.0f, zero);
    c->any_flat = w_any_greater(c->flat, zero);

    wvec middle = {zero, zero, zero};
    wide weights = zero, fade = 0.5f / c->slop;
    nearest = w_max(nearest, zero);
    for (int i = 0; i < c->point_count; i++) {
        wide weight = w_max(1.0f - w_max(c->points[i].gap - nearest, zero) * fade, zero);
        middle = wv_add(middle, wv_mul(arms[i], weight));
        weights += weight;
    }
    middle = wv_mul(middle, 1.0f / w_max(weights, w_all(1)));
    for (int i = 0; i < c->point_count; i++) {
        wvec out = wv_sub(arms[i], middle);
        c->points[i].distance = w_sqrt(wv_dot(out, out));
    }

    wvec ways[2], friction = wv_gather(records, offsetof(contact, impulses.friction), NULL);
    wvec angular = wv_gather(records, offsetof(contact, impulses.angular), NULL);
    wide inverse_masses[3];
    tangents_of(normal, ways);
    for (int k = 0; k < 2; k++) {
        c->tangents[k].direction = direction_of(m, ways[k]);
        c->tangents[k].lever = lever_of(m, offset, middle, ways[k]);
        c->tangents[k].impulse = wv_dot(ways[k], friction);
    }
    for (int k = 0; k < 3; k++)
        inverse_masses[k] = linear_response(&c->tangents[k & 1].direction, &c->tangents[k > 0].direction) +
                   lever_response(&c->tangents[k & 1].lever, &c->tangents[k > 0].lever);
    c->tangent_mass = shared_mass(inverse_masses[0], inverse_masses[1], inverse_masses[2], least);

    both = wv_add(m[0].diagonal, m[1].diagonal);
    least = w_min(both.x, w_min(both.y, both.z)) * 0.5f + (both.x + both.y + both.z) * 1e-7f;
    c->twisting = pivot_of(m, normal, angular);
    c->twist_mass = mass_of(pivot_response(normal, &c->twisting), least * 1e-3f);
    if (!c->rolls) return;
    for (int k = 0; k < 2; k++) {
        c->roll[k] = pivot_of(m, ways[k], angular);
        c->roll[k].impulse = w_if_greater(c->rolling, zero, c->roll[k].impulse, zero);
    }
    c->rolling_mass = shared_mass(pivot_response(ways[0], c->roll), pivot_response(ways[1], c->roll + 1),
                                  pivot_response(ways[0], c->roll + 1), least * 1e-3f);
}

static void warm_start(const batch *c) {
    pair_twist v = gather_pair(c, offsetof(motion, velocity));
    wide load = w_all(0);
    for (int i = 0; i < c->point_count; i++) {
        turn(c->points[i].lever.spin, c->points[i].impulse, &v);
        load += c->points[i].impulse;
    }
    push(&c->normal, load, &v);
    turn(c->twisting.spin, c->twisting.impulse, &v);
    for (int k = 0; k < 2; k++) {
        push(&c->tangents[k].direction, c->tangents[k].impulse, &v);
        turn(c->tangents[k].lever.spin, c->tangents[k].impulse, &v);
        if (c->rolls) turn(c->roll[k].spin, c->roll[k].impulse, &v);
    }
    scatter_pair(c, &v);
}

/* Shorten two impulses, as one vector, to at most `limit`. */
INLINE void limit_length(wide impulse[2], wide limit) {
    wide length = w_sqrt(impulse[0] * impulse[0] + impulse[1] * impulse[1]);
    if (!w_any_greater(length, limit)) return; /* No lane slips, so the division is spared. */
    wide share = w_if_greater(length, limit, limit / length, w_all(1));
    impulse[0] *= share;
    impulse[1] *= share;
}

INLINE void solve_friction(batch *c, wide load, wide leverage, pair_twist *v) {
    wvec spin = wv_sub(v->b.angular, v->a.angular);
    wide most_rolling = c->rolling * load, most = c->friction * leverage + most_rolling, wanted[2];
    wide twisting = c->twisting.impulse - c->twist_mass * wv_dot(c->normal.way, spin);
    twisting = w_max(w_min(twisting, most), -most);
    turn(c->twisting.spin, twisting - c->twisting.impulse, v);
    c->twisting.impulse = twisting;

    if (c->rolls) {
        spin = wv_sub(v->b.angular, v->a.angular);
        for (int k = 0; k < 2; k++)
            wanted[k] = c->roll[k].impulse - c->rolling_mass * wv_dot(c->tangents[k].direction.way, spin);
        limit_length(wanted, most_rolling);
        for (int k = 0; k < 2; k++) {
            wanted[k] = w_if_greater(most_rolling, w_all(0), wanted[k], w_all(0));
            turn(c->roll[k].spin, wanted[k] - c->roll[k].impulse, v);
            c->roll[k].impulse = wanted[k];
        }
    }

    for (int k = 0; k < 2; k++) {
        wide slip = linear_speed(&c->tangents[k].direction, v) + lever_speed(&c->tangents[k].lever, v);
        wanted[k] = c->tangents[k].impulse - c->tangent_mass * slip;
    }
    limit_length(wanted, c->friction * load);
    for (int k = 0; k < 2; k++) {
        wide change = wanted[k] - c->tangents[k].impulse;
        push(&c->tangents[k].direction, change, v);
        turn(c->tangents[k].lever.spin, change, v);
        c->tangents[k].impulse = wanted[k];
    }
}

/* Correct each point's impulse once. `share` is 1, or 0 for a lane that is to stay as it is. */
INLINE void solve_normal(batch *c, float per_substep, bool springs, const wide *share, pair_twist *v) {
    const wide zero = w_all(0);
    wide separating_speed = linear_speed(&c->normal, v), changes = zero;
    for (int i = 0; i < c->point_count; i++) {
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
    push(&c->normal, changes, v);
}

/* Solve a batch once: with springs before the bodies move, and without them afterwards.
 * Where a face or an edge strikes flat, a single pass would give the first point too much impulse, and
 * set the body spinning, so such lanes get more passes. */
INLINE void solve_batch(batch *c, float per_substep, bool springs) {
    if (!springs) {
        pair_twist moved = gather_pair(c, offsetof(motion, moved));
        wide parted = linear_speed(&c->normal, &moved);
        for (int i = 0; i < c->point_count; i++)
            c->points[i].gap = c->points[i].first_gap + (parted + lever_speed(&c->points[i].lever, &moved));
    }
    pair_twist v = gather_pair(c, offsetof(motion, velocity));
    solve_normal(c, per_substep, springs, NULL, &v);
    for (int pass = 0; c->any_flat && pass < FLAT_PASSES; pass++) solve_normal(c, per_substep, springs, &c->flat, &v);
    wide load = w_all(0), leverage = load;
    for (int i = 0; i < c->point_count; i++) {
        load += c->points[i].impulse;
        leverage += c->points[i].impulse * c->points[i].distance;
    }
    if (!springs) c->total += load;
    solve_friction(c, load, leverage, &v);
    scatter_pair(c, &v);
}

/* Keep the impulses for the next tick, and keep an approach speed only for the points that have met. */
static void store_results(batch *c, contact *const *contacts, float substep) {
    const wide zero = w_all(0);
    char *records[LANES];
    for (int lane = 0; lane < LANES; lane++) records[lane] = (char *)contacts[lane];
    wide normal[MOST_POINTS] = {zero, zero, zero, zero}, fastest = zero;
    for (int i = 0; i < c->point_count; i++) {
        normal[i] = c->points[i].impulse;
        c->points[i].impulse = zero;
        c->speeds[i] = w_if_greater(c->slop + c->speeds[i] * substep, c->points[i].gap, c->speeds[i], zero);
        c->speeds[i] = w_if_greater(c->total, zero, c->speeds[i], zero);
        fastest = w_max(fastest, c->speeds[i]);
    }
    wvec friction = {zero, zero, zero}, angular = wv_mul(c->normal.way, c->twisting.impulse);
    for (int k = 0; k < 2; k++) {
        wvec way = c->tangents[k].direction.way;
        friction = wv_add(friction, wv_mul(way, c->tangents[k].impulse));
        if (c->rolls) angular = wv_add(angular, wv_mul(way, c->roll[k].impulse));
    }
    w_scatter(records, offsetof(contact, impulses.normal), normal);
    wv_scatter(records, offsetof(contact, impulses.friction), friction);
    wv_scatter(records, offsetof(contact, impulses.angular), angular);
    wv_scatter(records, offsetof(contact, total), (wvec){c->total, fastest, zero});
    c->bounces = w_any_greater(c->bounce * fastest, zero);
}

static void apply_restitution(batch *c, contact *const *contacts, bool last_pass) {
    const wide zero = w_all(0);
    pair_twist v = gather_pair(c, offsetof(motion, velocity));
    wide total = c->total;
    for (int i = 0; i < c->point_count; i++) {
        wide wanted = c->bounce * c->speeds[i], last = c->points[i].impulse;
        wide speed = linear_speed(&c->normal, &v) + lever_speed(&c->points[i].lever, &v);
        wide impulse = w_max(last + c->points[i].mass * (wanted - speed), zero);
        c->points[i].impulse = impulse = w_if_greater(wanted, zero, impulse, zero);
        push(&c->normal, impulse - last, &v);
        turn(c->points[i].lever.spin, impulse - last, &v);
        total += impulse;
    }
    scatter_pair(c, &v);
    for (int lane = 0; last_pass && lane < LANES; lane++)
        contacts[lane]->total = ((const float *)&total)[lane];
}

/* Apply gravity, forces and damping for a substep. What contacts added to a velocity in the last
 * substep is the sum of their impulses, so adding it again is a warm start with no pass over them. */
static void accelerate(motion *m, const motion *end, bool warm) {
    for (; m < end; m++) {
        for (int k = 0; k < 8; k++) {
            float again = warm ? m->velocity[k] - m->unsolved[k] : 0;
            m->unsolved[k] = (m->velocity[k] + m->gain[k]) * m->kept[k];
            m->velocity[k] = m->unsolved[k] + again;
        }
    }
}

static void solve(const problem *p) {
    batch *first = p->batches, *end = first + p->batch_count;
    motion *bodies = p->motions + FIRST_MOTION, *last = p->motions + p->motion_count;
    const float substep = p->substep, per_substep = 1 / substep;
    for (batch *c = first; c < end; c++) prepare(p, p->contacts + (c - first) * LANES, c);
    for (int32_t step = 0; step < p->substeps; step++) {
        if (step) accelerate(bodies, last, true);
        else accelerate(bodies, last, false);
        for (batch *c = first; !step && c < end; c++) warm_start(c);
        for (batch *c = first; c < end; c++) solve_batch(c, per_substep, true);
        for (motion *m = bodies; m < last; m++)
            for (int k = 0; k < 8; k++) m->moved[k] += m->velocity[k] * substep;
        for (batch *c = first; c < end; c++) solve_batch(c, per_substep, false);
    }
    for (batch *c = first; c < end; c++) store_results(c, p->contacts + (c - first) * LANES, substep);
    for (int pass = 1; pass <= BOUNCE_PASSES; pass++)
        for (batch *c = first; c < end; c++)
            if (c->bounces) apply_restitution(c, p->contacts + (c - first) * LANES, pass == BOUNCE_PASSES);
}

static const solver SOLVER = {LANES, sizeof(batch), solve};
