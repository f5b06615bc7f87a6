/* One character's move through a scene. It knows shapes, and nothing of entities. */
#ifndef BODIES_SLIDE_H
#define BODIES_SLIDE_H
#include "bodies.h"
#include "world/scene.h"

enum { MOST_TOUCHES = 8 };

/* The normal points from the shape to the character. */
typedef struct { int32_t shape; vec normal; } touch;

/* Relative to a move: closing on a surface more slowly than this is moving along it. */
#define PARALLEL 1e-9

/* `side` is a unit vector to the one side on which a platform is solid, or zero for any other collider. `rise`
 * is the most that the platform can have come toward that side since the character last moved. */
typedef struct { vec side; double rise; } one_way;

/* Where a character has got to, and what it has met on the way. */
typedef struct {
    vec at;
    touch ground, walls[MOST_TOUCHES];
    int wall_count;
    bool wedged; /* whether it has walked along a wedge */
    vec crease;  /* if so, its way along the wedge, with a level part of unit length; or zero */
} move_state;

typedef struct character {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    forest *forest;
    int32_t shape;
    solid solid;
    vec up; /* a unit vector, or zero where nothing falls */
    double size, max_step, slope_cosine; /* The cosine is that of Mover.max_slope. */
    one_way (*one_way_of)(const struct character *self, int32_t shape);
    bool dropping; /* whether it ignores one-way platforms */

    /* The rest is character_move's own. While `gathered` is true, `nearby` holds the obstacles within `probe.box`. */
    bc_list *nearby;
    bool gathered;
    double skin; /* how deep a cast must go into an obstacle to hit it */
    bool passing; /* whether it started the move inside a one-way platform */
    vec motion;   /* the whole of the move */
} character;

/* slide.c: move a character by `carry`, which is how far its ground has moved, and then by `motion`. `ground` is
 * the shape that it stood on, or NO_SHAPE. */
move_state character_move(character *c, int32_t ground, vec carry, vec motion);
/* Return what is left of a velocity after a move. */
vec character_deflect(const character *c, const move_state *p, vec velocity);

static inline vec level_part(vec v, vec up) { return v_along(v, up, -v_dot(v, up)); }

/* A move asks again and again how the character lies to an obstacle at one place, so the last answer is kept. */
typedef struct { solid solid; bounds box; one_way one_way; bool planar; vec asked_at; separation answer; } obstacle;
typedef struct { double time, gap; vec normal; obstacle *obstacle; } cast_hit;

static inline bool is_one_way(one_way collider) { return v_dot(collider.side, collider.side) > 0; }
/* A character that is deeper than this in a one-way platform is passing through it. */
static inline double catch_depth(const character *c, one_way platform) { return 2 * c->skin + platform.rise; }

/* How the character would lie at a place. The normal points from the obstacle to the character. */
static inline separation separation_at(const character *c, obstacle *o, vec at) {
    if (at.e[0] == o->asked_at.e[0] && at.e[1] == o->asked_at.e[1] && at.e[2] == o->asked_at.e[2]) return o->answer;
    solid self = c->solid;
    self.centre = o->asked_at = at;
    if (!o->planar || at.e[2] != o->solid.centre.e[2]) return o->answer = solids_separation(&o->solid, &self);
    solid other = o->solid;
    (is_rectangle(&other) ? &other : &self)->half.e[2] = ample_depth(&self, &other);
    return o->answer = solids_separation(&other, &self);
}

static inline void load_obstacle(const character *c, int32_t shape, obstacle *o) {
    solid_load(&o->solid, c->forest->shapes, (size_t)shape);
    o->planar = meet_in_plane(&c->solid, &o->solid);
    o->asked_at = v_make(NAN, NAN, NAN);
}

/* obstacles.c: make sure that `nearby` has all that a move could meet, and write the move's own bounds to `box`. */
void gather_obstacles(character *c, vec at, vec motion, bounds *box);
/* Whether a touch of a one-way platform is one that stops the character. */
bool meets_solid_side(const character *c, const obstacle *o, vec normal);
/* Whether an obstacle stops the character as the two lie. Only a one-way platform may not. */
static inline bool holds_back(const character *c, const obstacle *o, const separation *s) {
    return !is_one_way(o->one_way) || (s->gap >= -catch_depth(c, o->one_way) && meets_solid_side(c, o, s->normal));
}
/* Whether the character would be passing through one of the nearby one-way platforms at a place. */
bool is_passing_through(const character *c, vec at);
/* Write the normals of a box's or a polygon's faces that meet where it is touched along `normal`, and return
 * their number. */
int faces_beside(const solid *s, vec normal, vec faces[3]);
/* Find when, from 0 to 1, a move brings the gap down to `target`. */
bool time_of_impact(const character *c, obstacle *o, vec at, vec motion, double target, double tolerance,
                    double *time, separation *s);
/* Return the first obstacle that a move hits, which is valid until the next cast. With no hit, the time
 * is 1. Of two obstacles that are hit at once, the older wins. */
cast_hit character_cast(character *c, vec at, vec motion, int32_t ignored);

#endif
