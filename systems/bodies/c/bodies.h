/* The native systems and functions of `systems.bodies`.
 * The build hands this file to cffi, less its preprocessor lines.
 *
 * A native's links are collision's scene links, and then the kinds of entities.h. It checks all that it
 * reads before it writes anything, and refuses with the entity and the cause in `run->message`. */
#ifndef BODIES_H
#define BODIES_H
#include "run.h"

/* The records of the components Body, Mover and Joint, and of the events WarmStart, Impact and JointBreak.
 * Python compares each with its class at import. */
typedef struct {
    float mass, density, friction, bounce, rolling_resistance, damping, angular_damping, gravity_scale;
    float force[3], torque[3], impulse[3], angular_impulse[3], rest;
    uint32_t surroundings;
    uint8_t locked, kinematic, asleep;
} body_record;

typedef struct {
    float max_step, max_slope, push;
    uint8_t standing;
    int64_t ground, wall;
    float ground_normal[3], wall_normal[3], ground_position[3], ground_rotation[4];
} mover_record;

typedef struct {
    int64_t a, b;
    float at_a[3], at_b[3], axis[3];
    float lower, upper, swing, motor_speed, motor_force, frequency, damping_ratio, target, break_force;
    float anchor_a[3], anchor_b[3], axis_a[3], rest[4];
    float position, force, impulses[11];
    uint8_t kind, collide, placed;
} joint_record;

typedef struct {
    int32_t match, padding;
    int64_t joint, a, b;
    float force, more_padding;
} joint_break;

typedef struct {
    int32_t match, padding;
    int64_t a, b;
    float x[4], y[4], z[4], normal[4], friction[3], angular[3];
} warm_start;

typedef struct {
    int32_t match, padding;
    int64_t a, b;
    uint32_t channel_a, channel_b;
    float normal[3], depth, point[3], impulse, speed, more_padding;
} impact;

/* The `move_characters` system. After the kinds, its links are dt and the three numbers of gravity. */
int bodies_move_characters(rule_run *run);
/* The native behind `move_and_slide`. */
int bodies_move_and_slide(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
/* The `simulate` system. rigid/step.h lists its links. */
int bodies_simulate(rule_run *run);

#endif
