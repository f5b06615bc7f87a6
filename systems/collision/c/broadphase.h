/* The two ways to search outlines: for all pairs, and for one probe. Neither decides
 * the order of any result. */
#ifndef BC_BROADPHASE_H
#define BC_BROADPHASE_H
#include "sieve.h"

/* A pair meets if either side answers the other's channel with overlap or block. */
static inline bool filters_meet(const bc_filter *a, const bc_filter *b) {
    return ((a->overlap | a->block) & b->channel) | ((b->overlap | b->block) & a->channel);
}

static inline bool is_ignored(const bc_ignore *ignore, int32_t query, int32_t shape) {
    if (!ignore->each) return false;
    int64_t name = ignore->name ? ignore->name[shape] : shape;
    const int64_t *row = ignore->rows + (size_t)query * (size_t)ignore->stride;
    for (int32_t left = ignore->each; left > 1; left -= left / 2)
        if (row[left / 2] <= name) row += left / 2;
    return *row == name;
}

/* list.c: room for `more` items after the last, or NULL with the list's status set. */
void *list_room(bc_list *list, size_t item_size, int64_t more);
static inline void list_append(bc_list *list, size_t item_size, const void *item) {
    if (list->count < list->capacity || list_room(list, item_size, 1))
        memcpy((char *)list->items + (size_t)list->count++ * item_size, item, item_size);
}
/* Empty a list to use its memory again. A limit only stops it growing: it may hold more already. */
static inline bc_list *list_limited(bc_list *list, int64_t limit) {
    list->count = 0;
    list->limit = limit;
    list->status = BC_OK;
    return list;
}
static inline bc_list *list_reset(bc_list *list) { return list_limited(list, INT64_MAX); }

/* pairs.c: list, once each, the pairs among boxes[first..end) that overlap, and some that nearly
 * do. `flush` takes a full batch; it empties it, and may stop the search by setting `status`. */
enum { BATCH = 1024, FEW = 10 }; /* Of few boxes, every pair is tried. */
typedef struct { uint32_t a, b; } pair;
typedef struct pair_search {
    const bounds *boxes;
    const hull *hulls; /* NULL, or one for each box, for `flush` */
    void (*flush)(struct pair_search *self);
    bc_list stack; /* scratch space, which the caller frees */
    int status, count;
    pair pairs[BATCH];
} pair_search;
void find_pairs(pair_search *s, uint32_t first, uint32_t end);

/* tree.c: each group's boxes, measured and indexed only when searches call for it. */
typedef struct tree_node tree_node;
typedef struct tree_group tree_group;
typedef struct {
    const bc_shapes *shapes;
    bounds *boxes;
    tree_group *groups;
    tree_node *nodes;
    int32_t shape_count, group_count, node_count;
    sieve shared; /* in place of a tree, if the shared shapes are few enough */
} forest;

/* A box that stands still, or a sphere that is `moving` within that box: from `origin`, along
 * `way`, as far as `reach`. A visitor may shorten `reach`. */
typedef struct probe {
    bounds box;
    bool moving;
    vec origin, way, pace; /* pace is one over way, or zero where that is zero */
    double reach, radius;
    const bc_filter *filter;
    void (*visit)(struct probe *self, int32_t shape);
} probe;

static inline bool probe_reaches(const probe *p, const bounds *box) {
    if (!bounds_meet(&p->box, box)) return false;
    if (!p->moving) return true;
    /* The slack covers a distance that is a tie only after it has been rounded to float. */
    double from = 0, to = p->reach * (1 + 1e-6);
    for (int k = 0; k < 3; k++) {
        if (p->pace.e[k] == 0) continue;
        double low = (box->low[k] - p->radius - p->origin.e[k]) * p->pace.e[k];
        double high = (box->high[k] + p->radius - p->origin.e[k]) * p->pace.e[k];
        from = greater(from, lesser(low, high));
        to = lesser(to, greater(low, high));
    }
    return from <= to * (1 + 1e-12);
}

/* The group of the shapes after those that a forest took in. They may change between searches, so
 * each search measures them all. */
enum { LOOSE = BC_SHARED - 1 };

/* Take in the first `count` shapes of by_group. False: no memory. Close the forest either way. */
bool forest_open(forest *f, const bc_shapes *shapes, int32_t count);
void forest_close(forest *f);
/* Visit the shapes of one group that the probe may meet. */
void forest_search(forest *f, int32_t group, probe *p);

static inline void forest_search_with_shared(forest *f, int32_t group, probe *p) {
    forest_search(f, BC_SHARED, p);
    if (group != BC_SHARED) forest_search(f, group, p);
}

/* casts.c: as bc_cast with `nearest`, or else as bc_cast_all. */
void cast_rays(forest *f, const bc_rays *rays, const bc_ignore *ignore, bc_hit *nearest,
               bc_list *all);

/* contacts.c: the memory that finding contacts takes. Zero it, use it many times, and close it. */
typedef struct {
    pair_search pairs; /* first, so that `flush` can get from it to the rest */
    const bc_shapes *shapes;
    bc_list *found, scratch;
} contact_search;
void contact_search_close(contact_search *c);
/* As bc_contacts, where the loose shapes are one group and the forest's own are shared. */
int loose_contacts(contact_search *c, forest *f, bc_list *found);
/* As bc_overlaps. */
int probe_contacts(forest *f, const bc_shapes *probes, const bc_ignore *ignore, bc_list *found,
                   bc_list *scratch);

#endif
