/* What the solver is given and gives back. It knows masses, contacts and joints; of shapes, only rectangles.
 *
 * Its records are made of quads, four floats side by side, since the quads of several records can be
 * turned into vectors with a few instructions. A solver for the plane takes the same records as one
 * for space, and reads only what lies in the plane. */
#ifndef BODIES_SOLVER_H
#define BODIES_SOLVER_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bodies.h"

enum { MOST_POINTS = 4 };

/* One body. Its velocity and spin are updated, and `moved` and `turned` are results. */
typedef struct {
    float velocity[3], kept;  /* `kept` is the share of the velocity that damping leaves in a substep */
    float spin[3], spin_kept;
    float moved[3], turned[3];   /* a turn is its axis times its angle */
    float gain[3], spin_gain[3]; /* what gravity and forces add in a substep */
    /* One over the mass along each axis, and the inverse of the inertia in the world's axes: its
     * diagonal, and yz, zx and xy. They are zero along a locked axis. */
    float inverse_mass[3], diagonal[3], products[3];
} motion;

/* The solver keeps each motion in a slot. The first two slots belong to no body: FIXED_SLOT is read
 * for every fixed actor, and DISCARDED_SLOT takes the writes for fixed and kinematic actors. */
enum { FIXED_SLOT, DISCARDED_SLOT, FIRST_SLOT };

/* The two sides of a contact or a joint, a and b. `form` is what the lanes of a batch should share. */
typedef struct { uint32_t read[2], write[2]; int32_t form, colour; } coupling;

/* A contact's impulses on its body b in one substep. They are the next tick's warm start. */
typedef struct { float normal[MOST_POINTS], friction[4], angular[4]; } impulses;

typedef struct {
    float normal[3], friction; /* The normal points from a to b. */
    float offset[3], bounce;   /* from a's centre of mass to b's */
    float slop, fastest_push, rolling, stiff;
    struct { float arm[3], gap; } points[MOST_POINTS]; /* Arms are from b's centre of mass. */
    /* The solver also leaves two results here: in friction[3] all the impulse along the normal, and
     * in angular[3] the speed at which the two met. */
    impulses impulses;
} contact;

/* A place in `contact.points` that is not used has this gap. */
#define NO_POINT 1e18f

/* A contact's form is its number of points, less one, plus ROLLS if it resists rolling. */
enum { ROLLS = MOST_POINTS, CONTACT_FORMS = 2 * ROLLS };

/* A spring and a damper, as the two factors that a soft constraint needs. */
typedef struct { float rate, mass_scale; } softness;

/* `angle` is the spring's angular frequency times the substep. */
static inline softness softness_of(double angle, double damping_ratio, double substep) {
    double damped = 2 * damping_ratio + angle;
    return (softness){(float)(angle / substep / damped), (float)(angle * damped / (1 + angle * damped))};
}

enum { HINGE_JOINT, BALL_JOINT, SLIDER_JOINT, WELD_JOINT, DISTANCE_JOINT, JOINT_KINDS };
/* A joint's form is its kind times FEATURES, plus a bit for each feature that it has. */
enum { MOTOR, SPRING, LIMIT, FEATURES = 8, JOINT_FORMS = JOINT_KINDS * FEATURES };
enum { JOINT_IMPULSES = 12 };

/* A joint as its bodies stand, along the world's axes. */
typedef struct {
    float arm_a[3], lower;          /* Arms are from the centres of mass to the anchors. */
    float arm_b[3], upper;
    float separation[3], target;    /* from a's anchor to b's */
    float axis[3], motor_speed;
    float across[3], motor_impulse; /* perpendicular to the axis; the most that the motor gives in a substep */
    float twist[4];                 /* the quaternion by which b has turned, relative to a, since they were joined */
    softness spring;
    float swing, position;          /* The solver updates the position. */
    /* The last place is a result: the mean force on the anchors. */
    float impulses[JOINT_IMPULSES];
} constraint;

/* Contacts or joints. `order` has the record of each lane of each batch, and no two records of a batch
 * move the same body. The lanes of a batch of joints all have one form. */
typedef struct {
    void *records;
    const coupling *couplings;
    const uint32_t *order;
    int32_t batch_count;
    void *batches; /* room for the solver's own record of each batch, aligned to a cache line */
} constraint_set;

typedef struct {
    motion *const *motions; /* by slot, from FIRST_SLOT on */
    int32_t slot_count, substeps;
    float *slots; /* room for the solver's own record of each slot, aligned to a cache line */
    constraint_set contacts, joints;
    float substep, bounce_threshold;
    softness soft, stiff, joint;
} problem;

/* A rectangle in the plane, for manifolds/rectangles.h. What does not give way has an infinite slop, and a
 * `stiff` of 1. What has no material has a friction below zero. */
typedef struct {
    float centre[2], axis[2];
    float half[2], margin, slop;
    float travel[2], friction, bounce;
    float shift[2], fastest_push, stiff;
} rectangle;

/* Where a pair's rectangles and its old warm start are, counted in floats. `warm` is 0 if it has none. */
typedef struct { uint32_t a, b, old; float warm; } rectangle_job;
/* `count` is the contact's number of points, which may be 0. Only its first two points are written. */
typedef struct { contact contact; float count, time, depth, closing; } rectangle_contact;
typedef struct {
    const float *rectangles, *old;
    const rectangle_job *jobs;
    rectangle_contact *contacts;
    int32_t count;
} rectangle_work;

typedef struct {
    int32_t lanes;
    size_t slot_size, contact_batch_size, joint_batch_size;
    void (*solve)(const problem *);
    void (*collide_rectangles)(const rectangle_work *); /* NULL in space */
} solver;

/* Every width gives the same bits, since each lane does the same arithmetic as it would alone. A vector
 * solver is NULL where the compiler or the processor lacks its instructions. */
const solver *plane_solver_1(void), *plane_solver_4(void), *plane_solver_8(void);
const solver *space_solver_1(void), *space_solver_4(void), *space_solver_8(void);

#endif
