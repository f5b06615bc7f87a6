/* The solver's joints.
 *
 * A joint is a few rows. A row is one way in which b can move relative to a: along a direction at the
 * anchors, or about an axis. The first rows are locked. The others are free, and have the motor, the
 * spring and the limits. Rows are worked out again in every substep, as the bodies turn.
 *
 * An impulse along one row changes the speeds along the others by a symmetric matrix. Eliminating the
 * locked rows from that matrix, as LDL', solves all the locks at once. It also leaves each free row with
 * the mass that the row has while the locks hold, so a door's spring feels the whole door about its
 * hinge. A lock that adds nothing to the rows before it, or to a body's locked axes, gets no impulse. */

enum { MOST_ROWS = PLANAR ? 3 : 7, MOST_TERMS = PLANAR ? 5 : 11, LOCK = -1 };
/* A row is redundant if elimination leaves it less than this share of its inverse mass. */
#define REDUNDANT 2e-6f
#define TURN 6.2831853f

/* Where impulses lie in `constraint.impulses`, alike in the plane and in space. Only a ball has swing
 * and cone rows, and it has no angular locks. */
enum { LINEAR_LOCKS = 0, ANGULAR_LOCKS = 3, SWING_MOTORS = 3, SWING_SPRINGS = 5, CONE_LIMIT = 7, DRIVES = 8 };

/* A row's speed is way . (b's velocity - a's) + torque[1] . b's spin - torque[0] . a's spin. A wrench is
 * a sum of rows, each times an impulse. */
typedef struct { wvec way; wspin torque[2]; } wrench;

/* One impulse on a row: a LOCK, or a feature. */
typedef struct { int8_t row, type, place; } term;

typedef struct {
    sides sides;
    int32_t kind, features, locks, row_count, term_count;
    term terms[MOST_TERMS];
    inverse m[2];
    wide impulses[MOST_TERMS];
    /* `position` is a lock's error. `coupled` has L below the locks, and the free rows' matrix after them. */
    struct { wrench unit; wide position, mass, coupled[MOST_ROWS - 1]; } rows[MOST_ROWS];
    wvec arms[2], separation, force;
    wquat twist;
    wvec way, across;
    wspin axis;
    wide lower, upper, target, motor_speed, motor_impulse, rate, mass_scale, swing, first_position;
    uint32_t at[LANES];
} joint_batch;

/* The quaternion of an axis times an angle of up to 8, by Taylor series for an eighth of the angle. */
INLINE wquat quaternion_of(wspin turned) {
    wide x = w_min(ws_dot(turned, turned) * (1.0f / 64), w_all(1));
    wide sine = 0.125f * (1.0f - x * (1.0f / 6) * (1.0f - x * 0.05f * (1.0f - x * (1.0f / 42))));
    wide cosine = 1.0f - x * 0.5f * (1.0f - x * (1.0f / 12) * (1.0f - x * (1.0f / 30)));
    for (int i = 0; i < 2; i++) {
        sine *= 2.0f * cosine;
        cosine = 2.0f * cosine * cosine - 1.0f;
    }
    return (wquat){ws_mul(turned, sine), cosine};
}

INLINE wquat product(wquat a, wquat b) {
    wspin axis = ws_along(ws_mul(b.axis, a.w), a.axis, b.w);
    return (wquat){PLANAR ? axis : ws_add(axis, ws_cross(a.axis, b.axis)), a.w * b.w - ws_dot(a.axis, b.axis)};
}

/* How far a rotation moves the tip of a vector. */
INLINE wvec shift_by(wquat q, wvec v) {
    wvec twice = swept_by(ws_add(q.axis, q.axis), v);
    return wv_along(swept_by(q.axis, twice), twice, q.w);
}
INLINE wvec rotated(wquat q, wvec v) { return wv_add(v, shift_by(q, v)); }

/* Return twice the angle of (x, y), for an x that is not negative. A quarter of the angle has a tangent
 * of at most 0.42, for which a short Taylor series is good to 1e-6. */
INLINE wide doubled_angle(wide y, wide x) {
    wide t = y / (w_sqrt(x * x + y * y) + x + 1e-30f);
    t /= 1.0f + w_sqrt(1.0f + t * t);
    wide squared = t * t, sum = w_all(0);
    for (int n = 11; n > 0; n -= 2) sum = 1.0f / (float)n - squared * sum;
    return 8.0f * t * sum;
}

