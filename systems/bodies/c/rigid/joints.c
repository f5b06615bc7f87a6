/* From Joint components to the solver's constraints, and back. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dormant.h"
#include "rotations.h"

/* What the solver is given for a limit that is not set. */
#define NO_LIMIT 1e18f
/* A slider's axis lies in the plane if its z is within this of 0. */
#define IN_PLANE 1e-6f
/* An anchor's leverage is how many times further a push moves it by turning its body than by shifting it, summed
 * over three pushes at right angles. On a sphere, it is five times the square of the distance in radii.
 *
 * Beyond MOST_LEVERAGE, floats cannot tell a joint's rows apart, and the solver would drop one as redundant. Two
 * joints gain energy far sooner: a distance joint, whose one row lets the anchor whip round, and a ball with a motor
 * or a spring, whose three free rows are solved one at a time. */
#define MOST_LEVERAGE 4.6e5
#define MOST_DISTANCE_LEVERAGE 2100
#define MOST_DRIVEN_BALL_LEVERAGE 100

typedef struct { int64_t name, id; joint_record *record; } joint_ref;
/* A joint that is simulated for the first time, with its anchors and axis in its bodies' frames. */
typedef struct { joint_record *to, placed; } placement;
typedef struct { joint_record *to; float position, impulses[JOINT_IMPULSES]; } joint_result;
/* A joint that is to be despawned. Its event is sent only if it broke, and not if it lost a body. */
typedef struct { int64_t id; bool broke; joint_break event; } ending;

_Static_assert(sizeof((joint_record *)0)->impulses == (JOINT_IMPULSES - 1) * sizeof(float), "the last is the force");

const joint_record *record_of(const step *s, const loaded_joint *l) {
    return l->placement == NOBODY ? l->record : &((placement *)s->placements.items)[l->placement].placed;
}

#define EVERY(value) {value, value, value}
#define AT(field) (offsetof(joint_record, field) - offsetof(joint_record, at_a)) / sizeof(float)
#define FIELD(field) {"Joint." #field, AT(field), sizeof((joint_record *)0)->field / sizeof(float)}

/* Return a record's floats, which lie side by side from `at_a` on. */
static inline const float *numbers_of(const joint_record *j) {
    return (const float *)((const char *)j + offsetof(joint_record, at_a));
}

static inline entity entity_with_id(const step *s, const int64_t *id) {
    return entity_of(s->run, &(collider_ref){.id = id});
}

int check_scenery_joints(const step *s) {
    const rule_query *query = s->run->links[JOINT_QUERY].pointer;
    if (!query->first[0]) return RULE_OK;
    return refusal(s, "Joint", entity_with_id(s, query->rows[1]), "is scenery; spawn it in a match");
}

