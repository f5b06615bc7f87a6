/* How to find a collider's components, and how to refuse bad ones. */
#ifndef BODIES_ENTITIES_H
#define BODIES_ENTITIES_H
#include "bodies.h"
#include "world.h"
#include "world/scene.h"

enum {
    POSITION_KIND = SCENE_LINKS, SHAPE_KIND, COLLIDER_KIND, VELOCITY_KIND, ROTATION_KIND, SPIN_KIND,
    MOVER_KIND, BODY_KIND, POLYGON_KIND, ONE_WAY_KIND, DROP_THROUGH_KIND, PART_KIND, ENTITY_LINKS
};
enum { NOBODY = -1 };

/* The ranges of the values that bodies and movers accept. */
#define SMALLEST_SIZE 1e-4
#define LARGEST_SIZE 1e6
#define FASTEST 1e9
#define LIGHTEST 1e-9f
#define HEAVIEST 1e12f
#define STRONGEST 1e15f
#define STRONGEST_GRAVITY 1e6
#define SHORTEST_TICK 1e-5
#define LONGEST_TICK 1.0

enum { LOCK_X = 1, LOCK_SPIN_X = 8, LOCK_SPIN_Z = 32, LOCK_PLANE = 4 | 8 | 16 };

/* rigid/masses.c: return Body.mass, or if it is 0, the density times the solid's volume. */
double mass_of_body(const body_record *record, const solid *s);

/* A collider's table and row. */
typedef struct { const ecs_table *table; size_t row; } entity;

static inline entity entity_of(const rule_run *run, const collider_ref *collider) {
    const ecs_world *world = run->world;
    const ecs_slot *slot = world->slots + (*collider->id & ((INT64_C(1) << ECS_SLOT_BITS) - 1));
    assert(slot->id == *collider->id && slot->row < world->numbered[slot->table]->count);
    return (entity){world->numbered[slot->table], (size_t)slot->row};
}

/* Return the number by which a match's records name a collider: its serial, or outside matches its id. */
static inline int64_t name_in(int32_t match, const collider_ref *collider) {
    return match == OUTSIDE_MATCHES ? *collider->id : collider->serial;
}

/* Return an entity's component, or NULL if it has none. */
static inline void *component_of(entity e, const rule_word *kind, size_t size) {
    char *column = ecs_column(e.table, (int32_t)kind->integer);
    return column ? column + e.row * size : NULL;
}

static inline float *vector_of(entity e, const rule_word *kind) {
    return component_of(e, kind, 3 * sizeof(float));
}

/* A vector that is NULL counts as zero. */
static inline bool is_zero(const float *v) { return !v || (v[0] == 0 && v[1] == 0 && v[2] == 0); }
static inline bool is_zero_quaternion(const float *q) { return is_zero(q) && q[3] == 0; }

static inline bool is_masked_in(const rule_run *run, int32_t match) {
    return !run->mask || run->mask[match];
}

static inline bool filters_block(const bc_filter *a, const bc_filter *b) {
    return (a->block & b->channel) | (b->block & a->channel);
}

/* The least of a solid's radius and half extents, or a polygon's thickness. A rectangle's depth does not count. */
static inline double thickness_of(const solid *s) {
    if (s->polygon) return s->polygon->thickness;
    if (s->radius > 0) return s->radius;
    const double *half = s->half.e;
    return lesser(lesser(half[0], half[1]), half[2] > 0 ? half[2] : half[0]);
}

/* Return the unit vector, in the world, to the one side on which a collider is solid; or zero if it is solid on
 * every side. `up` is a unit vector against gravity, or zero. */
vec one_way_side(const rule_run *run, const rule_word *links, const collider_ref *collider, vec up);

/* A one-way platform stops what touches it within 60 degrees of its solid side. */
#define ONE_WAY_COSINE 0.499

static inline bool drops_through(entity e, const rule_word *links) {
    const uint8_t *active = component_of(e, links + DROP_THROUGH_KIND, sizeof *active);
    return active && *active;
}

/* A refuse_ function, and a check_ function that fails, puts the cause in `run->message` and returns false. */
bool refuse_entity(rule_run *run, const char *what, entity owner, const char *cause);
bool refuse_numbers(rule_run *run, const char *what, const entity *owner, double value, double low,
                    double high);
/* Check that numbers are from `low` to `high`. `owner` is NULL for an argument, which is no entity's. */
static inline bool check_numbers(rule_run *run, const char *what, const entity *owner,
                                 const float *values, int count, double low, double high) {
    for (int i = 0; i < count; i++)
        if (!(values[i] >= (float)low && values[i] <= (float)high))
            return refuse_numbers(run, what, owner, values[i], low, high);
    return true;
}
/* Check that a body's or a character's solid is neither too thin nor too large. */
bool check_solid(rule_run *run, entity owner, const solid *s);
/* Check that each entity with the kind at `link` also has the kinds at the links from POSITION_KIND to
 * `last`. Scenery is exempt, and a Polygon stands for a Shape. */
bool check_complete(rule_run *run, const rule_word *links, int link, int last);
/* Load a match's colliders, and name the first that is invalid. */
bool check_scene(rule_run *run, scene *s, int32_t match);

#endif
