/* One character's move through a scene. It knows shapes, and nothing of entities. */
#ifndef BODIES_SLIDE_H
#define BODIES_SLIDE_H
#include "bodies.h"
#include "broadphase.h"

enum { NO_SHAPE = -1, MOST_TOUCHES = 8 };

/* The normal points from the shape to the character. */
typedef struct { int32_t shape; vec normal; } touch;

/* Where a character has got to, and what it has met on the way. */
typedef struct {
    vec at;
    touch ground, walls[MOST_TOUCHES];
    int wall_count;
} progress;

typedef struct {
    probe probe; /* first, so that a visitor can get from it to the rest */
    forest *forest;
    int32_t shape;
    solid solid;
    vec up; /* a unit vector, or zero where nothing falls */
    double size, max_step, least_rise; /* The last is the cosine of the steepest slope. */

    /* The rest is slide.c's own: the obstacles within `probe.box`, if that is `gathered`. */
    bc_list *nearby;
    bool gathered;
    double skin;
} character;

/* Move by `carry`, as the ground has, and then by `motion`. `ground` is what it stood on, if any. */
progress character_move(character *c, int32_t ground, vec carry, vec motion);
/* Return what is left of a velocity after a move. */
vec character_deflect(const character *c, const progress *p, vec velocity);

static inline vec level_part(vec v, vec up) { return v_along(v, up, -v_dot(v, up)); }

#endif