static bool check_joint(rule_run *run, entity e, const joint_record *j) {
    enum { NUMBERS = AT(impulses) };
    static const joint_record LOW = {
        .at_a = EVERY(-STRONGEST), .at_b = EVERY(-STRONGEST), .axis = EVERY(-STRONGEST), .lower = -INFINITY,
        .upper = -STRONGEST, .motor_speed = -FASTEST, .target = -STRONGEST, .anchor_a = EVERY(-INFINITY),
        .anchor_b = EVERY(-INFINITY), .axis_a = EVERY(-2), .rest = {-2, -2, -2, -2}, .position = -INFINITY,
    };
    static const joint_record HIGH = {
        .at_a = EVERY(STRONGEST), .at_b = EVERY(STRONGEST), .axis = EVERY(STRONGEST), .lower = STRONGEST,
        .upper = INFINITY, .swing = INFINITY, .motor_speed = FASTEST, .motor_force = INFINITY, .frequency = 1e6f,
        .damping_ratio = 1e6f, .target = STRONGEST, .break_force = INFINITY, .anchor_a = EVERY(INFINITY),
        .anchor_b = EVERY(INFINITY), .axis_a = EVERY(2), .rest = {2, 2, 2, 2}, .position = INFINITY, .force = INFINITY,
    };
    static const struct { const char *name; size_t first, count; } FIELDS[] = {
        FIELD(at_a), FIELD(at_b), FIELD(axis), FIELD(lower), FIELD(upper), FIELD(swing), FIELD(motor_speed),
        FIELD(motor_force), FIELD(frequency), FIELD(damping_ratio), FIELD(target), FIELD(break_force), FIELD(anchor_a),
        FIELD(anchor_b), FIELD(axis_a), FIELD(rest), FIELD(position), FIELD(force),
    };
    const float *numbers = numbers_of(j), *low = numbers_of(&LOW), *high = numbers_of(&HIGH);
    int32_t valid = 0; /* Counting, with no branch, becomes vector instructions. */
    for (int i = 0; i < NUMBERS; i++) valid += (numbers[i] >= low[i]) & (numbers[i] <= high[i]);
    for (size_t i = 0; valid < NUMBERS && i < sizeof FIELDS / sizeof *FIELDS; i++) {
        size_t at = FIELDS[i].first;
        if (!check_numbers(run, FIELDS[i].name, &e, numbers + at, (int)FIELDS[i].count, low[at], high[at]))
            return false;
    }
    if (j->kind >= JOINT_KINDS)
        return refuse_entity(run, "Joint.kind", e, "is unknown; make it with Joint.hinge or the like");
    if (j->lower > j->upper) return refuse_entity(run, "Joint.lower", e, "is above Joint.upper");
    if (!j->placed && is_zero(j->axis)) return refuse_entity(run, "Joint.axis", e, "is zero");
    if (j->placed && (is_zero(j->axis_a) || is_zero_quaternion(j->rest)))
        return refuse_entity(run, "Joint.placed", e, "is set on a joint that has never been simulated");
    if (j->kind == DISTANCE_JOINT && j->upper < 0) return refuse_entity(run, "Joint", e, "has a negative length");
    return j->a != j->b || refuse_entity(run, "Joint", e, "joins an entity to itself");
}

/* Find the body at one end of a joint. A part stands for its body, and an entity that is no collider of the
 * match for a fixed point. The end's id is left at 0 if the entity is gone, or is on another level. */
static int find_end(step *s, loaded_joint *l, int side, entity joint) {
    rule_run *run = s->run;
    int64_t name = side ? l->record->b : l->record->a;
    int32_t index = find_actor(s, name);
    l->ends[side].next = l->ends[side].actor = NOBODY;
    if (index != NOBODY) {
        const actor *named = actor_at(s, index), *a = owner_of(s, named);
        l->ends[side].actor = named->is_part ? named->owner : index;
        l->ends[side].id = *named->collider->id;
        l->ends[side].name = a->name;
        l->ends[side].position = a->collider->position;
        l->ends[side].rotation = a->collider->rotation;
        return RULE_OK;
    }
    if (is_dormant(s, name)) return DORMANT_NEEDED;
    bool outside = l->match == OUTSIDE_MATCHES;
    const ecs_match *match = outside ? NULL : run->matches->rows[2 * ((int64_t)run->matches->first[0] + l->match)];
    if (outside ? name <= 0 : name < 0 || name >= match->next_serial) {
        char cause[120];
        snprintf(cause, sizeof cause, "is %" PRId64 ", which %s", name,
                 outside ? "is no id" : "no entity of the match has had as its serial");
        return refusal(s, side ? "Joint.b" : "Joint.a", joint, cause);
    }
    int64_t id = outside ? name : run->on_other_level(run, name) ? 0 : run->find(run, name);
    const ecs_slot *slot = ecs_living(run->world, id);
    l->ends[side].id = slot ? slot->id : 0;
    if (!slot) return RULE_OK;
    entity e = {((const ecs_world *)run->world)->numbered[slot->table], (size_t)slot->row};
    if (outside && e.table->ordered)
        return refusal(s, "Joint", joint, "is outside matches, and joins a match's entity");
    const float *position = vector_of(e, run->links + POSITION_KIND);
    const float *rotation = component_of(e, run->links + ROTATION_KIND, 4 * sizeof *rotation);
    l->ends[side].name = name;
    l->ends[side].position = position;
    l->ends[side].rotation = rotation;
    if (rotation && is_zero_quaternion(rotation))
        return refusal(s, "Rotation", e, "is a zero quaternion; (0, 0, 0, 1) is unrotated");
    bool valid = check_numbers(run, "Position", &e, position, position ? 3 : 0, -STRONGEST, STRONGEST) &&
                 check_numbers(run, "Rotation", &e, rotation, rotation ? 4 : 0, -STRONGEST, STRONGEST);
    return valid ? RULE_OK : RULE_REFUSED;
}

