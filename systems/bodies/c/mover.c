/* The mover's side in the world: from an entity to a character, and back. */
#include "entities.h"

#include <stdio.h>

#include "slide.h"

enum { DT = ENTITY_LINKS, GRAVITY };
/* The limit on Mover.max_slope, in radians. */
#define STEEPEST 1.5

/* A Taylor series, which has the same bits everywhere. Up to STEEPEST it is good to 1e-10. */
static double cosine(double angle) {
    double sum = 1;
    for (int n = 14; n > 0; n -= 2) sum = 1 - sum * angle * angle / (n * (n - 1));
    return sum;
}

static int64_t name_of(const scene *s, int32_t match, int32_t shape) {
    return shape == NO_SHAPE ? NOBODY : name_in(match, collider_of(s, match, shape));
}

/* A character, and what it takes to get from a shape in its way to an entity. */
typedef struct {
    character character; /* first, so that a pointer to it is one to the whole */
    const rule_run *run;
    const rule_word *links;
    const scene *scene;
    int32_t match;
    double dt;
} character_in_world;

/* Scenery stands still. Any other platform is taken to have come as far as its Velocity says; or if it has
 * none, since a game may move it in any way, half the character's size. */
static one_way one_way_of(const character *c, int32_t shape) {
    const character_in_world *in = (const character_in_world *)c;
    const collider_ref *collider = collider_of(in->scene, in->match, shape);
    one_way platform = {one_way_side(in->run, in->links, collider, c->up), 0};
    if (!is_one_way(platform) || shape < in->scene->scenery) return platform;
    const float *velocity = vector_of(entity_of(in->run, collider), in->links + VELOCITY_KIND);
    platform.rise = c->size / 2;
    if (velocity) platform.rise = lesser(greater(v_dot(v_load(velocity), platform.side), 0), FASTEST) * in->dt;
    return platform;
}

static bool check_mover(rule_run *run, const scene *s, int32_t shape, entity e, const mover_record *mover) {
    solid own;
    solid_load_as(&own, collider_of(s, run->match, shape)->shape->kind, &s->shapes, (size_t)shape);
    return check_solid(run, e, &own) &&
           check_numbers(run, "Mover.max_step", &e, &mover->max_step, 1, 0, LARGEST_SIZE) &&
           check_numbers(run, "Mover.max_slope", &e, &mover->max_slope, 1, 0, STEEPEST) &&
           check_numbers(run, "Mover.push", &e, &mover->push, 1, 0, STRONGEST);
}

/* How far the ground has taken the point under the character since it last stood there. */
static vec ground_carry(const character *c, const mover_record *mover, int32_t ground) {
    const bc_shapes *shapes = c->forest->shapes;
    const float *position = shapes->position + 3 * ground, *rotation = shapes->rotation + 4 * ground;
    vec carry = v_sub(v_load(position), v_load(mover->ground_position));
    bool turned = false;
    for (int i = 0; i < 4; i++) turned |= rotation[i] != mover->ground_rotation[i];
    if (turned) {
        vec then[3], now[3];
        rotation_axes(mover->ground_rotation, then);
        rotation_axes(rotation, now);
        vec feet = v_along(c->solid.centre, c->up, -c->solid.radius - c->solid.half.e[1]);
        vec arm = v_sub(feet, v_load(mover->ground_position));
        carry = v_add(carry, v_sub(to_world(now, to_local(then, arm)), arm));
    }
    /* If a game has written nonsense to Mover.ground_position, the ground carries nothing. */
    return v_length(carry) <= FASTEST ? carry : v_make(0, 0, 0);
}

static void record_touches(const scene *s, int32_t match, const move_state *p, mover_record *mover) {
    const vec none = v_make(0, 0, 0);
    const touch *wall = p->wall_count ? p->walls + p->wall_count - 1 : NULL;
    int32_t ground = p->ground.shape;
    assert(p->wall_count <= MOST_TOUCHES && (ground == NO_SHAPE || v_is_unit(p->ground.normal)));
    mover->standing = ground != NO_SHAPE;
    mover->ground = name_of(s, match, ground);
    mover->wall = name_of(s, match, wall ? wall->shape : NO_SHAPE);
    v_store(mover->ground_normal, mover->standing ? p->ground.normal : none);
    v_store(mover->wall_normal, wall ? wall->normal : none);
    if (!mover->standing) return;
    memcpy(mover->ground_position, s->shapes.position + 3 * ground, sizeof mover->ground_position);
    memcpy(mover->ground_rotation, s->shapes.rotation + 4 * ground, sizeof mover->ground_rotation);
}

