/* From entities to actors, with the checks on the way. */
#include "dormant.h"
#include "rotations.h"
#include "world/gather.h"

#define EVERY(value) {value, value, value}
#define FIELD(field, count) {"Body." #field, offsetof(body_record, field) / sizeof(float), count}

static bool check_body(rule_run *run, entity e, const body_record *b) {
    enum { NUMBERS = offsetof(body_record, surroundings) / sizeof(float) };
    static const union { body_record record; float numbers[NUMBERS]; }
        LOW = {{.gravity_scale = -1e3f, EVERY(-STRONGEST), EVERY(-STRONGEST), EVERY(-STRONGEST), EVERY(-STRONGEST)}},
        HIGH = {{.mass = HEAVIEST, .density = STRONGEST, .friction = 100, .bounce = 1, .rolling_resistance = 1,
                 .damping = 1e6f, .angular_damping = 1e6f, .gravity_scale = 1e3f, EVERY(STRONGEST),
                 EVERY(STRONGEST), EVERY(STRONGEST), EVERY(STRONGEST), .rest = STRONGEST}};
    static const struct { const char *name; size_t first; int count; } FIELDS[] = {
        FIELD(mass, 1), FIELD(density, 1), FIELD(friction, 1), FIELD(bounce, 1), FIELD(rolling_resistance, 1),
        FIELD(damping, 1), FIELD(angular_damping, 1), FIELD(gravity_scale, 1), FIELD(force, 3),
        FIELD(torque, 3), FIELD(impulse, 3), FIELD(angular_impulse, 3), FIELD(rest, 1),
    };
    const float *numbers = (const float *)b;
    int32_t valid = 0; /* Counting, with no branch, becomes vector instructions. */
    for (int i = 0; i < NUMBERS; i++) valid += (numbers[i] >= LOW.numbers[i]) & (numbers[i] <= HIGH.numbers[i]);
    for (size_t i = 0; valid < NUMBERS && i < sizeof FIELDS / sizeof *FIELDS; i++) {
        size_t at = FIELDS[i].first;
        if (!check_numbers(run, FIELDS[i].name, &e, numbers + at, FIELDS[i].count, LOW.numbers[at], HIGH.numbers[at]))
            return false;
    }
    return b->locked < 2 * LOCK_SPIN_Z || refuse_entity(run, "Body.locked", e, "has a bit that is no Lock");
}

static inline bool has_kind(const step *s, entity e, int link) {
    return ecs_has(e.table, (int32_t)s->run->links[link].integer);
}

static inline void take_material(actor *a, body_record *b) {
    a->body = b;
    a->friction = b ? b->friction : 0;
    a->bounce = b ? b->bounce : 0;
    a->rolling_resistance = b ? b->rolling_resistance : 0;
}

/* Add an actor as fixed and alone. Each field is set by itself: gcc clears a whole record with a slow `rep stos`. */
static inline actor *new_actor(step *s, const collider_ref *collider, entity e, int64_t name) {
    actor *a = list_add(&s->actors, sizeof *a);
    if (!a) return NULL;
    const bc_collider_record *record = collider->collider;
    a->collider = collider;
    a->name = name;
    a->channel = record->disabled ? 0 : record->filter.channel;
    a->block = record->disabled ? 0 : record->filter.block;
    a->slot = FIXED_SLOT;
    a->role = FIXED;
    a->sleep_state = AWAKE;
    a->is_part = a->touched = a->slow = a->started = a->joined = a->driven = a->watched = a->weighs = false;
    a->selective = a->one_way = has_kind(s, e, ONE_WAY_KIND);
    a->drops = drops_through(e, s->run->links);
    a->travel = v_make(0, 0, 0);
    a->margin = a->fixed_depth = a->shift[0] = a->shift[1] = a->shift[2] = 0;
    a->velocity = a->spin = NULL;
    a->mass = a->speed_squared_gain = 0;
    a->last_neighbour = a->last_surface = a->owner = a->ground = a->assembly = a->result = a->first_joint = NOBODY;
    a->island = (int32_t)s->actors.count - 1;
    a->joint_count = 0;
    take_material(a, component_of(e, s->run->links + BODY_KIND, sizeof(body_record)));
    return a;
}

static inline void measure(actor *a, const float *rotation) {
    a->size = (float)thickness_of(&a->solid);
    a->reach = (float)(v_length(a->solid.half) + a->solid.radius);
    a->plane = is_upright(rotation) ? (float)a->solid.centre.e[2] : NAN;
}