static inline vec origin_of(const loaded_joint *l, int side) {
    return l->ends[side].position ? v_load(l->ends[side].position) : v_make(0, 0, 0);
}

static bool place(step *s, loaded_joint *l) {
    placement *p = list_add(&s->placements, sizeof *p);
    if (!p) return false;
    l->placement = (int32_t)s->placements.count - 1;
    p->to = l->record;
    joint_record *j = memcpy(&p->placed, l->record, sizeof *j);
    quaternion a = q_load(l->ends[0].rotation), b = q_load(l->ends[1].rotation);
    v_store(j->anchor_a, q_rotate(q_inverse(a), v_sub(v_load(j->at_a), origin_of(l, 0))));
    v_store(j->anchor_b, q_rotate(q_inverse(b), v_sub(v_load(j->at_b), origin_of(l, 1))));
    v_store(j->axis_a, q_rotate(q_inverse(a), v_div(v_load(j->axis), v_length(v_load(j->axis)))));
    q_store(j->rest, q_product(q_inverse(b), a));
    memset(j->impulses, 0, sizeof j->impulses);
    j->position = j->force = 0;
    j->placed = true;
    return true;
}

static bool end_joint(step *s, const loaded_joint *l, bool broke, float force) {
    ending *each = list_add(&s->breaks, sizeof *each);
    if (each) *each = (ending){l->id, broke, {l->match, 0, l->name, l->record->a, l->record->b, force, 0}};
    return each;
}

static inline bool lies_in_plane(const loaded_joint *l, const joint_record *j) {
    if (!is_upright(l->ends[0].rotation) || !is_upright(l->ends[1].rotation) || !is_upright(j->rest)) return false;
    if (j->kind == DISTANCE_JOINT)
        return origin_of(l, 0).e[2] + j->anchor_a[2] == origin_of(l, 1).e[2] + j->anchor_b[2];
    return j->kind == WELD_JOINT || (j->kind == SLIDER_JOINT ? fabsf(j->axis_a[2]) < IN_PLANE : is_upright(j->axis_a));
}

static int add_joint(step *s, int32_t match, const joint_ref *ref) {
    rule_run *run = s->run;
    entity e = entity_with_id(s, &ref->id);
    loaded_joint *l = list_add(&s->loaded_joints, sizeof *l);
    if (!l) return RULE_NO_MEMORY;
    l->record = ref->record;
    l->id = ref->id;
    l->name = ref->name;
    l->match = match;
    l->placement = NOBODY;
    int fault = check_joint(run, e, l->record) ? RULE_OK : RULE_REFUSED;
    for (int side = 0; !fault && side < 2; side++) fault = find_end(s, l, side, e);
    if (fault) return fault;
    if (!l->ends[0].id || !l->ends[1].id) {
        s->loaded_joints.count--;
        return end_joint(s, l, false, 0) ? RULE_OK : RULE_NO_MEMORY;
    }
    if (l->ends[0].name == l->ends[1].name) return refusal(s, "Joint", e, "joins two parts of one body");
    if (!l->record->placed && !place(s, l)) return RULE_NO_MEMORY;
    l->break_force = l->record->break_force;
    l->in_plane = lies_in_plane(l, record_of(s, l));
    for (int side = 0; !l->record->collide && side < 2; side++) {
        if (l->ends[side].actor == NOBODY) continue;
        actor *a = actor_at(s, l->ends[side].actor);
        l->ends[side].next = a->first_joint;
        a->first_joint = (int32_t)s->loaded_joints.count - 1;
        a->joint_count++;
        a->selective = true;
    }
    return RULE_OK;
}

