/* Bounding boxes, and the two ways to search them. Neither way decides the order of any result. */
#ifndef BC_BROADPHASE_H
#define BC_BROADPHASE_H
#include "solid.h"

typedef struct {
    float low[3], high[3];
    int32_t shape;
    uint32_t cut; /* for pairs.c: the axes on which the box starts before its cell does */
} bounds;

/* A pair meets if either side answers the other's channel with overlap or block. */
static inline bool filters_meet(const bc_filter *a, const bc_filter *b) {
    return ((a->overlap | a->block) & b->channel) || ((b->overlap | b->block) & a->channel);
}

static inline bool is_ignored(const bc_ignore *ignore, int32_t query, int32_t shape) {
    for (size_t i = 0; i < (size_t)ignore->each; i++)
        if (ignore->shapes[(size_t)query * (size_t)ignore->each + i] == shape) return true;
    return false;
}

/* bounds.c */
bounds shape_bounds(const bc_shapes *shapes, int32_t shape);
/* The bounds of all enabled shapes, sorted by group. The caller frees them. NULL: no memory. */
bounds *all_bounds(const bc_shapes *shapes, int32_t *count);
/* Where the group of boxes[first] ends. */
int32_t group_end(const bc_shapes *shapes, const bounds *boxes, int32_t count, int32_t first);

/* list.c: room for `more` items after the last, or NULL with the list's status set. */
void *list_room(bc_list *list, size_t item_size, int64_t more);
void list_append(bc_list *list, size_t item_size, const void *item);
/* Sort contacts by (a, b), both of which are below `indices`. */
int sort_contacts(bc_list *contacts, int32_t indices);

/* pairs.c: call `visit` once for each two boxes that overlap, until it returns false.
 * `stack` is scratch space that can be used again. */
typedef bool pair_visitor(void *context, int32_t a, int32_t b);
bool each_pair(const bounds *boxes, int32_t count, bc_list *stack, pair_visitor *visit,
               void *context);

/* tree.c: a bounding volume hierarchy for each group, built when it is first searched. */
typedef struct tree_node tree_node;
typedef struct { int32_t group, first, count, root; bc_filter filter; } tree_group;
typedef struct {
    const bc_shapes *shapes;
    bounds *boxes;
    tree_group *groups;
    tree_node *nodes;
    int32_t group_count, node_count;
} forest;

/* A box of half extents `half` that moves from `origin` along `way` as far as `reach`.
 * A visitor may shorten `reach`. */
typedef struct probe {
    vec origin, way, half;
    double reach;
    const bc_filter *filter;
    void (*visit)(struct probe *self, int32_t shape);
} probe;

/* The forest reorders `boxes` within their groups, and does not own them. */
bool forest_open(forest *f, const bc_shapes *shapes, bounds *boxes, int32_t count);
void forest_close(forest *f);
/* Visit the shapes of one group that the probe may meet. */
void forest_search(forest *f, int32_t group, probe *p);

static inline void forest_search_with_shared(forest *f, int32_t group, probe *p) {
    forest_search(f, BC_SHARED, p);
    if (group != BC_SHARED) forest_search(f, group, p);
}

#endif