/* Add whole turns to an angle, to bring it nearest to `about`. Adding 1.5 * 2^23 rounds a float. */
INLINE wide unwrapped(wide angle, wide about) {
    return angle + TURN * (((about - angle) * (1 / TURN) + 12582912.0f) - 12582912.0f);
}

INLINE void linear_row(joint_batch *j, int row, wvec way, const wvec arms[2], wide position) {
    j->rows[row].unit = (wrench){way, {moment_of(arms[0], way), moment_of(arms[1], way)}};
    j->rows[row].position = position;
}
INLINE void angular_row(joint_batch *j, int row, wspin axis, wide position) {
    j->rows[row].unit = (wrench){wv_zero(), {axis, axis}};
    j->rows[row].position = position;
}

/* A hinge's and a ball's rows after their anchors'. Angles are measured only if `free` is true. */
INLINE void turning_rows(joint_batch *j, wquat turn_a, wquat apart, wspin turned, bool free) {
    wspin axis = j->axis, lean = axis;
#if PLANAR
    (void)turn_a;
#else
    wvec on_a = rotated(turn_a, j->way), on_b = rotated(apart, on_a);
    wspin across[2] = {as_spin(rotated(turn_a, j->across))}, swing = moment_of(on_a, on_b);
    axis = lean = as_spin(on_a);
    across[1] = ws_cross(axis, across[0]);
    if (j->kind == HINGE_JOINT) {
        EACH(2, angular_row(j, AXES + k, across[k], ws_dot(across[k], swing)));
    } else if (free) {
        /* A ball's twist changes with a spin about the sum of its two axes. */
        wvec sum = wv_add(on_a, on_b), difference = wv_sub(on_a, on_b);
        wide squared = wv_dot(sum, sum), angle = doubled_angle(w_sqrt(wv_dot(difference, difference)), w_sqrt(squared));
        lean = ws_mul(as_spin(sum), 2.0f / w_max(squared, w_all(0.2f)));
        swing = ws_mul(swing, 1.0f / w_max(w_sqrt(ws_dot(swing, swing)), w_all(1e-6f)));
        EACH(2, angular_row(j, AXES + 1 + k, across[k], ws_dot(across[k], swing) * angle));
        angular_row(j, AXES + 3, swing, angle);
    }
#endif
    if (!free) return;
    wide angle = doubled_angle(ws_dot(apart.axis, axis), apart.w);
    angular_row(j, j->locks, lean, unwrapped(angle, j->first_position + ws_dot(turned, axis)));
}

/* Work out the rows, and their positions, as the bodies have moved so far. */
static void place_rows(joint_batch *j, const float *moves, bool free) {
    pair_twist moved = gather_pair(moves, &j->sides);
    wquat turn_a = quaternion_of(moved.a.angular), turn_b = quaternion_of(moved.b.angular);
    wvec shifts[2] = {shift_by(turn_a, j->arms[0]), shift_by(turn_b, j->arms[1])};
    wvec arms[2] = {wv_add(j->arms[0], shifts[0]), wv_add(j->arms[1], shifts[1])};
    wvec gap = wv_add(j->separation, wv_add(wv_sub(moved.b.linear, moved.a.linear), wv_sub(shifts[1], shifts[0])));
    if (j->kind == DISTANCE_JOINT) {
        wide length = w_sqrt(wv_dot(gap, gap));
        linear_row(j, 0, wv_mul(gap, 1.0f / w_max(length, w_all(1e-12f))), arms, length);
        return;
    }
    if (j->kind == SLIDER_JOINT) {
        wvec way = rotated(turn_a, j->way), across = rotated(turn_a, j->across);
        arms[0] = wv_add(arms[0], gap);
        linear_row(j, 0, across, arms, wv_dot(across, gap));
#if !PLANAR
        across = as_vector(moment_of(way, across));
        linear_row(j, 1, across, arms, wv_dot(across, gap));
#endif
        linear_row(j, j->locks, way, arms, wv_dot(way, gap));
    } else {
        EACH(AXES, linear_row(j, k, wv_unit(k), arms, gap.e[k]));
        if (PLANAR && j->kind != WELD_JOINT && !free) return;
    }

    wquat apart = product(product(turn_b, j->twist), (wquat){ws_mul(turn_a.axis, w_all(-1)), turn_a.w});
    wide sign = w_if_greater(w_all(0), apart.w, w_all(-1), w_all(1));
    apart = (wquat){ws_mul(apart.axis, sign), apart.w * sign};
    if (j->kind == HINGE_JOINT || j->kind == BALL_JOINT)
        turning_rows(j, turn_a, apart, ws_sub(moved.b.angular, moved.a.angular), free);
    else
        EACH(SPINS, angular_row(j, j->locks - SPINS + k, ws_unit(k), 2.0f * apart.axis.e[k]));
}

