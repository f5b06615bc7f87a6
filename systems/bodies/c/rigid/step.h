/* The work of one call of `simulate`.
 *
 * Matches are loaded one by one: their actors, the pairs of those that are near, which islands
 * sleep, and the contacts of the rest. Once there are enough to fill the vectors, they are solved
 * together. Nothing is written to the world until every match has its results. */
#ifndef BODIES_STEP_H
#define BODIES_STEP_H
#include "entities.h"
#include "solver/solver.h"

/* A slop is this share of a body's least size. */
#define SLOP 0.01
/* A body is slowed to this speed, and to this many radians a tick. */
#define FASTEST_BODY 1e6
#define MOST_TURN 8.0
/* The seconds for which an island must be slow before it sleeps. */
#define TIME_TO_SLEEP 0.5f

/* A DYNAMIC actor gives way. A MOVING one has a velocity that nothing changes. */
typedef enum { FIXED, MOVING, DYNAMIC } role;
/* A DROWSY island has rested long enough. It is simulated once more, and if that leaves it slow, it
 * goes to sleep as it was. */
typedef enum { AWAKE, DROWSY, ASLEEP } alertness;

/* A collider, as this tick sees it. */
typedef struct {
    solid solid;
    vec travel; /* how far its velocity would take it */
    const body *collider;
    body_record *body; /* NULL if it has none, as are the next two */
    float *velocity, *spin;
    int64_t name; /* its serial, or outside matches its id */
    double mass, size, reach; /* the least of its sizes, and how far it reaches from its centre */
    double margin, sunk;      /* how near is near; and how deep it is in what is fixed */
    double quickening;        /* for an island's root: its bodies' gain in squared speed */
    int32_t motion, island;
    role role;
    alertness alertness;
    uint32_t hash, surroundings;
    bool touched, slow;
} actor;

/* Two actors. b is the younger, and pairs are in order of b and a. */
typedef struct { int32_t a, b; } actor_pair;

_Static_assert(MOST_POINTS == 4, "a warm_start has four numbers in each of x, y, z and normal");

/* What a body is to become. */
typedef struct {
    body_record *body;
    float *to[4], position[3], rotation[4], velocity[3], spin[3], rest;
    uint32_t surroundings;
    bool asleep;
} result;

typedef struct { int32_t match, first, end; } loaded_match;
typedef struct { const warm_start *first, *end; } warm_range;

typedef struct {
    pair_search search; /* first, so that `flush` can get from it to the rest */
    rule_run *run;
    scene *scene;
    vec gravity;
    double dt, pull; /* The pull is the length of gravity. */
    int32_t substeps;
    bool sleeps;
    const solver *solver;

    /* Of the match being loaded; of those not yet solved; and of the whole call. */
    bc_list pairs, keys, fixed, scratch;
    bc_list matches, actors, boxes, motions, contacts, sources, colours, order, batches;
    bc_list remembered, results, warm_starts, impacts;
} step;

/* Add an item to a list, and return it unfilled, or NULL for no memory. */
static inline void *list_add(bc_list *list, size_t size) {
    if (list->count >= list->capacity && !list_room(list, size, 1)) return NULL;
    return (char *)list->items + (size_t)list->count++ * size;
}

static inline vec shortened(vec v, double most) {
    return v_dot(v, v) > most * most ? v_mul(v, most / v_length(v)) : v;
}

/* The index may be the end of the actors. */
static inline actor *actor_at(const step *s, int32_t index) {
    assert(index >= 0 && index <= s->actors.count);
    return (actor *)s->actors.items + index;
}

static inline motion *motion_of(const step *s, const actor *a) {
    assert(a->motion >= FIRST_MOTION && a->motion < s->motions.count);
    return (motion *)s->motions.items + a->motion;
}

/* Each function that returns an int returns RULE_OK or a fault. */

/* actors.c: add one of the loaded scene's shapes, with its box; give a body its place in the solver. */
int add_actor(step *s, int32_t match, int32_t shape);
int add_motion(step *s, actor *a);
/* neighbours.c: list the pairs that may touch. Scenery in them becomes actors. */
int find_neighbours(step *s, loaded_match *m);
/* sleep.c: before solving, decide each island's alertness; and after, which go to sleep. */
int wake_islands(step *s, const loaded_match *m);
void settle_islands(step *s, const loaded_match *m);
bool is_slow(const step *s, const actor *a);
/* contacts.c: find the last tick's warm starts; make the pairs' contacts; send what came of them. */
int recall_warm_starts(step *s, int32_t kind);
int add_contacts(step *s, const loaded_match *m);
int report_contacts(step *s);
/* batches.c */
int solve_contacts(step *s);
/* continuous.c: shorten the moves that would go through something fixed. */
int stop_tunnelling(step *s, const loaded_match *m);
/* results.c */
int add_results(step *s, const loaded_match *m);
void write_results(const step *s);

#endif
