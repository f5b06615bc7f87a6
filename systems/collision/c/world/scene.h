/* A scene is a world's colliders as one set of shapes, with their index and the memory that
 * `collide`, bodies and rules' queries work in. It lasts from tick to tick, but only as a cache: no
 * result depends on what it held before. */
#ifndef BC_SCENE_H
#define BC_SCENE_H
#include "broadphase.h"
#include "natives.h"
#include "world.h"

/* The links start with the queries of colliders, which natives.h lists. */
enum { SCENE_QUERIES = 4, FIRST_POLYGON_QUERY = 2, LARGEST_LINK = SCENE_QUERIES, SCENE_LINKS };
enum { OUTSIDE_MATCHES = -1, NO_SHAPE = -1 };

/* Where a collider's components lie. Outside matches, its id serves as its serial. */
typedef struct {
    const float *position, *rotation;
    const bc_shape_record *shape;     /* for a polygon, the kind BC_POLYGON and no size */
    const bc_polygon_record *polygon; /* NULL for any other kind */
    const bc_collider_record *collider;
    int64_t serial;
    const int64_t *id;
} collider_ref;

typedef struct {
    /* The scenery's colliders, those outside matches, and then each match's, all from the oldest.
     * Match m has those from first[m] up to first[m + 1], and m may be OUTSIDE_MATCHES. The versions
     * are the world's when the colliders, and the scenery's, were last listed. */
    uint64_t version, scenery_version;
    const collider_ref *colliders;
    const int32_t *first;

    /* The first `scenery` shapes are the scenery, in a group for each level. After them, as the forest's
     * dynamic shapes, come those of the one match that is loaded. */
    bc_shapes shapes;
    int32_t scenery, capacity, scenery_polygons;
    int32_t most_present; /* the most scenery that a match has on any one level */
    bool scenery_indexed, valid_scenery; /* whether the scenery is indexed; whether all of it is valid */
    float largest;
    forest forest;

    /* The step and match whose shapes scene_refresh need not load again. The epoch is 0 for none. */
    uint64_t loaded_epoch;
    int32_t loaded_match;

    contact_search search;
    bc_list collider_list, first_list, shape_arrays, polygons, table_columns, journal;
    bc_list contacts, hits, overlaps, obstacles, scratch;

    int64_t trail_count;
    bc_trail trails[BC_TRAILS];
} scene;

/* Return the world's scene as it was last left, or NULL for no memory. */
scene *scene_kept(rule_run *run);
/* Return the world's scene, up to date with which entities have colliders; or NULL for no memory. */
scene *scene_of(rule_run *run, const rule_word *links);
/* For a scene that the caller owns, zeroed at first: list the world's colliders if they have changed,
 * with room for the shapes of all matches at once. Returns false for no memory. */
bool scene_list_all(scene *s, rule_run *run, const rule_word *links);
/* Free all that a scene points to. */
void scene_close(void *s);

/* Return the forest's group for the level that a match is on now. */
static inline int32_t level_group_of(const rule_run *run, int32_t match) {
    return match == OUTSIDE_MATCHES ? BC_SHARED : group_of_level(ecs_level_of(run->world, rule_match_id(run, match)));
}
/* Make searches of the scenery, and scene_find, keep to a match's level. Loading a match does this too. */
static inline void scene_enter_level(scene *s, const rule_run *run, int32_t match) {
    s->forest.level = level_group_of(run, match);
}

/* Copy colliders, as they stand, to the shapes after the scenery. Returns false if one of them, or of
 * the scenery, is invalid. */
bool scene_load_range(scene *s, int32_t first, int32_t end);
static inline bool scene_load(scene *s, const rule_run *run, int32_t match) {
    scene_enter_level(s, run, match);
    return scene_load_range(s, s->first[match], s->first[match + 1]);
}
/* As scene_load. But if the running step has loaded the match already, copy only the colliders that
 * `run->journal` says a rule has written to since. */
bool scene_refresh(scene *s, rule_run *run, int32_t match);
/* Copy one collider of the loaded match again, after a native has moved it. */
void scene_update(scene *s, int32_t match, int32_t shape);
/* Return the first invalid shape, of the scenery or of those loaded from `match` on. There must be one. */
int32_t scene_first_invalid(scene *s, int32_t match);
/* Return what is wrong with a collider's polygon; or NULL, if nothing is or it has none. */
static inline const char *polygon_fault(const scene *s, const collider_ref *collider) {
    bc_polygon unused;
    return collider->polygon ? bc_prepare_polygon(collider->polygon, s->largest, &unused) : NULL;
}
/* Return the shape of the match or its level's scenery that has a serial, or outside matches an id; or
 * NO_SHAPE. */
int32_t scene_find(const scene *s, int32_t match, int64_t serial);

static inline const collider_ref *collider_of(const scene *s, int32_t match, int32_t shape) {
    assert(shape >= 0 && shape < s->shapes.count);
    return s->colliders + (shape < s->scenery ? shape : s->first[match] + (shape - s->scenery));
}

/* Count a system's work toward a match's budget: call this before the work and after it. From 128
 * colliders on, both calls poll, and so the time between them is charged. */
static inline int scene_meter(rule_run *run, const scene *s, int32_t match) {
    run->match = match;
    return rule_burn(run, RULE_TANK / 128 * (int64_t)(s->first[match + 1] - s->first[match]) + 1);
}

/* Count one query toward the present match's budget. At worst, it tests every shape. Among few shapes
 * it burns little, which spares a small match the reading of a clock. */
static inline int scene_meter_query(rule_run *run, const scene *s) {
    enum { FUEL_FOR_A_TEST = 32, MOST_FUEL_FOR_TESTS = RULE_TANK / 4 };
    int64_t own = s->first[run->match + 1] - s->first[run->match], tests = FUEL_FOR_A_TEST * (own + s->most_present);
    return rule_burn(run, own + 1 + (tests < MOST_FUEL_FOR_TESTS ? tests : MOST_FUEL_FOR_TESTS));
}

#endif
