/* A world's colliders, and the memory that `collide` and rules' queries work in. It lasts from
 * tick to tick, but only as a cache: no result depends on what it held before. */
#ifndef BC_SCENE_H
#define BC_SCENE_H
#include "broadphase.h"
#include "natives.h"

enum { UNROTATED_LINK, ROTATED_LINK, LARGEST_LINK, SCENE_LINKS };
enum { OUTSIDE_MATCHES = -1 };

/* Where an entity's components lie. Outside matches, its id serves as its serial. */
typedef struct {
    const float *position, *rotation;
    const bc_shape_record *shape;
    const bc_collider_record *collider;
    int64_t serial;
    const int64_t *id;
} body;

typedef struct {
    /* The scenery, those outside matches, and then each match's, all from the oldest. Match m has
     * the bodies from first[m] up to first[m + 1], and m may be OUTSIDE_MATCHES. */
    uint64_t version;
    const body *bodies;
    const int32_t *first;

    /* The scenery, which the forest indexes, and after it as loose shapes the one match that is
     * being worked on. */
    bc_shapes shapes;
    int32_t scenery, capacity;
    bool indexed, sound_scenery;
    float largest;
    forest forest;

    contact_search search;
    bc_list body_list, first_list, columns, contacts, hits, overlaps, obstacles, scratch;

    int64_t trail_count;
    bc_trail trails[BC_TRAILS];
} scene;

/* Return the world's scene as it was last left, or NULL for no memory. */
scene *scene_kept(rule_run *run);
/* The same, brought up to date with the world's structure. */
scene *scene_of(rule_run *run, const rule_word *links);
/* Make a match's colliders, as they stand, the loose shapes. False: one of them is unsound. */
bool scene_load(scene *s, int32_t match);
/* Return the first unsound shape, of the scenery or the loaded match. There must be one. */
int32_t scene_unsound(scene *s, int32_t match);

static inline const body *body_of(const scene *s, int32_t match, int32_t shape) {
    assert(shape >= 0 && shape < s->scenery + s->first[match + 1] - s->first[match]);
    return s->bodies + (shape < s->scenery ? shape : s->first[match] + (shape - s->scenery));
}

/* Count a system's work toward a match's budget: call this before that work and after it. From 128
 * colliders on, both calls poll, and so the time between them is charged. */
static inline int scene_meter(rule_run *run, const scene *s, int32_t match) {
    run->match = match;
    return rule_burn(run, RULE_TANK / 128 * (int64_t)(s->first[match + 1] - s->first[match]) + 1);
}

/* Count one search of the present match and the scenery, whose length nothing tells beforehand. */
static inline int scene_meter_query(rule_run *run, const scene *s) {
    return rule_burn(run, RULE_TANK / 4 + s->first[run->match + 1] - s->first[run->match]);
}

#endif
