/* Dormant actors: sleeping islands that a tick does not load at all.
 *
 * A game may write to any component at any time, so a sleeping body must be looked at in every tick. But
 * comparing whole columns with a copy costs a small part of what loading the bodies does. So while the
 * sleepers, their joints and what they lean on have the very bytes that they had, and nothing else comes
 * near them, they are left out. The tick then gives exactly what it would have given with them. */
#ifndef BODIES_DORMANT_H
#define BODIES_DORMANT_H
#include "step.h"

/* Names in rising order, and how far a walk through them has come. */
typedef struct { bc_list list; int64_t next; } name_set;

typedef struct { int64_t a, b; } named_pair;

typedef struct dormant {
    bool holds;
    int32_t uses, wait; /* the ticks for which it has held; the ticks to let pass before trying again */
    struct { double dt, gravity[3]; uint64_t scenery_version; int32_t level, sleeps; } setting;
    name_set colliders, joints;
    name_set watched; /* the fixed colliders that the dormant ones are near, or joined to, or carry */
    bc_list spans, copy, pairs, boxes, filters, nodes;
    int64_t next_pair;
    tree tree;
} dormant;

/* Tell whether a set has a name. The names that one walk asks about must rise. */
static inline bool comes_next(name_set *set, int64_t name) {
    const int64_t *names = set->list.items;
    while (set->next < set->list.count && names[set->next] < name) set->next++;
    return set->next < set->list.count && names[set->next] == name;
}

/* Return the first of a match's colliders, from `each` on, that is not dormant; or their end. Every dormant name is
 * among the colliders, in the same order, so an exponential search finds where the two part. */
static inline const collider_ref *skip_dormant(dormant *d, const collider_ref *each) {
    name_set *set = &d->colliders;
    for (int64_t leap = 1, growing = true; leap; leap = growing ? 2 * leap : leap / 2) {
        int64_t last = set->next + leap - 1;
        if (last < set->list.count && ((const int64_t *)set->list.items)[last] == each[leap - 1].serial) {
            set->next += leap;
            each += leap;
        } else {
            growing = false;
        }
    }
    return each;
}

/* Whether the next dormant pair comes before the pair of the names `a` and `b`. */
static inline bool dormant_comes_first(const dormant *d, int64_t a, int64_t b) {
    if (d->next_pair == d->pairs.count) return false;
    const named_pair *next = (const named_pair *)d->pairs.items + d->next_pair;
    return next->b < b || (next->b == b && next->a < a);
}

/* Return the match's dormant actors if all that they depend on is unchanged, or else NULL. */
dormant *unchanged_dormant(step *s, int32_t match);
bool is_dormant(const step *s, int64_t name);
/* Whether a loaded actor comes near a dormant one, or might be flung at one. */
bool disturbs_dormant(const step *s, const loaded_match *m);
/* Give up a match's dormant actors, which are then loaded like any. */
void drop_dormant(dormant *d);
/* After wake_islands: make the sleeping islands dormant from the next tick on, if they are worth it. */
int note_dormant(step *s, const loaded_match *m);
/* Send again the warm starts of the dormant pairs that come before a pair, given by its names. */
int carry_dormant(step *s, int64_t a, int64_t b);
void free_dormant(dormant *d);

#endif
