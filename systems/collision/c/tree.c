/* A bounding volume hierarchy. A node's boxes are split at the mean of their centres, on the axis
 * along which the centres are spread widest.
 *
 * A box that moves goes down the splits to the leaf where it now belongs. So however far it moves, no
 * node comes to span more than its own region. A subtree that has gained many boxes is built
 * again, which keeps the depth logarithmic. What is rebuilt goes at the end of the arrays, and the
 * room that it leaves behind is not used again. */
#include "tree.h"

#include <string.h>

enum { LEAF_SIZE = 4, NONE = -1 };
/* A subtree is built again once it holds this many times the boxes that it was built with. */
enum { MOST_GROWTH = 4 };
/* Below this depth, boxes are split by count, which bounds the recursion. */
enum { DEEPEST_SPATIAL_SPLIT = 48 };

/* Work out a node's box and channels from its children, or a leaf's from its boxes. */
static inline void refit(const tree *t, tree_node *node) {
    if (node->axis != NONE) {
        const tree_node *a = t->nodes + node->first, *b = a + 1;
        node->box = a->box;
        bounds_enclose(&node->box, &b->box);
        node->channels = a->channels | b->channels;
        node->answers = a->answers | b->answers;
        node->count = a->count + b->count;
        return;
    }
    node->box = (bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, NONE};
    node->channels = node->answers = 0;
    for (const bounds *box = t->boxes + node->first; box < t->boxes + node->first + node->count; box++) {
        bounds_enclose(&node->box, box);
        if (!t->filters) continue;
        node->channels |= t->filters[box->shape].channel;
        node->answers |= t->filters[box->shape].overlap | t->filters[box->shape].block;
    }
}

static inline double twice_centre(const bounds *box, int axis) {
    return (double)box->low[axis] + box->high[axis];
}

/* Choose a node's axis and split, put the boxes below the split first, and return their number. */
static int32_t partition(tree_node *node, bounds *boxes, int32_t count) {
    double sum[3] = {0, 0, 0}, least[3], most[3];
    for (int k = 0; k < 3; k++) least[k] = most[k] = twice_centre(boxes, k);
    for (int32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            sum[k] += twice_centre(boxes + i, k);
            least[k] = lesser(least[k], twice_centre(boxes + i, k));
            most[k] = greater(most[k], twice_centre(boxes + i, k));
        }
    }
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (most[k] - least[k] > most[axis] - least[axis]) axis = k;
    double mean = sum[axis] / count;
    node->axis = axis;
    node->split = (float)(mean / 2);
    int32_t below = 0;
    for (int32_t i = 0; i < count; i++) {
        bounds box = boxes[i];
        boxes[i] = boxes[below];
        boxes[below] = box;
        below += twice_centre(&box, axis) < mean;
    }
    return below;
}

static void build(tree *t, int32_t index, int32_t parent, int32_t first, int32_t count, int depth) {
    assert(count >= 0 && first + count <= t->box_count && index < t->node_count);
    tree_node *node = t->nodes + index;
    *node = (tree_node){.first = first, .count = count, .built_with = count, .parent = parent, .axis = NONE};
    if (count > LEAF_SIZE) {
        int32_t below = partition(node, t->boxes + first, count);
        if (below == 0 || below == count || depth > DEEPEST_SPATIAL_SPLIT) below = count / 2;
        node->first = t->node_count;
        t->node_count += 2;
        build(t, node->first, index, first, below, depth + 1);
        build(t, node->first + 1, index, first + below, count - below, depth + 1);
    } else if (t->leaf_of) {
        for (int32_t i = first; i < first + count; i++) t->leaf_of[t->boxes[i].shape - t->first_shape] = index;
    }
    refit(t, node);
}

void tree_build(tree *t) {
    t->node_count = 1;
    build(t, 0, NONE, 0, t->box_count, 0);
}

static inline bool is_candidate(const tree *t, const tree_node *node, const probe *p) {
    bc_filter all = {node->channels, node->answers, 0};
    return probe_reaches(p, &node->box) && (!p->filter || !t->filters || filters_meet(p->filter, &all));
}