/* Load the solid of one of a match's own colliders, at a position and rotation. False: it is invalid. */
static inline bool load_solid(step *s, actor *a, const float *position, const float *rotation) {
    const collider_ref *c = a->collider;
    int32_t kind, place = 0;
    float size[3], centre[3], turn[4];
    bc_filter filter;
    bc_shapes one = {1, &kind, size, centre, turn, .filter = &filter, .polygon_of = &place};
    if (c->polygon) one.polygons = list_add(&s->polygons, sizeof(bc_polygon));
    if (!gather_shape(c->shape, c->polygon, c->collider, position, rotation, s->scene->largest, &one, 0)) return false;
    solid_load_as(&a->solid, c->shape->kind, &one, 0);
    measure(a, rotation);
    return true;
}

static inline bool check_mass(rule_run *run, entity e, const actor *a) {
    return (a->mass >= LIGHTEST && a->mass <= HEAVIEST) ||
           refuse_numbers(run, a->body->mass > 0 ? "Body.mass" : "Body.density times the volume", &e, a->mass, LIGHTEST,
                          HEAVIEST);
}

/* A box with depth may part from another along z, and so is not solved in the plane. */
static inline bool has_depth(const solid *s) { return s->half.e[2] > 0; }

static inline bool take_role(step *s, actor *a, entity e) {
    rule_run *run = s->run;
    const body_record *b = a->body;
    a->velocity = vector_of(e, run->links + VELOCITY_KIND);
    a->spin = vector_of(e, run->links + SPIN_KIND);
    if ((a->velocity && !check_numbers(run, "Velocity", &e, a->velocity, 3, -FASTEST, FASTEST)) ||
        (a->spin && !check_numbers(run, "Spin", &e, a->spin, 3, -FASTEST, FASTEST)))
        return false;
    if (!b || b->kinematic) {
        a->role = is_zero(a->velocity) && is_zero(a->spin) ? FIXED : MOVING;
        if ((a->velocity && a->velocity[2] != 0) || !is_upright(a->spin)) a->plane = NAN;
        return true;
    }
    a->role = DYNAMIC;
    if ((b->locked & LOCK_PLANE) != LOCK_PLANE || has_depth(&a->solid)) a->plane = NAN;
    if (!(a->size >= SMALLEST_SIZE && a->reach <= LARGEST_SIZE) && !check_solid(run, e, &a->solid)) return false;
    a->mass = mass_of_body(b, &a->solid);
    return check_mass(run, e, a);
}

static inline uint8_t own_sleep_state(const step *s, const actor *a) {
    const body_record *b = a->body;
    if (!s->sleeps || (!b->asleep && b->rest < TIME_TO_SLEEP)) return AWAKE;
    if (!is_zero(b->force) || !is_zero(b->torque) || !is_zero(b->impulse) || !is_zero(b->angular_impulse))
        return AWAKE;
    if (b->asleep) return is_zero(a->velocity) && is_zero(a->spin) ? ASLEEP : AWAKE;
    return is_slow(s, a) ? DROWSY : AWAKE;
}

static inline void note_rectangle(actor *a) {
    const solid *own = &a->solid;
    a->is_rectangle = !isnan(a->plane) && !own->polygon && own->half.e[0] > 0 && own->half.e[1] > 0 && !a->one_way;
    if (!a->is_rectangle) return;
    bool dynamic = a->role == DYNAMIC;
    a->rectangle = (rectangle){
        {(float)own->centre.e[0], (float)own->centre.e[1]}, {(float)own->axis[0].e[0], (float)own->axis[0].e[1]},
        {(float)own->half.e[0], (float)own->half.e[1]}, a->margin, dynamic ? (float)SLOP * a->size : INFINITY,
        {(float)a->travel.e[0], (float)a->travel.e[1]}, a->body ? a->friction : -1, a->bounce,
        {a->shift[0], a->shift[1]}, FASTEST_PUSH * a->reach, !dynamic,
    };
}

/* Set an actor's travel, margin and box. A body that may sleep is taken to stand still, so that falling
 * asleep does not change its neighbours. */
static inline void predict_travel(const step *s, actor *a, const actor *owner) {
    double margin = a->role == DYNAMIC ? 2 * SLOP * a->size : 0;
    if (a->sleep_state != AWAKE) {
        margin += s->pull * fabs(a->body->gravity_scale) * s->dt * s->dt;
    } else if (a->role != FIXED) {
        const motion *m = &owner->motion;
        double turn = v_sum(v_abs(v_load(m->spin))) * s->dt;
        /* The solver's last pass looks a substep beyond the tick. */
        a->travel = v_mul(v_load(m->velocity), s->dt + 1.5 * s->substep);
        margin += v_sum(v_abs(v_load(m->gain))) * s->substeps * s->dt +
                  (a->reach - a->solid.radius + v_sum(v_abs(v_load(a->shift)))) * lesser(turn, 1);
    }
    a->margin = (float)greater(margin, 0);
    const solid *own = &a->solid;
    vec arms[3] = {v_abs(own->axis[0]), v_abs(own->axis[1]), v_abs(own->axis[2])}, extent = to_world(arms, own->half);
    for (int k = 0; k < 3; k++) {
        double reach = extent.e[k] + own->radius + margin + fabs(own->centre.e[k]) * 0x1p-23;
        a->box.low[k] = (float)(own->centre.e[k] + lesser(a->travel.e[k], 0) - reach);
        a->box.high[k] = (float)(own->centre.e[k] + greater(a->travel.e[k], 0) + reach);
    }
    note_rectangle(a);
}

