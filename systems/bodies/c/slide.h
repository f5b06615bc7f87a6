/* One character's move through a scene. It knows shapes, and nothing of entities. */
#ifndef BODIES_SLIDE_H
#define BODIES_SLIDE_H
#include "bodies.h"
#include "world/scene.h"

enum { MOST_TOUCHES = 8 };

/* The normal points from the shape to the character. */
typedef struct { int32_t shape; vec normal; } touch;

/* Where a character has got to, and what it has met on the way. */
typedef struct {
    vec at;
    touch ground, walls[MOST_TOUCHES];
    int wall_count;
} move_state;

typedef struct {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    forest *forest;
    int32_t shape;
    solid solid;
    vec up; /* a unit vector, or zero where nothing falls */
    double size, max_step, slope_cosine; /* The cosine is that of Mover.max_slope. */

    /* slide.c's own. While `gathered` is true, `nearby` holds the obstacles within `probe.box`. */
    bc_list *nearby;
    bool gathered;
    double skin; /* how deep a cast must go into an obstacle to hit it */
} character;

/* Move a character by `carry`, which is how far its ground has moved, and then by `motion`. `ground` is
 * the shape that it stood on, or NO_SHAPE. */
move_state character_move(character *c, int32_t ground, vec carry, vec motion);
/* Return what is left of a velocity after a move. */
vec character_deflect(const character *c, const move_state *p, vec velocity);

static inline vec level_part(vec v, vec up) { return v_along(v, up, -v_dot(v, up)); }

#endif
