/* The work of one call of `simulate`.
 *
 * Matches are loaded one by one: their actors and joints, the pairs of actors that are near, and which
 * islands sleep. What is awake then becomes contacts and constraints. They are solved in chunks that fill
 * the solver's vectors and fit in a processor's cache: several small matches, or some islands of a large
 * one. No component is written until every match has its results. */
#ifndef BODIES_STEP_H
#define BODIES_STEP_H
#include "entities.h"
#include "manifolds/manifold.h"
#include "solver/solver.h"
#include "sort.h"

/* After the settings come the most lanes to use, the query (Joint, Entity), and kinds. */
enum {
    DT = ENTITY_LINKS, GRAVITY, SUBSTEPS = GRAVITY + 3, SLEEPS, WIDEST, JOINT_QUERY,
    LOCAL_KIND, WEIGHT_KIND, JOINT_KIND, WARM_START_KIND, IMPACT_KIND, JOINT_BREAK_KIND
};

/* The linear tolerance of a contact, its slop, as a share of the smaller body's least size. */
#define SLOP 0.01
/* The limits on a body's speed, a second, and on its turn, in radians a tick. */
#define FASTEST_BODY 1e6
#define MOST_TURN 8.0
/* The seconds for which an island must be slow before it sleeps. */
#define TIME_TO_SLEEP 0.5f
/* The fastest that overlapping bodies are pushed apart, in reaches of the smaller body a second. */
#define FASTEST_PUSH 4
#define PI 3.14159265358979323846

enum { MOST_PAIRS = 1000000 };
/* Beside RULE_OK and the faults: the match cannot be loaded without its dormant actors. */
enum { DORMANT_NEEDED = -1 };

/* A DYNAMIC actor gives way. A MOVING one has a velocity that nothing changes. */
enum { FIXED, MOVING, DYNAMIC };
/* A DROWSY island has rested long enough. It is simulated once more, and if it is still slow
 * afterwards, it goes to sleep where it stood before. */
enum { AWAKE, DROWSY, ASLEEP };

/* An actor is a collider as one tick of `simulate` sees it, with or without a Body. A part has the role,
 * the sleep state, the material and the slot of its owner, and no motion or mass of its own. Other actors
 * are named by their places in the list, or NOBODY. */
typedef struct {
    bounds box;              /* around all the places where it may be in this tick */
    uint32_t channel, block; /* both 0 if it is disabled */
    float plane;             /* its z, if it lies level and cannot leave its plane; or else NaN */
    int32_t last_neighbour;  /* the youngest actor that it is paired with */
    uint32_t slot;
    uint8_t role, sleep_state;
    bool is_part, slow, joined;
    bool touched; /* It has a contact or a waking joint. */
    bool started; /* Its `motion` has been filled in. */
    bool driven; /* A motor has moved it in this tick. */
    bool one_way, drops; /* It is a OneWay platform; its DropThrough is active. */
    bool watched;        /* Dormant actors depend on it: see dormant.h. */
    bool weighs; /* It is a character with a Weight. */
    bool selective; /* It is a part, a one-way platform, a rider or joined, and so not all its pairs collide. */
    bool is_rectangle; /* It is a rectangle in its plane, and `rectangle` is filled in. */
    int32_t last_surface; /* its newest entry in the step's `surfaces` */
    int64_t name; /* its serial, or outside matches its id */
    float size;   /* the least of its shape's sizes */
    float fixed_depth; /* how deep it is in FIXED actors */
    rectangle rectangle;

    solid solid;
    vec travel; /* how far its velocity would take it */
    float reach;  /* how far its shape reaches from its centre */
    float margin; /* the speculative contact distance */
    float friction, bounce, rolling_resistance;
    float shift[3];    /* from the centre of mass to its solid's centre */
    body_record *body; /* NULL for an entity with no Body */

    const collider_ref *collider;
    float *velocity, *spin; /* each NULL if the entity lacks it, or is scenery, a part or a character */
    double mass, speed_squared_gain; /* The gain, in an island's root, is of all its bodies in this tick. */
    int32_t owner, ground; /* a part's body; the body that a character with a Weight stands on */
    int32_t assembly, island, result, first_joint, joint_count;
    uint32_t hash, surroundings;
    motion motion;
} actor;

/* The mass of a body that has parts or riders, and its inertia along the world's axes. */
typedef struct { double mass, carried; vec centre, inertia[3], torque; } assembly;

/* Two actors. b is the younger, and pairs are in order of b and a. */
typedef struct { int32_t a, b; } actor_pair;

/* A joint, as one tick sees it. An end that is no actor is fixed. */
typedef struct {
    joint_record *record;
    int64_t id, name;
    int32_t match, placement; /* its place among the joints that this tick places, or NOBODY */
    float break_force;
    bool in_plane;
    struct { int32_t actor, next; int64_t id, name; const float *position, *rotation; } ends[2];
} loaded_joint;

_Static_assert(MOST_POINTS == 4, "a warm_start has four numbers in each of x, y, z and normal");