static uint64_t name_key(const void *each) { return (uint64_t)((const joint_ref *)each)->name; }

/* List the joints that are outside matches, from the oldest. */
static bool list_outsiders(step *s, const rule_query *query) {
    bc_list *refs = list_reset(&s->joint_refs);
    for (const rule_part *part = query->parts; part < query->parts + query->part_count; part++) {
        joint_record *records = (void *)part->columns[0];
        const int64_t *ids = (const void *)part->columns[1];
        for (int64_t row = 0; !part->members && row < part->count; row++)
            list_append(refs, sizeof(joint_ref), &(joint_ref){ids[row], ids[row], records + row});
    }
    return !refs->status &&
           sort_by_key(refs->items, (size_t)refs->count, sizeof(joint_ref), name_key, list_reset(&s->scratch));
}

int add_joints(step *s, const loaded_match *m) {
    const rule_query *query = s->run->links[JOINT_QUERY].pointer;
    bool outside = m->match == OUTSIDE_MATCHES;
    int fault = outside && !list_outsiders(s, query) ? RULE_NO_MEMORY : index_actors(s, m);
    const joint_ref *outsiders = s->joint_refs.items;
    int64_t end = outside ? s->joint_refs.count : query->first[m->match + 1];
    for (int64_t i = outside ? 0 : query->first[m->match]; !fault && i < end; i++) {
        int64_t name = outside ? outsiders[i].name : query->serials[i];
        if (s->dormant && comes_next(&s->dormant->joints, name)) continue;
        joint_ref ref = outside ? outsiders[i]
                                : (joint_ref){name, *(int64_t *)query->rows[2 * i + 1], query->rows[2 * i]};
        fault = add_joint(s, m->match, &ref);
    }
    return fault;
}

bool are_joined(const step *s, const actor *body, int64_t name) {
    for (int32_t i = body->first_joint; i != NOBODY;) {
        const loaded_joint *l = joint_at(s, i);
        int own = l->ends[1].name == body->name;
        if (l->ends[!own].name == name) return true;
        i = l->ends[own].next;
    }
    return false;
}

static inline actor *end_of(const step *s, const loaded_joint *l, int side) {
    return l->ends[side].actor == NOBODY ? NULL : actor_at(s, l->ends[side].actor);
}

static inline bool is_waking_body(const actor *a) { return a && a->role == DYNAMIC && a->sleep_state != ASLEEP; }

static inline bool is_awake(const step *s, const loaded_joint *l) {
    return is_waking_body(end_of(s, l, 0)) || is_waking_body(end_of(s, l, 1));
}

bool is_planar_joint(const step *s, const loaded_joint *l) { return l->in_plane || !is_awake(s, l); }

/* A unit vector across an axis. For an axis in the plane, it is in the plane too. */
static inline vec across_of(vec axis) {
    const double *e = axis.e;
    vec across = e[2] * e[2] > 0.5 ? v_make(0, e[2], -e[1]) : v_make(-e[1], e[0], 0);
    return v_mul(across, 1 / v_length(across));
}

static inline int32_t features_of(const joint_record *j) {
    if (j->kind == WELD_JOINT) return 0;
    bool limited = j->lower > -INFINITY || j->upper < INFINITY || (j->kind == BALL_JOINT && j->swing < (float)PI);
    return (j->motor_force > 0) << MOTOR | (j->frequency > 0) << SPRING | limited << LIMIT;
}

/* The trace of a body's inverse inertia; or 0 for an end that does not give way. */
static inline float ease_of_turning(const actor *a) {
    return a && a->role == DYNAMIC ? a->motion.diagonal[0] + a->motion.diagonal[1] + a->motion.diagonal[2] : 0;
}