static inline void start_actor(const step *s, actor *a) {
    if (a->role != FIXED && a->sleep_state == AWAKE) start_motion(s, a);
    predict_travel(s, a, a);
}

int add_scenery(step *s, int32_t match, int32_t shape) {
    const collider_ref *collider = s->scene->colliders + shape;
    entity e = entity_of(s->run, collider);
    actor *a = new_actor(s, collider, e, name_in(match, collider));
    if (!a) return RULE_NO_MEMORY;
    solid_load(&a->solid, &s->scene->shapes, (size_t)shape);
    measure(a, collider->rotation);
    note_rectangle(a);
    return !a->body || check_body(s->run, e, a->body) ? RULE_OK : RULE_REFUSED;
}

static inline int32_t *place_of_name(const step *s, int64_t name) {
    int32_t *places = s->by_name.items;
    uint64_t wrap = (uint64_t)s->by_name.count - 1, at = (uint64_t)name + ((uint64_t)name >> 4) * 0x9E3779B1u;
    while (places[at & wrap] != NOBODY && actor_at(s, places[at & wrap])->name != name) at += 17;
    return places + (at & wrap);
}

int index_actors(step *s, const loaded_match *m) {
    if (s->by_name.count) return RULE_OK;
    int64_t size = 4;
    while (size < 3 * (int64_t)(m->end - m->first)) size *= 2;
    if (!list_room(&s->by_name, sizeof(int32_t), size)) return RULE_NO_MEMORY;
    memset(s->by_name.items, NOBODY, (size_t)(s->by_name.count = size) * sizeof(int32_t));
    for (int32_t i = m->first; i < m->end; i++) *place_of_name(s, actor_at(s, i)->name) = i;
    return RULE_OK;
}

int32_t find_actor(const step *s, int64_t name) { return *place_of_name(s, name); }

static int load_part(step *s, actor *a) {
    rule_run *run = s->run;
    entity e = entity_of(run, a->collider);
    const int64_t *parents = (const void *)ecs_column(e.table, ECS_CHILD_OF);
    const float *density = component_of(e, run->links + PART_KIND, sizeof *density);
    const float *local = component_of(e, run->links + LOCAL_KIND, 7 * sizeof *local);
    if (parents) a->owner = find_actor(s, parents[e.row]);
    if (parents && a->owner == NOBODY && is_dormant(s, parents[e.row])) return DORMANT_NEEDED;
    actor *owner = a->owner == NOBODY ? NULL : actor_at(s, a->owner);
    if (!local) return refusal(s, "Part", e, "needs a Local beside it");
    if (!a->collider->rotation) return refusal(s, "Part", e, "needs a Rotation beside it");
    if (a->body || has_kind(s, e, MOVER_KIND))
        return refusal(s, "Part", e, "is beside a Body or a Mover; it can have only one of them");
    if (!owner || owner->is_part || !owner->body)
        return refusal(s, "Part", e, "must be the child of an entity with a Body");
    if (is_zero_quaternion(local + 3)) return refusal(s, "Part", e, "has a zero quaternion in its Local");
    if (!check_numbers(run, "Part.density", &e, density, 1, 0, STRONGEST) ||
        !check_numbers(run, "Local", &e, local, 7, -LARGEST_SIZE, LARGEST_SIZE))
        return RULE_REFUSED;
    float position[3], rotation[4];
    place_part(owner->collider->position, owner->collider->rotation, local, position, rotation);
    if (!load_solid(s, a, position, rotation)) {
        if (!check_scene(run, s->scene, run->match)) return RULE_REFUSED;
        return refusal(s, "Part", e, "is too far from the origin");
    }
    if (!check_solid(run, e, &a->solid)) return RULE_REFUSED;
    a->role = owner->role;
    a->sleep_state = owner->sleep_state;
    a->drops = owner->drops;
    if (isnan(owner->plane) || (a->role == DYNAMIC && has_depth(&a->solid))) a->plane = NAN;
    return a->role == DYNAMIC ? add_part_mass(s, owner, &a->solid, *density) : RULE_OK;
}