/* A body's or a part's state after the tick, and in `to` the components where its vectors go. */
typedef struct {
    body_record *body; /* NULL for a part, which has only a position and a rotation */
    float *to[4], position[3], rotation[4], velocity[3], spin[3], rest;
    uint32_t surroundings;
    bool asleep;
} result;

/* A match's own actors are from `first` to `end`, and the scenery near them follows. */
typedef struct {
    int32_t match, first, end, first_joint;
    bool planar; /* All the match's moving actors and pairs lie in planes. */
    bool may_sleep, has_parts;
    bool has_fast_hit, has_crush; /* One body may be flung at another, or pressed into another. */
} loaded_match;

/* The records of a chunk's contacts or joints, their couplings, and where each came from. */
typedef struct { bc_list records, couplings, sources, order, batches; } pending_set;

/* What is kept of a match from tick to tick, to save time. No result depends on it. */
typedef struct { struct pair_cache *pairs; struct dormant *dormant; } match_cache;

typedef struct {
    pair_search search; /* first, so that `flush` can cast it to the whole struct */
    rule_run *run;
    scene *scene;
    vec gravity, up;
    double dt, substep, pull; /* The pull is the length of gravity. */
    int32_t substeps;
    bool sleeps;

    /* The match that is being loaded. `dormant` is NULL unless some of its actors are left out, and `late` lists
     * its parts and riders, which are loaded after their bodies. */
    struct dormant *dormant;
    bc_list pairs, keys, boxes, late, by_name, joint_refs, surfaces, scratch;
    int64_t old_first, old_end; /* the last tick's warm starts that are yet to be looked at */
    bool names_rise;            /* The pairs that share a younger actor are in order of the older one's name. */
    /* The matches that are loaded and have no results yet. */
    bc_list matches, actors, polygons, assemblies, loaded_joints;
    /* The chunk that is to be solved next. */
    bool planar;
    const solver *solver;
    bc_list slots, motions, slot_room, palettes;
    pending_set contacts, joints;
    /* The whole call's results. Warm starts are written straight to the world's events. */
    bc_list warm_ranges, results, impacts, placements, joint_results, breaks;
    const warm_start *old;
    warm_start *warm_starts;
    int64_t sent, reserved;
    bc_list caches;
} step;

/* Add an item to a list, and return it unfilled, or NULL for no memory. */
static inline void *list_add(bc_list *list, size_t size) {
    if (list->count >= list->capacity && !list_room(list, size, 1)) return NULL;
    return (char *)list->items + (size_t)list->count++ * size;
}

static inline vec shortened(vec v, double most) {
    return v_dot(v, v) > most * most ? v_mul(v, most / v_length(v)) : v;
}

/* Return 0 in place of -0, NaN, a huge value, or a tiny one that could become a slow denormal. */
static inline float flush_to_zero(float value) {
    return ((fabsf(value) > 1e-18f) & (fabsf(value) < 1e30f)) ? value : 0;
}

/* Marks a short loop that gcc should turn into vector instructions. It would unroll the loop first, and prelude.h
 * turns off the pass that vectorises unrolled code. */
#if defined(__GNUC__) && !defined(__clang__)
#define VECTOR_LOOP _Pragma("GCC unroll 1")
#else
#define VECTOR_LOOP
#endif

static inline void copy_flushed(float *restrict to, const float *from, int count) {
    VECTOR_LOOP for (int i = 0; i < count; i++) to[i] = flush_to_zero(from[i]);
}

/* Return an actor. The index may also be one past the last, for the end of a loop. */
static inline actor *actor_at(const step *s, int32_t index) {
    assert(index >= 0 && index <= s->actors.count);
    return (actor *)s->actors.items + index;
}
static inline actor *owner_of(const step *s, const actor *a) { return a->is_part ? actor_at(s, a->owner) : (actor *)a; }
static inline bool is_body(const actor *a) { return a->role == DYNAMIC && !a->is_part; }
static inline vec centre_of_mass(const actor *a) { return v_sub(a->solid.centre, v_load(a->shift)); }
static inline bool actors_block(const actor *a, const actor *b) {
    return (a->block & b->channel) | (b->block & a->channel);
}
/* Of a pair, the dynamic actor that is the thinner. */
static inline const actor *smaller_of(const actor *a, const actor *b) {
    return b->role != DYNAMIC || (a->role == DYNAMIC && a->size < b->size) ? a : b;
}
static inline loaded_joint *joint_at(const step *s, int32_t index) {
    return (loaded_joint *)s->loaded_joints.items + index;
}

static inline match_cache *cache_of(const step *s, int32_t match) { return (match_cache *)s->caches.items + match + 1; }

static inline uint64_t key_itself(const void *key) { return *(const uint64_t *)key; }

/* Sort a list of uint64_t. Return false if memory runs out, or did while the list was filled. */
static inline bool sort_keys(step *s, bc_list *keys) {
    if (keys->status || keys->count < 2) return !keys->status;
    return sort_by_key(keys->items, (size_t)keys->count, sizeof(uint64_t), key_itself, list_reset(&s->scratch));
}