/* Within twice a lone body's least size, which is where most anchors are, no anchor has too much. */
static inline bool has_too_much_leverage(const joint_record *j, const actor *a, const float *arm) {
    float x = arm[0], y = arm[1], z = arm[2];
    if (!a || (x * x + y * y + z * z < 4 * a->size * a->size && a->assembly == NOBODY) || a->role != DYNAMIC)
        return false;
    const float *d = a->motion.diagonal, *p = a->motion.products;
    float turning = d[0] * (y * y + z * z) + d[1] * (z * z + x * x) + d[2] * (x * x + y * y) -
                    2 * (p[0] * y * z + p[1] * z * x + p[2] * x * y);
    bool driven_ball = j->kind == BALL_JOINT && j->motor_force + j->frequency > 0 && d[0] + d[1] > 0;
    double most = j->kind == DISTANCE_JOINT ? MOST_DISTANCE_LEVERAGE : MOST_LEVERAGE;
    return turning * a->mass > (driven_ball ? MOST_DRIVEN_BALL_LEVERAGE : most);
}

static int refuse_anchor(const step *s, const loaded_joint *l, int side, const float *arm) {
    char cause[120];
    snprintf(cause, sizeof cause, "is %g from its body's centre, too far for so small a body; move it nearer",
             v_length(v_load(arm)));
    return refusal(s, side ? "Joint.at_b" : "Joint.at_a", entity_with_id(s, &l->id), cause);
}

/* A slider's rows act at b's anchor, which may slide far from a. So if a is much the easier to turn, each anchor
 * goes back along its own body's axis, until b's lies beside a. */
static void recentre_slider(const step *s, const loaded_joint *l, constraint *c) {
    enum { MUCH = 17 }; /* At a ratio that bodies often have, rounding would decide anew in each tick. */
    if (ease_of_turning(end_of(s, l, 0)) <= MUCH * ease_of_turning(end_of(s, l, 1))) return;
    vec on_a = v_load(c->axis), on_b = q_rotate(q_load(c->twist), on_a), apart = v_load(c->separation);
    double slid = v_dot(apart, on_a);
    v_store(c->arm_a, v_along(v_load(c->arm_a), on_a, -slid));
    v_store(c->arm_b, v_along(v_load(c->arm_b), on_b, -slid));
    v_store(c->separation, v_along(apart, v_sub(on_b, on_a), -slid));
}

static int fill_constraint(const step *s, const loaded_joint *l, const joint_record *j, constraint *c) {
    quaternion a = q_load(l->ends[0].rotation), b = q_load(l->ends[1].rotation);
    vec anchors[2] = {v_add(origin_of(l, 0), q_rotate(a, v_load(j->anchor_a))),
                      v_add(origin_of(l, 1), q_rotate(b, v_load(j->anchor_b)))};
    for (int side = 0; side < 2; side++) {
        actor *end = end_of(s, l, side);
        float *arm = side ? c->arm_b : c->arm_a;
        v_store(arm, end ? v_sub(anchors[side], centre_of_mass(end)) : v_make(0, 0, 0));
        if (has_too_much_leverage(j, end, arm)) return refuse_anchor(s, l, side, arm);
        if (end) end->touched = end->joined = true;
    }
    v_store(c->separation, v_sub(anchors[1], anchors[0]));
    bool turns_in_plane = s->planar && j->kind != SLIDER_JOINT;
    v_store(c->axis, turns_in_plane ? v_load(j->axis_a) : q_rotate(a, v_load(j->axis_a)));
    v_store(c->across, turns_in_plane ? v_make(0, 0, 0) : q_rotate(a, across_of(v_load(j->axis_a))));
    quaternion rest = {v_load(j->rest), j->rest[3]};
    q_store(c->twist, q_product(q_product(b, rest), q_inverse(a)));
    if (j->kind == SLIDER_JOINT) recentre_slider(s, l, c);
    c->lower = greater_f(j->lower, -NO_LIMIT);
    c->upper = lesser_f(j->upper, NO_LIMIT);
    c->swing = j->swing < (float)PI ? j->swing : NO_LIMIT;
    c->target = j->target;
    c->motor_speed = j->motor_speed;
    c->motor_impulse = lesser_f(j->motor_force, NO_LIMIT) * (float)s->substep;
    c->spring = (softness){0, 0};
    if (j->frequency > 0) c->spring = softness_of(2 * PI * j->frequency * s->substep, j->damping_ratio, s->substep);
    c->position = j->position;
    copy_flushed(c->impulses, j->impulses, JOINT_IMPULSES - 1);
    c->impulses[JOINT_IMPULSES - 1] = 0;
    return RULE_OK;
}

