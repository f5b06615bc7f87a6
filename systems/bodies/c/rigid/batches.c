/* Sorts contacts into batches for the solver's lanes.
 *
 * Each contact takes the first colour that neither of its bodies has yet, and colours are solved in
 * turn. A colour depends only on a contact's own island, and contacts of one colour share no body.
 * So neither the other matches nor the number of lanes can change a result. Contacts with fixed or
 * kinematic actors have colours of their own, which are solved last, so that their impulses stand. */
#include "step.h"

enum { CACHE_LINE = 64, MASK_BITS = 64 };
#define TAU 6.283185307179586

/* The period of a contact's spring, in substeps. Against what is fixed, the period is half as long. */
#define SPRING_PERIOD 8
#define DAMPING_RATIO 10

/* The colours that a body has: the first 64 as bits, and a count of any more. Index 1 is for
 * contacts with fixed or kinematic actors. */
typedef struct { uint64_t used[2]; int32_t beyond[2]; } palette;

static softness make_softness(double period, double substep) {
    double angle = TAU / period, damped = 2 * DAMPING_RATIO + angle;
    return (softness){(float)(angle / substep / damped), (float)(angle * damped / (1 + angle * damped))};
}

static inline int32_t next_colour(palette *palettes, const contact *c, int late) {
    palette *a = palettes + c->write[0], *b = palettes + c->write[1];
    palettes[DISCARDED_MOTION] = (palette){{0}, {0}};
    uint64_t unused = ~(a->used[late] | b->used[late]), bit = unused & (0 - unused);
    a->used[late] |= bit;
    b->used[late] |= bit;
    if (unused) return lowest_bit(unused);
    int32_t beyond = a->beyond[late] > b->beyond[late] ? a->beyond[late] : b->beyond[late];
    a->beyond[late] = b->beyond[late] = beyond + 1;
    return MASK_BITS + beyond;
}

/* Return the number of colours, or -1 for no memory. */
static int32_t colour(step *s) {
    palette *palettes = list_room(list_reset(&s->colours), sizeof *palettes, s->motions.count);
    if (!palettes) return -1;
    memset(palettes, 0, (size_t)s->motions.count * sizeof *palettes);
    int32_t counts[2] = {0, 0};
    contact *first = s->contacts.items, *end = first + s->contacts.count;
    for (contact *c = first; c < end; c++) {
        int late = c->stiff > 0;
        c->colour = next_colour(palettes, c, late);
        if (c->colour >= counts[late]) counts[late] = c->colour + 1;
    }
    for (contact *c = first; c < end; c++) c->colour += c->stiff > 0 ? counts[0] : 0;
    return counts[0] + counts[1];
}

/* A batch costs as much as its most complex contact. So within a colour, contacts are ordered by their
 * number of points and by whether they resist rolling. */
enum { CONTACT_CLASSES = 2 * MOST_POINTS };
static inline int32_t place_of(const contact *c) {
    assert(c->colour >= 0 && c->point_count >= 1 && c->point_count <= MOST_POINTS);
    return CONTACT_CLASSES * c->colour + (c->rolling > 0 ? c->point_count - 1 : CONTACT_CLASSES - c->point_count);
}

/* A counting sort, in which each colour is filled up to whole batches with `idle`. */
static bool sort_into_batches(step *s, contact *idle, problem *p) {
    int32_t places = CONTACT_CLASSES * colour(s), lanes = s->solver->lanes, total = 0;
    int32_t *starts = places < 0 ? NULL : list_room(list_reset(&s->scratch), 1, 4 * (int64_t)places);
    if (!starts) return false;
    memset(starts, 0, (size_t)places * sizeof *starts);
    contact *first = s->contacts.items, *end = first + s->contacts.count;
    for (contact *c = first; c < end; c++) starts[place_of(c)]++;
    for (int32_t i = 0; i < places; i++) {
        int32_t count = starts[i];
        starts[i] = total;
        total += count;
        if (i % CONTACT_CLASSES == CONTACT_CLASSES - 1) total = (total + lanes - 1) / lanes * lanes;
    }
    assert(total % lanes == 0 && total >= s->contacts.count);
    p->batch_count = total / lanes;
    p->contacts = list_room(list_reset(&s->order), sizeof *p->contacts, total);
    char *room = list_room(list_reset(&s->batches), 1, p->batch_count * (int64_t)s->solver->batch_size + CACHE_LINE);
    if (!p->contacts || !room) return false;
    p->batches = room + (0 - (uintptr_t)room) % CACHE_LINE;
    for (int32_t i = 0; i < total; i++) p->contacts[i] = idle;
    for (contact *c = first; c < end; c++) p->contacts[starts[place_of(c)]++] = c;
    return true;
}

/* For assertions. Two lanes that wrote one motion would lose an impulse, and results would then
 * depend on the number of lanes. */
static inline bool no_batch_moves_a_body_twice(const problem *p, int32_t lanes) {
    for (int32_t batch = 0; batch < p->batch_count; batch++) {
        contact *const *contacts = p->contacts + batch * lanes;
        for (int32_t side = 0; side < 2 * lanes; side++) {
            int32_t written = contacts[side / 2]->write[side % 2];
            for (int32_t other = 0; written != DISCARDED_MOTION && other < side; other++)
                if (contacts[other / 2]->write[other % 2] == written) return false;
        }
    }
    return true;
}

int solve_contacts(step *s) {
    double substep = s->dt / s->substeps;
    contact idle = {.normal = {0, 1, 0}, .slop = 1, .write = {DISCARDED_MOTION, DISCARDED_MOTION}};
    problem p = {
        .motions = s->motions.items, .motion_count = (int32_t)s->motions.count,
        .substeps = s->substeps, .substep = (float)substep,
        .bounce_threshold = (float)(s->pull * greater(0.05, 2 * s->dt)),
        .soft = make_softness(SPRING_PERIOD, substep), .stiff = make_softness(SPRING_PERIOD / 2, substep),
        .batches = &idle,
    };
    if (s->contacts.count && !sort_into_batches(s, &idle, &p)) return RULE_NO_MEMORY;
    assert(no_batch_moves_a_body_twice(&p, s->solver->lanes));
    s->solver->solve(&p);
    return RULE_OK;
}