/* Whether an actor is a character that weighs on a body. */
static inline bool rides(const step *s, const actor *a, const actor *body) {
    return a->ground != NOBODY && actor_at(s, a->ground) == body;
}

/* Add a contact's or a joint's two sides to a set. An actor that is NULL is fixed. */
static inline bool couple(pending_set *set, const actor *a, const actor *b, int32_t form) {
    coupling *c = list_add(&set->couplings, sizeof *c);
    const actor *sides[2] = {a, b};
    for (int i = 0; c && i < 2; i++) {
        assert(!sides[i] || (sides[i]->slot == FIXED_SLOT) == (sides[i]->role == FIXED));
        c->read[i] = sides[i] ? sides[i]->slot : FIXED_SLOT;
        c->write[i] = sides[i] && sides[i]->role == DYNAMIC ? sides[i]->slot : DISCARDED_SLOT;
        c->form = form;
    }
    return c;
}

/* Hand the pairs of boxes that overlap, and some that nearly do, to `flush`. Return the search's status. */
static inline int search_pairs(step *s, const bounds *boxes, int32_t count, void (*flush)(pair_search *)) {
    pair_search *search = &s->search;
    search->boxes = boxes;
    search->hulls = NULL;
    search->flush = flush;
    search->status = search->count = 0;
    list_reset(&search->stack);
    find_pairs(search, 0, (uint32_t)count);
    flush(search);
    return search->status;
}

/* Refuse an entity as refuse_entity does, and return RULE_REFUSED. */
static inline int refusal(const step *s, const char *what, entity owner, const char *cause) {
    refuse_entity(s->run, what, owner, cause);
    return RULE_REFUSED;
}

/* A function below that returns an int returns RULE_OK or a fault, unless it says otherwise. */

/* actors.c */
/* Add the match's own colliders. It may return DORMANT_NEEDED. */
int add_actors(step *s, loaded_match *m);
int add_scenery(step *s, int32_t match, int32_t shape);
/* Prepare find_actor for a match, unless that has been done. */
int index_actors(step *s, const loaded_match *m);
/* Return the place of one of the match's own actors, or NOBODY. */
int32_t find_actor(const step *s, int64_t name);

/* masses.c */
int add_part_mass(step *s, actor *owner, const solid *part, float density);
/* Find a body's mass, centre and inertia, once it has all its parts. */
void close_assembly(step *s, actor *owner);
int add_rider_mass(step *s, actor *owner, vec feet, float mass);
/* Work out the motion with which an actor begins the tick. */
void start_motion(const step *s, actor *a);

/* joints.c */
/* Refuse a Joint that is scenery. */
int check_scenery_joints(const step *s);
/* Load the match's joints. It may return DORMANT_NEEDED. */
int add_joints(step *s, const loaded_match *m);
bool is_planar_joint(const step *s, const loaded_joint *l);
/* Whether a joint keeps a body from colliding with the entity that has a name. */
bool are_joined(const step *s, const actor *body, int64_t name);
/* Return a joint's record as it is once placed, though no component has been written yet. */
const joint_record *record_of(const step *s, const loaded_joint *l);
/* Give the solver the match's waking joints. */
int add_constraints(step *s, const loaded_match *m);
/* List the results of the solved chunk's joints, and the joints that break. */
int report_joints(step *s);
/* Queue the despawn of each joint that has ended, and send the JointBreak events. */
int send_breaks(step *s);
void write_joints(const step *s);

/* neighbours.c */
/* List the pairs that may touch. Each piece of scenery in a pair becomes an actor. */
int find_neighbours(step *s, loaded_match *m);
void free_pair_cache(struct pair_cache *cache);

/* sleep.c */
/* Before solving, decide which islands are awake. Return whether any sleeps. */
bool wake_islands(step *s, const loaded_match *m);
/* After solving, decide which islands go to sleep. */
void settle_islands(step *s, const loaded_match *m);
bool is_slow(const step *s, const actor *a);

/* contacts.c */
/* Make the contacts of the pairs from `*next` on whose younger actor is before `end`. */
int add_contacts(step *s, loaded_match *m, int64_t *next, int32_t end);
/* Fill in the warm starts of the solved chunk's contacts, and list their impacts. */
int report_contacts(step *s);

/* ghosts.c */
/* Compare the chunk's newest contact, whose manifold is `m`, with the body's earlier ones, and take the points
 * from any that another hides. */
int drop_ghosts(step *s, actor *body, const actor *other, const manifold *m, bool body_is_b, double slop);

/* batches.c */
void choose_solver(step *s, bool planar);
/* Sort the chunk's contacts and joints into batches, and solve them. */
int run_solver(step *s);

/* continuous.c */
/* Shorten the moves that would go through something. */
int stop_tunnelling(step *s, const loaded_match *m);

/* results.c */
/* Work out a match's new components. */
int add_results(step *s, const loaded_match *m);
/* Write all matches' new components to the world. */
void write_results(const step *s);

#endif