INLINE wide row_speed(const wrench *row, const pair_twist *v) {
    return wv_dot(row->way, wv_sub(v->b.linear, v->a.linear)) +
           (ws_dot(row->torque[1], v->b.angular) - ws_dot(row->torque[0], v->a.angular));
}

INLINE wrench no_wrench(void) { return (wrench){wv_zero(), {ws_zero(), ws_zero()}}; }
INLINE wrench plus(wrench sum, const wrench *row, wide impulse) {
    return (wrench){wv_along(sum.way, row->way, impulse),
                    {ws_along(sum.torque[0], row->torque[0], impulse),
                     ws_along(sum.torque[1], row->torque[1], impulse)}};
}

INLINE void apply_wrench(const joint_batch *j, const wrench *w, pair_twist *v) {
    v->a.linear = wv_sub(v->a.linear, wv_each(j->m[0].mass, w->way));
    v->b.linear = wv_add(v->b.linear, wv_each(j->m[1].mass, w->way));
    v->a.angular = ws_sub(v->a.angular, spin_from(j->m, w->torque[0]));
    v->b.angular = ws_add(v->b.angular, spin_from(j->m + 1, w->torque[1]));
}

INLINE wrench whole_wrench(const joint_batch *j) {
    wrench sum = no_wrench();
    for (int t = 0; t < j->term_count; t++) sum = plus(sum, &j->rows[j->terms[t].row].unit, j->impulses[t]);
    return sum;
}

static void eliminate(joint_batch *j) {
    for (int i = 0; i < j->row_count; i++) {
        pair_twist response = {{wv_zero(), ws_zero()}, {wv_zero(), ws_zero()}};
        apply_wrench(j, &j->rows[i].unit, &response);
        wide whole = row_speed(&j->rows[i].unit, &response), left = whole, reduced[MOST_ROWS];
        for (int k = 0; k < i; k++) {
            reduced[k] = row_speed(&j->rows[k].unit, &response);
            for (int n = 0; n < k && n < j->locks; n++) reduced[k] -= reduced[n] * j->rows[k].coupled[n];
            j->rows[i].coupled[k] = k < j->locks ? reduced[k] * j->rows[k].mass : reduced[k];
            if (k < j->locks) left -= reduced[k] * j->rows[i].coupled[k];
        }
        j->rows[i].mass = mass_of(left, whole * REDUNDANT);
    }
    for (int t = 0; t < j->term_count; t++)
        j->impulses[t] = w_if_greater(j->rows[j->terms[t].row].mass, w_all(0), j->impulses[t], w_all(0));
}

static void add_term(joint_batch *j, int row, int type, int place) {
    if (type != LOCK && !(j->features >> type & 1)) return;
    j->terms[j->term_count++] = (term){(int8_t)row, (int8_t)type, (int8_t)place};
    j->row_count = row >= j->row_count ? row + 1 : j->row_count;
}

/* List the locks, whose terms and rows have the same numbers; and then the features, the limits last. */
static void list_terms(joint_batch *j) {
    int kind = j->kind, linear = kind == DISTANCE_JOINT ? 0 : AXES - (kind == SLIDER_JOINT);
    int angular = kind == HINGE_JOINT ? SPINS - 1 : kind == SLIDER_JOINT || kind == WELD_JOINT ? SPINS : 0;
    j->row_count = j->term_count = 0;
    j->locks = linear + angular;
    EACH(linear, add_term(j, k, LOCK, LINEAR_LOCKS + k));
    EACH(angular, add_term(j, linear + k, LOCK, ANGULAR_LOCKS + FIRST_SPIN + k));
    bool swings = !PLANAR && kind == BALL_JOINT;
    for (int k = 0; swings && k < 2; k++) {
        add_term(j, j->locks + 1 + k, MOTOR, SWING_MOTORS + k);
        add_term(j, j->locks + 1 + k, SPRING, SWING_SPRINGS + k);
    }
    for (int type = MOTOR; kind != WELD_JOINT && type <= LIMIT; type++) add_term(j, j->locks, type, DRIVES + type);
    if (swings) add_term(j, j->locks + 3, LIMIT, CONE_LIMIT);
}