/* A character with a Weight rides the body that it stands on. */
static int load_rider(step *s, actor *a) {
    entity e = entity_of(s->run, a->collider);
    const mover_record *mover = component_of(e, s->run->links + MOVER_KIND, sizeof *mover);
    const float *mass = component_of(e, s->run->links + WEIGHT_KIND, sizeof *mass);
    if (!check_numbers(s->run, "Weight.mass", &e, mass, 1, 0, HEAVIEST)) return RULE_REFUSED;
    int32_t ground = mover->standing && *mass > 0 ? find_actor(s, mover->ground) : NOBODY;
    if (ground == NOBODY)
        return mover->standing && !a->watched && is_dormant(s, mover->ground) ? DORMANT_NEEDED : RULE_OK;
    actor *owner = owner_of(s, actor_at(s, ground));
    if (owner->role != DYNAMIC) return RULE_OK;
    a->ground = (int32_t)(owner - actor_at(s, 0));
    a->selective = true;
    vec feet = v_along(a->solid.centre, s->up, -solid_reach(&a->solid, v_mul(s->up, -1)));
    int fault = add_rider_mass(s, owner, feet, *mass);
    if (!fault) start_actor(s, owner);
    return fault;
}

/* Load the parts and riders that s->late lists. They change their bodies' masses, so each such body starts again. */
static int assemble(step *s, loaded_match *m) {
    const int32_t *first = s->late.items, *end = first + s->late.count;
    int fault = s->late.status ? RULE_NO_MEMORY : index_actors(s, m);
    for (const int32_t *i = first; !fault && i < end; i++)
        if (actor_at(s, *i)->is_part) fault = load_part(s, actor_at(s, *i));
    for (actor *a = actor_at(s, m->first); !fault && m->has_parts && a < actor_at(s, m->end); a++) {
        if (a->assembly == NOBODY) continue;
        close_assembly(s, a);
        if (!check_mass(s->run, entity_of(s->run, a->collider), a)) return RULE_REFUSED;
        start_actor(s, a);
    }
    for (const int32_t *i = first; !fault && i < end; i++)
        if (!actor_at(s, *i)->is_part) fault = load_rider(s, actor_at(s, *i));
    for (const int32_t *i = first; !fault && i < end; i++) {
        actor *a = actor_at(s, *i), *owner = owner_of(s, a);
        if (!a->is_part) continue;
        take_material(a, owner->body);
        v_store(a->shift, v_sub(a->solid.centre, centre_of_mass(owner)));
        predict_travel(s, a, owner);
    }
    return fault;
}

/* Name the first invalid collider of a match or of the scenery. There must be one. */
static int refuse_scene(step *s, const loaded_match *m) {
    check_scene(s->run, s->scene, m->match);
    return RULE_REFUSED;
}

static inline int add_actor(step *s, loaded_match *m, const collider_ref *collider, int64_t name) {
    rule_run *run = s->run;
    entity e = entity_of(run, collider);
    int32_t index = (int32_t)s->actors.count;
    actor *a = new_actor(s, collider, e, name);
    if (!a) return RULE_NO_MEMORY;
    a->watched = s->dormant && comes_next(&s->dormant->watched, name);
    if (has_kind(s, e, PART_KIND)) {
        m->has_parts = a->is_part = a->selective = true;
        list_append(&s->late, sizeof index, &index);
        return RULE_OK;
    }
    if (!load_solid(s, a, collider->position, collider->rotation)) return refuse_scene(s, m);
    if (a->body && !check_body(run, e, a->body)) return RULE_REFUSED;
    /* A character's velocity is where it wants to go. The mover pushes bodies itself, with a limited force. */
    const mover_record *mover = component_of(e, run->links + MOVER_KIND, sizeof *mover);
    if (mover && a->body) return refusal(s, "Body", e, "is beside a Mover; it can have only one of them");
    a->weighs = mover && has_kind(s, e, WEIGHT_KIND);
    if (a->weighs) list_append(&s->late, sizeof index, &index);
    if (!mover && !take_role(s, a, e)) return RULE_REFUSED;
    if (a->role == DYNAMIC) a->sleep_state = own_sleep_state(s, a);
    m->may_sleep |= a->sleep_state != AWAKE;
    start_actor(s, a);
    return RULE_OK;
}

int add_actors(step *s, loaded_match *m) {
    const scene *in = s->scene;
    if (!in->valid_scenery) return refuse_scene(s, m);
    list_reset(&s->late);
    list_reset(&s->by_name);
    const collider_ref *each = in->colliders + in->first[m->match], *end = in->colliders + in->first[m->match + 1];
    for (; each < end; each++) {
        if (s->dormant && (each = skip_dormant(s->dormant, each)) == end) break;
        int fault = add_actor(s, m, each, each->serial);
        if (fault) return fault;
    }
    m->end = (int32_t)s->actors.count;
    return s->late.count || s->late.status ? assemble(s, m) : RULE_OK;
}