static void descend(const tree *t, const tree_node *node, probe *p) {
    while (node->axis != NONE) {
        /* The nearer child first: a hit there may put the other out of reach. */
        int backward = p->direction.e[node->axis] < 0;
        const tree_node *nearer = t->nodes + node->first + backward;
        node = t->nodes + node->first + !backward;
        if (is_candidate(t, nearer, p)) descend(t, nearer, p);
        if (!is_candidate(t, node, p)) return;
    }
    for (int32_t i = 0; i < node->count; i++) probe_try(p, t->boxes + node->first + i, t->filters);
}

void tree_search(const tree *t, probe *p) {
    if (is_candidate(t, t->nodes, p)) descend(t, t->nodes, p);
}

static inline bool covers_the_same(const tree_node *a, const tree_node *b) {
    bool same = (a->count == b->count) & (a->channels == b->channels) & (a->answers == b->answers);
    for (int k = 0; k < 3; k++) same &= (a->box.low[k] == b->box.low[k]) & (a->box.high[k] == b->box.high[k]);
    return same;
}

/* Refit the ancestors of a node that has changed, up to the first that stays as it was. */
static void refit_above(const tree *t, int32_t index) {
    for (index = t->nodes[index].parent; index != NONE; index = t->nodes[index].parent) {
        tree_node before = t->nodes[index];
        refit(t, t->nodes + index);
        if (covers_the_same(&before, t->nodes + index)) return;
    }
}

static int32_t leaf_for(const tree *t, const bounds *box) {
    const tree_node *node = t->nodes;
    while (node->axis != NONE)
        node = t->nodes + node->first + (twice_centre(box, node->axis) >= 2.0 * node->split);
    return (int32_t)(node - t->nodes);
}

static void append_boxes_below(tree *t, const tree_node *node) {
    if (node->axis != NONE) {
        append_boxes_below(t, t->nodes + node->first);
        append_boxes_below(t, t->nodes + node->first + 1);
        return;
    }
    memcpy(t->boxes + t->box_count, t->boxes + node->first, (size_t)node->count * sizeof *t->boxes);
    t->box_count += node->count;
}

/* Build a leaf again with one more box; or in its place, the highest ancestor that has outgrown its splits. */
static bool insert(tree *t, int32_t leaf, const bounds *box) {
    int32_t top = leaf, depth = 0;
    for (int32_t index = t->nodes[leaf].parent; index != NONE; index = t->nodes[index].parent) {
        depth++;
        if (t->nodes[index].count / MOST_GROWTH < t->nodes[index].built_with) continue;
        top = index;
        depth = 0;
    }
    int32_t first = t->box_count, count = t->nodes[top].count + 1;
    if (count > t->capacity - first || 2 * count > t->capacity - t->node_count) return false;
    append_boxes_below(t, t->nodes + top);
    t->boxes[t->box_count++] = *box;
    assert(t->box_count == first + count);
    build(t, top, t->nodes[top].parent, first, count, depth);
    refit_above(t, top);
    return true;
}

bool tree_update(tree *t, int32_t shape, const bounds *box) {
    assert(t->node_count > 0 && shape >= t->first_shape && (!box || box->shape == shape));
    int32_t *own = t->leaf_of + (shape - t->first_shape), from = *own, to = box ? leaf_for(t, box) : NONE;
    if (from != NONE) {
        tree_node *leaf = t->nodes + from;
        bounds *place = t->boxes + leaf->first;
        while (place->shape != shape) place++;
        assert(leaf->axis == NONE && place < t->boxes + leaf->first + leaf->count);
        if (to == from) {
            *place = *box;
        } else {
            leaf->count--;
            *place = t->boxes[leaf->first + leaf->count];
            *own = NONE;
        }
        refit(t, leaf);
        refit_above(t, from);
    }
    return to == from || to == NONE || insert(t, to, box);
}