/* Give each body that stopped the character the impulse that brings it up to the character's speed,
 * or as much of it as Mover.push allows. A body with parts is taken to have the mass of the one part that
 * is pushed, unless it states its mass. A body with bad values is left for `simulate` to name. */
static void push_bodies(const rule_run *run, const rule_word *links, const scene *s, int32_t match,
                        const character *c, const move_state *p, vec velocity, double most) {
    for (const touch *wall = p->walls; wall < p->walls + p->wall_count; wall++) {
        entity e = entity_of(run, collider_of(s, match, wall->shape));
        const int64_t *parents = (const void *)ecs_column(e.table, ECS_CHILD_OF);
        bool is_part = parents && ecs_has(e.table, (int32_t)links[PART_KIND].integer);
        int32_t owner = is_part ? scene_find(s, match, parents[e.row]) : wall->shape;
        if (owner == NO_SHAPE) continue;
        e = entity_of(run, collider_of(s, match, owner));
        body_record *pushed = component_of(e, links + BODY_KIND, sizeof *pushed);
        const float *own = vector_of(e, links + VELOCITY_KIND);
        vec way = level_part(v_mul(wall->normal, -1), c->up);
        if (!pushed || !own || pushed->kinematic || e.table->scenery || v_dot(way, way) < 0.01) continue;
        solid shape;
        solid_load(&shape, &s->shapes, (size_t)wall->shape);
        way = v_div(way, v_length(way));
        double wanted = mass_of_body(pushed, &shape) * v_dot(v_sub(velocity, v_load(own)), way) -
                        v_dot(v_load(pushed->impulse), way);
        if (wanted > 0 && v_dot(velocity, way) > 0)
            v_store(pushed->impulse, v_along(v_load(pushed->impulse), way, lesser(wanted, most)));
    }
}

/* Move one shape of the loaded match, and return what is left of its velocity. */
static vec move(const rule_run *run, const rule_word *links, scene *s, int32_t match, int32_t shape,
                mover_record *mover, vec velocity, double dt, vec gravity) {
    const collider_ref *collider = collider_of(s, match, shape);
    assert(shape >= s->scenery && dt > 0);
    double pull = v_length(gravity);
    character_in_world in = {.run = run, links, s, match, dt};
    character *c = &in.character;
    *c = (character){
        .forest = &s->forest, .shape = shape, .nearby = &s->obstacles,
        .up = pull > 0 ? v_div(gravity, -pull) : gravity,
        .one_way_of = one_way_of, .dropping = drops_through(entity_of(run, collider), links),
        .max_step = mover->max_step, .slope_cosine = cosine(mover->max_slope) - 1e-5,
    };
    solid_load_as(&c->solid, collider->shape->kind, &s->shapes, (size_t)shape);
    c->size = thickness_of(&c->solid);
    int32_t ground = mover->standing && pull > 0 ? scene_find(s, match, mover->ground) : NO_SHAPE;
    if (ground == shape || (ground != NO_SHAPE && s->shapes.kind[ground] == BC_DISABLED))
        ground = NO_SHAPE;
    /* Scenery carries nobody, even if a reload of its map has moved it. */
    vec carry = ground < s->scenery ? v_make(0, 0, 0) : ground_carry(c, mover, ground);

    velocity = v_along(velocity, gravity, dt);
    move_state p = character_move(c, ground, carry, v_mul(velocity, dt));
    if (c->nearby->status) return velocity;
    float *position = (float *)collider->position;
    v_store(position, v_add(v_load(position), v_sub(p.at, c->solid.centre)));
    scene_update(s, match, shape);
    record_touches(s, match, &p, mover);
    push_bodies(run, links, s, match, c, &p, velocity, mover->push * dt);
    return character_deflect(c, &p, velocity);
}

