/* A ray, or a moving sphere, against one solid; and against the seams between boxes. */
#ifndef BC_RAY_H
#define BC_RAY_H
#include "solid.h"

typedef struct { vec origin, direction; double radius; } ray; /* `direction` is a unit vector. */

/* ENTERS_AT_EDGE and GRAZES arise only for a ray against a box or a polygon. join_seams decides whether
 * each is a hit, from the others that the ray passes. */
typedef enum { MISSES, ENTERS, ENTERS_AT_EDGE, GRAZES } passage;

typedef struct {
    double time;
    vec normal;
    float stop; /* for a sphere: how far it can safely be moved in floats */
    /* At an edge or in a graze: when the ray is at the box, and the normals of the faces that it
     * comes in by, runs along and leaves by. The other faces have zero. */
    double from, to, entered_at[3], left_at[3];
    vec entered[3], grazed[3], left[3];
} ray_entry;

passage ray_pass(const solid *s, const ray *r, ray_entry *entry);

typedef struct {
    ray_entry entry;
    passage passage;
    int32_t shape;
    unsigned sides;
    bool polygon, hits;
} edge_pass;

/* Decide which of one ray's passes are hits. Their order does not matter. */
void join_seams(edge_pass *passes, int64_t count, vec direction);

#endif