static void prepare_joints(const problem *p, const slot_arrays *slots, int32_t batch, joint_batch *j) {
    const constraint_set *set = &p->joints;
    open_batch(slots, set, batch, sizeof(constraint), j->at, &j->sides, j->m);
    int32_t form = set->couplings[set->order[batch * LANES]].form;
    j->kind = form / FEATURES;
    j->features = form % FEATURES;
    list_terms(j);

    enum { ARM_A, ARM_B, SEPARATION, AXIS, ACROSS, TWIST, TUNING, IMPULSES };
    enum { QUAD_COUNT = IMPULSES + JOINT_IMPULSES / 4 };
    _Static_assert(sizeof(constraint) == QUAD_COUNT * 4 * sizeof(float), "a constraint is these quads");
    wquad q[QUAD_COUNT];
    EACH(QUAD_COUNT, q[k] = gather((const float *)set->records + 4 * k, j->at));
    j->arms[0] = vector_in(q[ARM_A]);
    j->arms[1] = vector_in(q[ARM_B]);
    j->separation = vector_in(q[SEPARATION]);
    j->way = vector_in(q[AXIS]);
    j->axis = spin_in(q[AXIS]);
    j->across = vector_in(q[ACROSS]);
    j->twist = (wquat){spin_in(q[TWIST]), q[TWIST].e[3]};
    j->lower = q[ARM_A].e[3];
    j->upper = q[ARM_B].e[3];
    j->target = q[SEPARATION].e[3];
    j->motor_speed = q[AXIS].e[3];
    j->motor_impulse = q[ACROSS].e[3];
    j->rate = q[TUNING].e[0];
    j->mass_scale = q[TUNING].e[1];
    j->swing = q[TUNING].e[2];
    j->first_position = q[TUNING].e[3];
    j->force = wv_zero();
    for (int t = 0; t < j->term_count; t++)
        j->impulses[t] = q[IMPULSES + j->terms[t].place / 4].e[j->terms[t].place % 4];
    place_rows(j, slots->moved, j->features);
    eliminate(j);
}

static void warm_start_joints(const joint_batch *j, float *velocities) {
    pair_twist v = gather_pair(velocities, &j->sides);
    wrench whole = whole_wrench(j);
    apply_wrench(j, &whole, &v);
    scatter_pair(velocities, &j->sides, &v);
}

/* The impulse that keeps a gap from closing further, with a spring unless `soft` is NULL. */
INLINE wide stop_impulse(const problem *p, wide last, wide mass, wide speed, wide gap, const softness *soft) {
    const wide zero = w_all(0);
    wide bias = w_max(gap, zero) * (1 / p->substep), scale = w_all(1);
    if (soft) {
        bias += w_min(gap, zero) * soft->rate;
        scale = w_if_greater(gap, zero, scale, w_all(soft->mass_scale));
    }
    return w_max(scale * (last - mass * (speed + bias)), zero);
}

/* Return a feature's new impulse. A ball's swing rows have a motor that holds still, and a spring to 0. */
INLINE wide feature_impulse(const problem *p, const joint_batch *j, int t, wide speed, bool springs) {
    int row = j->terms[t].row;
    bool drive = row == j->locks;
    wide last = j->impulses[t], mass = j->rows[row].mass, position = j->rows[row].position;
    if (j->terms[t].type == MOTOR)
        return w_clamp(last - mass * (drive ? speed - j->motor_speed : speed), j->motor_impulse);
    if (j->terms[t].type == SPRING)
        return j->mass_scale * (last - mass * (speed + j->rate * (drive ? position - j->target : position)));
    /* A limit is as soft as a contact, since a stiffer one keeps a heavy body hopping on light limbs. But a
     * distance joint's limits are all that holds it. */
    const softness *soft = !springs ? NULL : j->kind == DISTANCE_JOINT ? &p->joint : &p->soft;
    wide back = stop_impulse(p, -last, mass, -speed, (drive ? j->upper : j->swing) - position, soft);
    return drive ? stop_impulse(p, last, mass, speed, position - j->lower, soft) - back : -back;
}