enum { JOINT_FUEL = 32 };

int add_constraints(step *s, const loaded_match *m) {
    for (int32_t i = m->first_joint; i < s->loaded_joints.count; i++) {
        const loaded_joint *l = joint_at(s, i);
        if (!is_awake(s, l)) continue;
        const joint_record *j = record_of(s, l);
        constraint *c = list_add(&s->joints.records, sizeof *c);
        list_append(&s->joints.sources, sizeof i, &i);
        int32_t form = j->kind * FEATURES + features_of(j);
        if (!c || s->joints.sources.status || !couple(&s->joints, end_of(s, l, 0), end_of(s, l, 1), form))
            return RULE_NO_MEMORY;
        int fault = fill_constraint(s, l, j, c);
        if (!fault) fault = rule_burn(s->run, JOINT_FUEL);
        if (fault) return fault;
    }
    return RULE_OK;
}

int report_joints(step *s) {
    const constraint *c = s->joints.records.items;
    for (int64_t i = 0; i < s->joints.sources.count; i++, c++) {
        const loaded_joint *l = joint_at(s, ((int32_t *)s->joints.sources.items)[i]);
        joint_result *r = list_add(&s->joint_results, sizeof *r);
        if (!r) return RULE_NO_MEMORY;
        r->to = l->record;
        r->position = flush_to_zero(c->position);
        copy_flushed(r->impulses, c->impulses, JOINT_IMPULSES);
        bool driven = c->motor_impulse > 0 && c->motor_speed != 0 &&
                      fabsf(r->position - l->record->position) > fabsf(c->motor_speed) * s->dt / 2;
        for (int side = 0; driven && side < 2; side++)
            if (end_of(s, l, side)) end_of(s, l, side)->driven = true;
        float force = r->impulses[JOINT_IMPULSES - 1];
        if (force > l->break_force && !end_joint(s, l, true, force)) return RULE_NO_MEMORY;
    }
    return RULE_OK;
}

static int compare_endings(const void *one, const void *other) {
    const joint_break *x = &((const ending *)one)->event, *y = &((const ending *)other)->event;
    if (x->match != y->match) return x->match < y->match ? -1 : 1;
    return (x->joint > y->joint) - (x->joint < y->joint);
}

int send_breaks(step *s) {
    rule_run *run = s->run;
    const ending *all = s->breaks.items;
    if (s->breaks.count) qsort(s->breaks.items, (size_t)s->breaks.count, sizeof *all, compare_endings);
    for (int64_t i = 0; i < s->breaks.count; i++) {
        run->match = all[i].event.match;
        int fault = run->queue(run, ECS_DESPAWN, all[i].id, 0, NULL, NULL);
        if (fault) return fault;
        if (!all[i].broke) continue;
        joint_break *sent = run->emit(run, run->links[JOINT_BREAK_KIND].integer, 1);
        if (!sent) return RULE_NO_MEMORY;
        *sent = all[i].event;
    }
    return RULE_OK;
}

void write_joints(const step *s) {
    const placement *p = s->placements.items;
    for (int64_t i = 0; i < s->placements.count; i++, p++) memcpy(p->to, &p->placed, sizeof p->placed);
    const joint_result *r = s->joint_results.items;
    for (int64_t i = 0; i < s->joint_results.count; i++, r++) {
        r->to->position = r->position;
        r->to->force = r->impulses[JOINT_IMPULSES - 1];
        memcpy(r->to->impulses, r->impulses, sizeof r->to->impulses);
    }
}
