/* The solver, written once for the plane and for space, and for any number of lanes.
 *
 * It is the "soft step" that Erin Catto describes for Box2D 3. A tick is cut into substeps. Each
 * adds gravity, applies the last substep's impulses again (the warm start), and corrects them once,
 * with a stiff, damped spring wherever shapes overlap or a joint has come apart. It then moves the bodies
 * and corrects the impulses once more without the springs, which takes back the speed that the springs
 * gave. */
#include "algebra.h"
#include "contacts.h"
#include "joints.h"
#if PLANAR
#include "manifolds/rectangles.h"
#else
#define collide_rectangles NULL
#endif

INLINE void pack(float *to, const float *linear, const float *angular) {
    float floats[TWIST_FLOATS] = {0};
    EACH(AXES, floats[k] = linear[k]);
    EACH(SPINS, floats[ANGULAR + k] = angular[FIRST_SPIN + k]);
    memcpy(to, floats, sizeof floats);
}

INLINE void unpack(const float *from, float *linear, float *angular) {
    EACH(3, linear[k] = k < AXES ? from[k] : 0);
    EACH(3, angular[k] = k >= FIRST_SPIN ? from[ANGULAR + k - FIRST_SPIN] : 0);
}

static slot_arrays fill_slots(const problem *p) {
    static const motion NONE = {.kept = 0};
    size_t floats = (size_t)p->slot_count * TWIST_FLOATS;
    float *all = p->slots;
    slot_arrays slots = {all, all + floats, all + 2 * floats, all + 3 * floats, all + 4 * floats, all + 5 * floats};
    memset(slots.moved, 0, floats * sizeof(float));
    for (size_t i = 0; i < (size_t)p->slot_count; i++) {
        const motion *m = i < FIRST_SLOT ? &NONE : p->motions[i - FIRST_SLOT];
        const float kept[3] = {m->kept, m->kept, m->kept}, spin_kept[3] = {m->spin_kept, m->spin_kept, m->spin_kept};
        pack(slots.velocity + i * TWIST_FLOATS, m->velocity, m->spin);
        pack(slots.gain + i * TWIST_FLOATS, m->gain, m->spin_gain);
        pack(slots.kept + i * TWIST_FLOATS, kept, spin_kept);
        pack(slots.inverse + i * INVERSE_FLOATS, m->inverse_mass, m->diagonal);
        if (!PLANAR) EACH(4, slots.inverse[i * INVERSE_FLOATS + TWIST_FLOATS + (size_t)k] = k < 3 ? m->products[k] : 0);
    }
    return slots;
}

/* Apply gravity, forces and damping for a substep. What constraints added to a velocity in the last
 * substep is the sum of their impulses, so adding it again is a warm start with no pass over them. */
INLINE void accelerate(float *restrict velocity, float *restrict unsolved, const float *gain, const float *kept,
                       size_t end, bool warm) {
    for (size_t i = FIRST_SLOT * TWIST_FLOATS; i < end; i++) {
        float again = warm ? velocity[i] - unsolved[i] : 0;
        unsolved[i] = (velocity[i] + gain[i]) * kept[i];
        velocity[i] = unsolved[i] + again;
    }
}

INLINE void advance(float *restrict moved, const float *velocity, size_t end, float substep) {
    for (size_t i = FIRST_SLOT * TWIST_FLOATS; i < end; i++) moved[i] += velocity[i] * substep;
}

static void solve(const problem *p) {
    const slot_arrays s = fill_slots(p);
    contact_batch *contacts = p->contacts.batches, *contacts_end = contacts + p->contacts.batch_count;
    joint_batch *joints = p->joints.batches, *joints_end = joints + p->joints.batch_count;
    const size_t floats = (size_t)p->slot_count * TWIST_FLOATS;
    const float substep = p->substep, per_substep = 1 / substep;
    for (int32_t i = 0; i < p->joints.batch_count; i++) prepare_joints(p, &s, i, joints + i);
    for (int32_t i = 0; i < p->contacts.batch_count; i++) prepare_contacts(p, &s, i, contacts + i);
    accelerate(s.velocity, s.unsolved, s.gain, s.kept, floats, false);
    for (joint_batch *j = joints; j < joints_end; j++) warm_start_joints(j, s.velocity);
    for (contact_batch *c = contacts; c < contacts_end; c++) warm_start_contacts(c, s.velocity);
    for (int32_t step = 0; step < p->substeps; step++) {
        if (step) accelerate(s.velocity, s.unsolved, s.gain, s.kept, floats, true);
        for (joint_batch *j = joints; j < joints_end; j++) solve_joints(p, j, &s, true, step);
        for (contact_batch *c = contacts; c < contacts_end; c++) solve_contacts(c, &s, per_substep, true);
        advance(s.moved, s.velocity, floats, substep);
        for (joint_batch *j = joints; j < joints_end; j++) solve_joints(p, j, &s, false, false);
        for (contact_batch *c = contacts; c < contacts_end; c++) solve_contacts(c, &s, per_substep, false);
    }
    for (joint_batch *j = joints; j < joints_end; j++) store_joints(p, j, &s);
    bool bounces = false;
    for (contact_batch *c = contacts; c < contacts_end; c++) {
        store_contacts(p, c);
        bounces |= c->bounces;
    }
    for (int pass = 0; bounces && pass < BOUNCE_PASSES; pass++)
        for (contact_batch *c = contacts; c < contacts_end; c++)
            if (c->bounces) apply_restitution(p, c, s.velocity, pass);
    for (size_t i = FIRST_SLOT; i < (size_t)p->slot_count; i++) {
        motion *m = p->motions[i - FIRST_SLOT];
        unpack(s.velocity + i * TWIST_FLOATS, m->velocity, m->spin);
        unpack(s.moved + i * TWIST_FLOATS, m->moved, m->turned);
    }
}

static const solver SOLVER = {LANES, SLOT_FLOATS * sizeof(float), sizeof(contact_batch), sizeof(joint_batch), solve,
                              collide_rectangles};
