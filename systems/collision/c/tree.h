/* A bounding volume hierarchy, and the probes that search it. */
#ifndef BC_TREE_H
#define BC_TREE_H
#include "outline.h"

/* What a search looks for: the shapes near a box. If the probe is `moving`, they must also be near a
 * sphere that goes from `origin` along `direction` as far as `reach`. `visit` may shorten `reach`. */
typedef struct probe {
    bounds box;
    bool moving;
    vec origin, direction, inverse_direction; /* The inverse of a zero coordinate is zero. */
    double reach, radius;
    const bc_filter *filter; /* NULL: every shape is wanted */
    void (*visit)(struct probe *self, int32_t shape);
} probe;

static inline bool probe_reaches(const probe *p, const bounds *box) {
    if (!bounds_meet(&p->box, box)) return false;
    if (!p->moving) return true;
    /* The slack covers a distance that is a tie only after it has been rounded to float. */
    double from = 0, to = p->reach * (1 + 1e-6);
    for (int k = 0; k < 3; k++) {
        if (p->inverse_direction.e[k] == 0) continue;
        double low = (box->low[k] - p->radius - p->origin.e[k]) * p->inverse_direction.e[k];
        double high = (box->high[k] + p->radius - p->origin.e[k]) * p->inverse_direction.e[k];
        from = greater(from, lesser(low, high));
        to = lesser(to, greater(low, high));
    }
    return from <= to * (1 + 1e-12);
}

/* A pair meets if either side answers the other's channel with overlap or block. */
static inline bool filters_meet(const bc_filter *a, const bc_filter *b) {
    return ((a->overlap | a->block) & b->channel) | ((b->overlap | b->block) & a->channel);
}

/* Visit a box's shape if the probe wants it and reaches it. `filters` may be NULL. */
static inline void probe_try(probe *p, const bounds *box, const bc_filter *filters) {
    if (p->filter && filters && !filters_meet(p->filter, filters + box->shape)) return;
    if (probe_reaches(p, box)) p->visit(p, box->shape);
}

typedef struct {
    bounds box;
    uint32_t channels, answers; /* of all the shapes below: their channels, and what they overlap or block */
    int32_t first;              /* a leaf's first box, or else the first of two children */
    int32_t count, built_with;  /* the boxes below: now, and when the node was built */
    int32_t parent, axis;       /* A leaf has no axis, and the root no parent: each is then -1. */
    float split;                /* Centres below this on the axis belong to the first child. */
} tree_node;

/* The caller owns the memory. A tree of n boxes needs room for 2n nodes, and node 0 is its root. */
typedef struct {
    bounds *boxes;
    tree_node *nodes;
    const bc_filter *filters; /* by shape, or NULL */
    int32_t box_count, node_count;

    /* Only for a tree that is updated: how many boxes and how many nodes there is room for, and the
     * leaf of each shape from `first_shape` on, which is -1 for a shape that is not in the tree. */
    int32_t capacity, first_shape, *leaf_of;
} tree;

/* Build the nodes over the first `box_count` boxes, which are reordered. */
void tree_build(tree *t);
void tree_search(const tree *t, probe *p);
/* Give a shape a new box and take in its new filter; with a NULL box, remove the shape. Returns false
 * if the tree has run out of room, and must be built again before its next use. */
bool tree_update(tree *t, int32_t shape, const bounds *box);

#endif
