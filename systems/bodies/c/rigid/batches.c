/* Sorts contacts and joints into batches for the solver's lanes.
 *
 * Each takes the first colour that neither of its bodies has yet, and colours are solved in turn. A colour
 * depends only on a constraint's own island, and constraints of one colour share no body. So neither the
 * other matches nor the number of lanes can change a result. Constraints with fixed or kinematic actors
 * have colours of their own, which are solved last, so that their impulses stand. */
#include "step.h"

enum { CACHE_LINE = 64, MASK_BITS = 64 };

/* The period of a contact's spring, in substeps. Against what is fixed, the period is half as long. */
#define SPRING_PERIOD 8
#define DAMPING_RATIO 10
#define JOINT_PERIOD 3
#define JOINT_DAMPING_RATIO 5

/* The colours that a body has: the first 64 as bits, and a count of any more. Index 1 is for
 * constraints with fixed or kinematic actors. */
typedef struct { uint64_t used[2]; int32_t beyond[2]; } palette;

static inline int32_t next_colour(palette *palettes, const coupling *c, int late) {
    palette *a = palettes + c->write[0], *b = palettes + c->write[1];
    palettes[DISCARDED_SLOT] = (palette){{0}, {0}};
    uint64_t unused = ~(a->used[late] | b->used[late]), bit = unused & (0 - unused);
    a->used[late] |= bit;
    b->used[late] |= bit;
    if (unused) return lowest_bit(unused);
    int32_t beyond = a->beyond[late] > b->beyond[late] ? a->beyond[late] : b->beyond[late];
    a->beyond[late] = b->beyond[late] = beyond + 1;
    return MASK_BITS + beyond;
}

static inline bool is_late(const coupling *c) { return c->write[0] == DISCARDED_SLOT || c->write[1] == DISCARDED_SLOT; }

/* Return the number of colours, or -1 for no memory. */
static int32_t colour(step *s, coupling *first, coupling *end) {
    int64_t slots = FIRST_SLOT + s->slots.count;
    palette *palettes = list_room(list_reset(&s->palettes), sizeof *palettes, slots);
    if (!palettes) return -1;
    memset(palettes, 0, (size_t)slots * sizeof *palettes);
    int32_t counts[2] = {0, 0};
    for (coupling *c = first; c < end; c++) {
        int late = is_late(c);
        c->colour = next_colour(palettes, c, late);
        if (c->colour >= counts[late]) counts[late] = c->colour + 1;
    }
    for (coupling *c = first; c < end; c++) c->colour += is_late(c) ? counts[0] : 0;
    return counts[0] + counts[1];
}

static void *aligned_room(bc_list *list, int64_t bytes) {
    char *room = list_room(list_reset(list), 1, bytes + CACHE_LINE);
    return room ? room + (0 - (uintptr_t)room) % CACHE_LINE : NULL;
}

/* For assertions. Two lanes that wrote one slot would lose an impulse, and results would then depend on
 * the number of lanes. */
static inline bool no_batch_moves_a_body_twice(const constraint_set *set, int32_t lanes) {
    for (int32_t batch = 0; batch < set->batch_count; batch++) {
        const uint32_t *order = set->order + batch * lanes;
        for (int32_t side = 0; side < 2 * lanes; side++) {
            uint32_t written = set->couplings[order[side / 2]].write[side % 2];
            for (int32_t other = 0; written != DISCARDED_SLOT && other < side; other++)
                if (set->couplings[order[other / 2]].write[other % 2] == written) return false;
        }
    }
    return true;
}

/* What differs between contacts and joints. A batch costs as much as its most complex lane, so a colour is
 * sorted by form. Each `mixed` forms in a row may share a batch, and the lanes left over get `idle`. */
typedef struct { int32_t forms, mixed; const void *idle; size_t record_size, batch_size; } batching;

static bool sort_into_batches(step *s, pending_set *pending, batching how, int32_t lanes, constraint_set *set) {
    uint32_t count = (uint32_t)pending->records.count;
    if (!count) return true;
    list_append(&pending->records, how.record_size, how.idle);
    if (pending->records.status || !couple(pending, NULL, NULL, 0)) return false;
    coupling *first = pending->couplings.items, *end = first + count;
    int32_t places = how.forms * colour(s, first, end), total = 0;
    int32_t *starts = places < 0 ? NULL : list_room(list_reset(&s->scratch), 1, 4 * (int64_t)places);
    if (!starts) return false;
    memset(starts, 0, (size_t)places * sizeof *starts);
    for (const coupling *c = first; c < end; c++) starts[how.forms * c->colour + c->form]++;
    for (int32_t group = 0; group < places; group += how.mixed) {
        for (int32_t i = group; i < group + how.mixed; i++) {
            int32_t held = starts[i];
            starts[i] = total;
            total += held;
        }
        total = (total + lanes - 1) & -lanes;
    }
    uint32_t *order = list_room(list_reset(&pending->order), sizeof *order, total);
    void *batches = aligned_room(&pending->batches, total / lanes * (int64_t)how.batch_size);
    if (!order || !batches) return false;
    for (int32_t i = 0; i < total; i++) order[i] = count;
    for (const coupling *c = first; c < end; c++)
        order[starts[how.forms * c->colour + c->form]++] = (uint32_t)(c - first);
    *set = (constraint_set){pending->records.items, first, order, total / lanes, batches};
    assert(no_batch_moves_a_body_twice(set, lanes));
    return true;
}

void choose_solver(step *s, bool planar) {
    int64_t most_lanes = s->run->links[WIDEST].integer;
    const solver *chosen = most_lanes < 8 ? NULL : planar ? plane_solver_8() : space_solver_8();
    if (!chosen && most_lanes >= 4) chosen = planar ? plane_solver_4() : space_solver_4();
    s->solver = chosen ? chosen : planar ? plane_solver_1() : space_solver_1();
    s->planar = planar;
}

int run_solver(step *s) {
    static const contact IDLE_CONTACT = {.normal = {0, 1, 0}, .slop = 1};
    static const constraint IDLE_JOINT = {.twist = {0, 0, 0, 1}};
    const solver *chosen = s->solver;
    int64_t slots = FIRST_SLOT + s->slots.count;
    motion **motions = list_room(list_reset(&s->motions), sizeof *motions, slots);
    problem p = {
        motions, (int32_t)slots, s->substeps, aligned_room(&s->slot_room, slots * (int64_t)chosen->slot_size),
        .substep = (float)s->substep, .bounce_threshold = (float)(s->pull * greater(0.05, 2 * s->dt)),
        .soft = softness_of(2 * PI / SPRING_PERIOD, DAMPING_RATIO, s->substep),
        .stiff = softness_of(4 * PI / SPRING_PERIOD, DAMPING_RATIO, s->substep),
        .joint = softness_of(2 * PI / JOINT_PERIOD, JOINT_DAMPING_RATIO, s->substep),
    };
    batching contacts = {CONTACT_FORMS, CONTACT_FORMS, &IDLE_CONTACT, sizeof(contact), chosen->contact_batch_size};
    batching joints = {JOINT_FORMS, 1, &IDLE_JOINT, sizeof(constraint), chosen->joint_batch_size};
    if (!motions || !p.slots || !sort_into_batches(s, &s->contacts, contacts, chosen->lanes, &p.contacts) ||
        !sort_into_batches(s, &s->joints, joints, chosen->lanes, &p.joints))
        return RULE_NO_MEMORY;
    for (int64_t i = 0; i < s->slots.count; i++) motions[i] = &actor_at(s, ((int32_t *)s->slots.items)[i])->motion;
    chosen->solve(&p);
    return RULE_OK;
}
