/* The work of one call of `simulate`.
 *
 * Matches are loaded one by one: their actors, the pairs of actors that are near, which islands
 * sleep, and the contacts of the waking islands. Once the loaded matches can fill the solver's vectors,
 * they are solved together. Nothing is written to the world until every match has its results. */
#ifndef BODIES_STEP_H
#define BODIES_STEP_H
#include "entities.h"
#include "solver/solver.h"

/* The linear tolerance of a contact, its slop, as a share of the smaller body's least size. */
#define SLOP 0.01
/* The limits on a body's speed, a second, and on its turn, in radians a tick. */
#define FASTEST_BODY 1e6
#define MOST_TURN 8.0
/* The seconds for which an island must be slow before it sleeps. */
#define TIME_TO_SLEEP 0.5f

/* A DYNAMIC actor gives way. A MOVING one has a velocity that nothing changes. */
typedef enum { FIXED, MOVING, DYNAMIC } role;
/* A DROWSY island has rested long enough. It is simulated once more, and if it is still slow
 * afterwards, it goes to sleep where it stood before. */
typedef enum { AWAKE, DROWSY, ASLEEP } sleep_state;

/* An actor is a collider as one tick of `simulate` sees it, with or without a Body. */
typedef struct {
    solid solid;
    vec travel; /* how far its velocity would take it */
    const collider_ref *collider;
    body_record *body;      /* NULL for an entity with no Body */
    float *velocity, *spin; /* each NULL if the entity lacks it, is scenery or is a character */
    int64_t name; /* its serial, or outside matches its id */
    double mass;
    double size;               /* the least of its shape's sizes */
    double reach;              /* how far its shape reaches from its centre */
    double margin;             /* the speculative contact distance */
    double fixed_depth;        /* how deep it is in FIXED actors */
    double speed_squared_gain; /* in an island's root: what all the island's bodies gained in this tick */
    int32_t motion, island;
    role role;
    sleep_state sleep_state;
    uint32_t hash, surroundings;
    bool touched, slow;
} actor;

/* Two actors. b is the younger, and pairs are in order of b and a. */
typedef struct { int32_t a, b; } actor_pair;

_Static_assert(MOST_POINTS == 4, "a warm_start has four numbers in each of x, y, z and normal");

/* A body's state after the tick, and in `to` the components where its four vectors go. */
typedef struct {
    body_record *body;
    float *to[4], position[3], rotation[4], velocity[3], spin[3], rest;
    uint32_t surroundings;
    bool asleep;
} result;

typedef struct { int32_t match, first, end; } loaded_match;
typedef struct { const warm_start *first, *end; } warm_range;

typedef struct {
    pair_search search; /* first, so that `flush` can cast it to the whole struct */
    rule_run *run;
    scene *scene;
    vec gravity;
    double dt, pull; /* The pull is the length of gravity. */
    int32_t substeps;
    bool sleeps;
    const solver *solver;

    /* These last while one match is worked on. */
    bc_list pairs, keys, fixed, scratch;
    /* These hold the matches that are loaded and not yet solved. */
    bc_list matches, actors, boxes, motions, contacts, sources, colours, order, batches;
    /* These last for the whole call. */
    bc_list warm_ranges, results, warm_starts, impacts;
} step;

/* Add an item to a list, and return it unfilled, or NULL for no memory. */
static inline void *list_add(bc_list *list, size_t size) {
    if (list->count >= list->capacity && !list_room(list, size, 1)) return NULL;
    return (char *)list->items + (size_t)list->count++ * size;
}

static inline vec shortened(vec v, double most) {
    return v_dot(v, v) > most * most ? v_mul(v, most / v_length(v)) : v;
}

/* Return an actor. The index may also be one past the last, for the end of a loop. */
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
/* neighbours.c: list the pairs that may touch. Each piece of scenery in a pair becomes an actor. */
int find_neighbours(step *s, loaded_match *m);
/* sleep.c: before solving, decide which islands are awake; after solving, which go to sleep. */
int wake_islands(step *s, const loaded_match *m);
void settle_islands(step *s, const loaded_match *m);
bool is_slow(const step *s, const actor *a);
/* contacts.c: find the last tick's warm starts; make the pairs' contacts; list the new warm
 * starts and the impacts. */
int index_warm_starts(step *s, int32_t kind);
int add_contacts(step *s, const loaded_match *m);
int report_contacts(step *s);
/* batches.c: sort the loaded matches' contacts into batches, and run the solver. */
int solve_contacts(step *s);
/* continuous.c: shorten the moves that would go through something fixed. */
int stop_tunnelling(step *s, const loaded_match *m);
/* results.c: work out a match's new components; write all matches' to the world. */
int add_results(step *s, const loaded_match *m);
void write_results(const step *s);

#endif
