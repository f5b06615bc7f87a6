/* Collision's native systems and functions. The build hands this file to cffi, less its
 * preprocessor lines.
 *
 * Every native but bc_between starts with the scene links: the queries (Position, Shape, Collider, Entity)
 * without Rotation and (Position, Shape, Collider, Entity, Rotation), both without Polygon; two more with Polygon
 * in Shape's place; and the largest number that is allowed. */
#ifndef BC_NATIVES_H
#define BC_NATIVES_H
#include "collision.h"
#include "run.h"

/* The records of the events Pair and Contact, and of the components RayHit and Touch. Their padding
 * is named so that it is zeroed. Python compares each with its class at import. */
typedef struct {
    int32_t match, padding;
    int64_t a, b;
    uint32_t channel_a, channel_b;
} pair_event;
typedef struct {
    pair_event pair;
    float normal[3], depth, point[3], padding;
} contact_event;
typedef struct { int64_t serial; float distance, point[3], normal[3], padding; } ray_hit_record;
typedef struct { int64_t serial; float normal[3], depth, point[3], padding; } touch_record;

/* The `collide` system. After the scene links come the limit on contacts, and the kinds Hit,
 * OverlapBegin, OverlapEnd and Overlapping. It refuses, with no message and no event sent, an
 * invalid collider or too many contacts. */
int bc_collide(rule_run *run);

/* Pair.between. Its one link says whether the events have a normal. */
int bc_between(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);

/* The natives of in_rules.py, which declares their arguments. */
int bc_rule_cast(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int bc_rule_overlap(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
int bc_rule_overlap_polygon(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);

/* What `Space.of` last read: every collider as a shape, in a group for each match, and their entity
 * ids, followed by a 0. `shapes` is NULL if the read ran out of memory. */
typedef struct {
    const bc_shapes *shapes;
    const int64_t *ids;
    int32_t invalid_shape;
    const char *polygon_fault; /* what is wrong with the invalid shape's polygon, or NULL */
} bc_space;
/* Return a world's one bc_space, which lasts as long as the run; or NULL for no memory. */
bc_space *bc_space_of(rule_run *run);
/* The native system that fills the bc_space. It refuses an invalid collider, with no message. */
int bc_read_space(rule_run *run);

/* Take the two ends of each ray that rules have cast since the last call, and return their number.
 * Only the latest BC_TRAILS are kept. */
enum { BC_TRAILS = 256 };
typedef struct { float ends[2][3]; } bc_trail;
int32_t bc_take_trails(rule_run *run, bc_trail *trails);

#endif