/* Check a match's movers, or else move them, the oldest first. */
static int visit_movers(rule_run *run, scene *s, int32_t match, bool checking) {
    const rule_word *links = run->links;
    vec gravity = v_make(links[GRAVITY].real, links[GRAVITY + 1].real, links[GRAVITY + 2].real);
    bool loaded = false;
    for (int32_t i = s->first[match]; i < s->first[match + 1]; i++) {
        entity e = entity_of(run, s->colliders + i);
        mover_record *mover = component_of(e, links + MOVER_KIND, sizeof *mover);
        if (!mover) continue;
        run->match = match;
        int fault = checking ? RULE_OK : scene_meter_query(run, s);
        if (fault) return fault;
        if (!loaded && !check_scene(run, s, match)) return RULE_REFUSED;
        loaded = true;
        float *velocity = vector_of(e, links + VELOCITY_KIND);
        int32_t shape = s->scenery + i - s->first[match];
        if (checking) {
            if (check_mover(run, s, shape, e, mover) &&
                check_numbers(run, "Velocity", &e, velocity, 3, -FASTEST, FASTEST))
                continue;
            return RULE_REFUSED;
        }
        v_store(velocity, move(run, links, s, match, shape, mover, v_load(velocity), links[DT].real,
                               gravity));
        if (s->obstacles.status) return RULE_NO_MEMORY;
    }
    return RULE_OK;
}

int bodies_move_characters(rule_run *run) {
    scene *s = scene_of(run, run->links);
    if (!s) return RULE_NO_MEMORY;
    int fault = check_complete(run, run->links, MOVER_KIND, VELOCITY_KIND) ? RULE_OK : RULE_REFUSED;
    for (int checking = 1; checking >= 0; checking--)
        for (int32_t match = OUTSIDE_MATCHES; !fault && match < run->match_count; match++)
            if (is_masked_in(run, match)) fault = visit_movers(run, s, match, checking);
    return fault;
}

static bool check_words(rule_run *run, const char *what, const rule_word *words, int count,
                        double low, double high) {
    for (int i = 0; i < count; i++)
        if (!(words[i].real >= low && words[i].real <= high))
            return refuse_numbers(run, what, NULL, words[i].real, low, high);
    return true;
}

int bodies_move_and_slide(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    const rule_word *serial = in, *velocity = in + 1, *dt = in + 4, *gravity = in + 5;
    scene *s = scene_of(run, links);
    float *left = out[0].pointer = run->allocate(run, 3 * sizeof *left);
    out[1].integer = 1;
    int fault = s && left ? scene_meter_query(run, s) : RULE_NO_MEMORY;
    if (fault) return fault;
    if (!check_words(run, "velocity", velocity, 3, -FASTEST, FASTEST) ||
        !check_words(run, "dt", dt, 1, SHORTEST_TICK, LONGEST_TICK) ||
        !check_words(run, "gravity", gravity, 3, -STRONGEST_GRAVITY, STRONGEST_GRAVITY) ||
        !check_scene(run, s, run->match))
        return RULE_REFUSED;
    int32_t shape = scene_find(s, run->match, serial->integer);
    const collider_ref *collider = shape >= s->scenery ? collider_of(s, run->match, shape) : NULL;
    entity e = collider ? entity_of(run, collider) : (entity){NULL, 0};
    mover_record *mover = collider ? component_of(e, links + MOVER_KIND, sizeof *mover) : NULL;
    if (!mover) {
        snprintf(run->message, sizeof run->message,
                 "no entity of the match with serial %lld has Mover, Position, Shape and Collider",
                 (long long)serial->integer);
        return RULE_REFUSED;
    }
    if (!check_mover(run, s, shape, e, mover)) return RULE_REFUSED;
    v_store(left, move(run, links, s, run->match, shape, mover,
                       v_make(velocity[0].real, velocity[1].real, velocity[2].real), dt->real,
                       v_make(gravity[0].real, gravity[1].real, gravity[2].real)));
    return s->obstacles.status ? RULE_NO_MEMORY : RULE_OK;
}
