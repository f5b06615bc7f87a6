/* What the solver is given and gives back. It knows masses and contacts, and nothing of shapes.
 *
 * Its records are made of quads, four floats side by side, since the quads of several contacts can be
 * turned into vectors with a few instructions. */
#ifndef BODIES_SOLVER_H
#define BODIES_SOLVER_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_POINTS = 4, MOST_LANES = 8, ANGULAR = 4 };

/* One body. In an array of eight, the linear part starts at 0 and the angular one at ANGULAR. */
typedef struct {
    float velocity[8];
    float moved[8];   /* so far in this tick; a turn is its axis times its angle */
    float gain[8];    /* what gravity and forces add to the velocity in a substep */
    float kept[8];    /* the share of the velocity that damping leaves in a substep */
    float unsolved[8]; /* the velocity in this substep before contacts changed it */
    /* One over the mass along each axis, and the inverse of the inertia in the world's axes: its
     * diagonal, and yz, zx and xy. They are zero along a locked axis. */
    float inverse_mass[4], diagonal[4], products[4], padding[4];
} motion;

/* The first two motions belong to no body. FIXED_MOTION is read for every fixed actor, and
 * DISCARDED_MOTION takes the writes for fixed and kinematic actors. */
enum { FIXED_MOTION, DISCARDED_MOTION, FIRST_MOTION };

/* A contact's impulses on its body b in one substep. They are the next tick's warm start. */
typedef struct { float normal[MOST_POINTS], friction[4], angular[4]; } impulses;

typedef struct {
    float normal[3], friction; /* The normal points from a to b. */
    float offset[3], bounce;   /* from a's centre to b's */
    struct { float arm[3], gap; } points[MOST_POINTS]; /* Arms are from b's centre. */
    float slop, fastest_push, rolling, stiff;
    impulses impulses;
    /* Results: all the impulse along the normal, and the speed at which the two met. */
    float total, speed, unused[2];

    int32_t read[2], write[2]; /* the motions of a and b */
    int32_t point_count, colour;
} contact;

/* A place in `contact.points` that is not used has this gap. */
#define NO_POINT 1e18f

/* A spring and a damper, as the two factors that a soft constraint needs. */
typedef struct { float rate, mass_scale; } softness;

typedef struct {
    motion *motions;
    int32_t motion_count;
    /* The contacts come in batches, one for each lane. No two contacts of a batch move the same body. */
    contact **contacts;
    int32_t batch_count, substeps;
    float substep, bounce_threshold;
    softness soft, stiff;
    void *batches; /* room for the solver's own record of each batch, aligned to a cache line */
} problem;

/* Every solver gives the same bits, since each lane does the same arithmetic as it would alone. */
typedef struct { int32_t lanes; size_t batch_size; void (*solve)(const problem *); } solver;
const solver *solver_scalar(void);
/* The two vector solvers are NULL where the compiler or the processor lacks their instructions. */
const solver *solver_four_lanes(void);
const solver *solver_avx(void);

#endif