/* Soften the locks before the features are solved, by changing the speeds that the locks are to cancel. A lock gives
 * way under its load less its reaction to the features. Were the reaction softened too, a small body on a long arm
 * would be left with a huge spin. */
static void soften_locks(const problem *p, const joint_batch *j, wide speeds[MOST_ROWS]) {
    for (int k = 0; k < j->locks; k++) {
        wide load = j->impulses[k];
        for (int t = k + 1; t < j->term_count; t++) load += j->rows[j->terms[t].row].coupled[k] * j->impulses[t];
        wide give = (1 - p->joint.mass_scale) * (load * mass_of(j->rows[k].mass, w_all(0)) - speeds[k]);
        speeds[k] += give;
        for (int i = j->locks; i < j->row_count; i++) speeds[i] -= j->rows[i].coupled[k] * give;
    }
}

/* Solve a batch once. With `realign`, the bodies have just been given the last substep's impulses along
 * the old rows, so the rows are placed again and the difference is made up. */
INLINE void solve_joints(const problem *p, joint_batch *j, const slot_arrays *slots, bool springs, bool realign) {
    pair_twist v = gather_pair(slots->velocity, &j->sides);
    if (realign) {
        wrench before = whole_wrench(j);
        j->force = wv_add(j->force, before.way);
        place_rows(j, slots->moved, j->features);
        eliminate(j);
        wrench more = plus(whole_wrench(j), &before, w_all(-1));
        apply_wrench(j, &more, &v);
    }
    const int locks = j->locks, rows = j->row_count;
    wide speeds[MOST_ROWS], changes[MOST_ROWS];
    for (int i = 0; i < rows; i++) {
        speeds[i] = row_speed(&j->rows[i].unit, &v);
        if (springs && i < locks) speeds[i] += j->rows[i].position * p->joint.rate;
        for (int k = 0; k < i && k < locks; k++) speeds[i] -= j->rows[i].coupled[k] * speeds[k];
        changes[i] = w_all(0);
    }
    if (springs && rows > locks) soften_locks(p, j, speeds);
    for (int t = locks; t < j->term_count; t++) {
        int row = j->terms[t].row;
        wide impulse = feature_impulse(p, j, t, speeds[row], springs), change = impulse - j->impulses[t];
        j->impulses[t] = impulse;
        changes[row] += change;
        for (int i = locks; i < rows; i++)
            speeds[i] += change * (i == row ? mass_of(j->rows[row].mass, w_all(0))
                                            : j->rows[i > row ? i : row].coupled[i > row ? row : i]);
    }
    wrench sum = no_wrench();
    for (int i = rows - 1; i >= 0; i--) {
        wide change = changes[i];
        if (i < locks) {
            change = -speeds[i] * j->rows[i].mass;
            for (int k = i + 1; k < rows; k++) change -= j->rows[k].coupled[i] * changes[k];
            changes[i] = change;
            /* With no features, scaling the impulse does what soften_locks does, in less time. */
            if (springs && rows == locks) change = p->joint.mass_scale * (j->impulses[i] + change) - j->impulses[i];
            j->impulses[i] += change;
        }
        sum = plus(sum, &j->rows[i].unit, change);
    }
    apply_wrench(j, &sum, &v);
    scatter_pair(slots->velocity, &j->sides, &v);
}

static void store_joints(const problem *p, joint_batch *j, const slot_arrays *slots) {
    const wide zero = w_all(0);
    wide kept[JOINT_IMPULSES];
    EACH(JOINT_IMPULSES, kept[k] = zero);
    for (int t = 0; t < j->term_count; t++) kept[j->terms[t].place] = j->impulses[t];
    wvec force = wv_mul(wv_add(j->force, whole_wrench(j).way), w_all(1 / (p->substep * (float)p->substeps)));
    kept[JOINT_IMPULSES - 1] = w_sqrt(wv_dot(force, force));
    EACH(JOINT_IMPULSES / 4, w_scatter(QUADS(&p->joints, constraint, impulses) + 4 * k, j->at, kept + 4 * k));
    if (j->kind == WELD_JOINT) return;
    place_rows(j, slots->moved, true);
    EACH(LANES, QUADS(&p->joints, constraint, position)[j->at[k]] = ((const float *)&j->rows[j->locks].position)[k]);
}
