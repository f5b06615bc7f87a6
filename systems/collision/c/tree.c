/* Bounding volume hierarchies: for rays, for probes, and for finding the shared shapes near a
 * group's shape. A node's boxes are split at the mean of their centres, on their widest axis. */
#include <stdlib.h>

#include "broadphase.h"

/* Below BALANCED levels, boxes are split by count instead, which bounds the recursion. */
enum { LEAF = 4, BALANCED = 48, UNBUILT = -1 };

/* An inner node's first child follows it, and `second` is the other. A leaf has a `count`. */
struct tree_node {
    bounds box;
    int32_t first, count, second, axis;
};

static int32_t build(forest *f, int32_t first, int32_t count, int depth) {
    int32_t index = f->node_count++;
    bounds *boxes = f->boxes + first;
    tree_node node = {.box = boxes[0], .first = first, .count = count <= LEAF ? count : 0};
    double sum[3] = {0, 0, 0}, least[3], most[3];
    for (int k = 0; k < 3; k++) least[k] = most[k] = (double)boxes[0].low[k] + boxes[0].high[k];
    for (int32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            double twice_centre = (double)boxes[i].low[k] + boxes[i].high[k];
            sum[k] += twice_centre;
            least[k] = lesser(least[k], twice_centre);
            most[k] = greater(most[k], twice_centre);
            if (boxes[i].low[k] < node.box.low[k]) node.box.low[k] = boxes[i].low[k];
            if (boxes[i].high[k] > node.box.high[k]) node.box.high[k] = boxes[i].high[k];
        }
    }
    if (!node.count) {
        for (int k = 1; k < 3; k++)
            if (most[k] - least[k] > most[node.axis] - least[node.axis]) node.axis = k;
        int32_t below = 0;
        double at = sum[node.axis] / count;
        for (int32_t i = 0; i < count; i++) {
            bounds box = boxes[i];
            boxes[i] = boxes[below];
            boxes[below] = box;
            below += (double)box.low[node.axis] + box.high[node.axis] < at;
        }
        if (below == 0 || below == count || depth > BALANCED) below = count / 2;
        build(f, first, below, depth + 1);
        node.second = build(f, first + below, count - below, depth + 1);
    }
    f->nodes[index] = node;
    return index;
}

/* `pace` is one over the probe's way, on each axis that it moves along. */
static bool reaches(const probe *p, vec pace, const bounds *box) {
    /* The slack covers a distance that is a tie only after it has been rounded to float. */
    double from = 0, to = p->reach * (1 + 1e-6);
    for (int k = 0; k < 3; k++) {
        double low = box->low[k] - p->half.e[k] - p->origin.e[k];
        double high = box->high[k] + p->half.e[k] - p->origin.e[k];
        if (p->way.e[k] != 0) {
            from = greater(from, lesser(low * pace.e[k], high * pace.e[k]));
            to = lesser(to, greater(low * pace.e[k], high * pace.e[k]));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return from <= to * (1 + 1e-12);
}

static void descend(const forest *f, int32_t index, probe *p, vec pace) {
    const tree_node *node = f->nodes + index;
    if (!reaches(p, pace, &node->box)) return;
    if (!node->count) {
        /* The nearer child first: a hit there may put the other out of reach. */
        bool backward = p->way.e[node->axis] < 0;
        descend(f, backward ? node->second : index + 1, p, pace);
        descend(f, backward ? index + 1 : node->second, p, pace);
    }
    const bc_filter *filters = f->shapes->filter;
    for (const bounds *box = f->boxes + node->first; box < f->boxes + node->first + node->count; box++)
        if ((!p->filter || !filters || filters_meet(p->filter, filters + box->shape)) &&
            reaches(p, pace, box))
            p->visit(p, box->shape);
}

static int compare_groups(const void *key, const void *item) {
    int32_t wanted = *(const int32_t *)key, group = ((const tree_group *)item)->group;
    return (wanted > group) - (wanted < group);
}

void forest_search(forest *f, int32_t group, probe *p) {
    tree_group *g = group == f->groups[0].group
                        ? f->groups
                        : bsearch(&group, f->groups, (size_t)f->group_count, sizeof *g, compare_groups);
    if (!g || !g->count || (p->filter && f->shapes->filter && !filters_meet(p->filter, &g->filter)))
        return;
    if (g->root == UNBUILT) g->root = build(f, g->first, g->count, 0);
    vec pace;
    for (int k = 0; k < 3; k++) pace.e[k] = p->way.e[k] != 0 ? 1 / p->way.e[k] : 0;
    descend(f, g->root, p, pace);
}

bool forest_open(forest *f, const bc_shapes *shapes, bounds *boxes, int32_t count) {
    *f = (forest){.shapes = shapes, .boxes = boxes};
    f->groups = malloc(((size_t)count + 1) * sizeof *f->groups);
    f->nodes = malloc((2 * (size_t)count + 1) * sizeof *f->nodes);
    if (!boxes || !f->groups || !f->nodes) return false;
    f->groups[0] = (tree_group){.group = BC_SHARED};
    for (int32_t first = 0, end; first < count; first = end) {
        end = group_end(shapes, boxes, count, first);
        tree_group g = {shapes->group[boxes[first].shape], first, end - first, UNBUILT, {0, 0, 0}};
        for (int32_t i = first; shapes->filter && i < end; i++) {
            const bc_filter *filter = shapes->filter + boxes[i].shape;
            g.filter.channel |= filter->channel;
            g.filter.overlap |= filter->overlap | filter->block;
        }
        f->groups[f->group_count++] = g;
    }
    return true;
}

void forest_close(forest *f) {
    free(f->groups);
    free(f->nodes);
}
