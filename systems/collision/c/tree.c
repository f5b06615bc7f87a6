/* Bounding volume hierarchies: for rays, for probes, and for finding the shared shapes near a
 * group's shape. A node's boxes are split at the mean of their centres, on their widest axis. */
#include <stdlib.h>

#include "broadphase.h"

/* Below BALANCED levels, boxes are split by count instead, which bounds the recursion. */
enum { LEAF = 4, BALANCED = 48 };
/* Building a tree costs about as much as this many searches without one. */
enum { PATIENCE = 16 };
enum { UNKNOWN = -1 };

/* `first` and `end` are places in by_group; `count` of those shapes are enabled. */
struct tree_group {
    int32_t group, first, end, count, searches, root;
    bc_filter filter; /* all its shapes' in one */
};

/* An inner node's first child follows it, and `second` is the other. A leaf has a `count`. */
struct tree_node {
    bounds box;
    int32_t first, count, second, axis;
};

static void enclose(bounds *all, const bounds *box) {
    for (int k = 0; k < 3; k++) {
        all->low[k] = lesser_f(all->low[k], box->low[k]);
        all->high[k] = greater_f(all->high[k], box->high[k]);
    }
}

static int32_t build(forest *f, int32_t first, int32_t count, int depth) {
    int32_t index = f->node_count++;
    assert(count > 0 && first + count <= f->shape_count && index < 2 * f->shape_count);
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
        }
        enclose(&node.box, boxes + i);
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

static inline void try_box(const forest *f, const bounds *box, probe *p) {
    const bc_filter *filters = f->shapes->filter;
    if (p->filter && filters && !filters_meet(p->filter, filters + box->shape)) return;
    if (probe_reaches(p, box)) p->visit(p, box->shape);
}

static void descend(const forest *f, int32_t index, probe *p) {
    assert(index >= 0 && index < f->node_count);
    const tree_node *node = f->nodes + index;
    if (!probe_reaches(p, &node->box)) return;
    if (!node->count) {
        /* The nearer child first: a hit there may put the other out of reach. */
        bool backward = p->way.e[node->axis] < 0;
        descend(f, backward ? node->second : index + 1, p);
        descend(f, backward ? index + 1 : node->second, p);
    }
    for (int32_t i = 0; i < node->count; i++) try_box(f, f->boxes + node->first + i, p);
}

static bool is_sieved(const tree_group *g) { return g->group == BC_SHARED && g->count <= SIEVE; }

static void measure(forest *f, tree_group *g) {
    bounds *boxes = f->boxes + g->first;
    g->count = 0;
    for (int32_t i = g->first; i < g->end; i++) {
        int32_t shape = f->shapes->by_group[i];
        if (f->shapes->kind[shape] != BC_DISABLED)
            bound_shape(f->shapes, shape, boxes + g->count++);
    }
    if (!g->count || !is_sieved(g)) return;
    bounds all = boxes[0];
    for (int32_t i = 1; i < g->count; i++) enclose(&all, boxes + i);
    sieve_open(&f->shared, all.low, all.high);
    for (uint32_t i = 0; i < (uint32_t)g->count; i++) {
        bin_span span = sieve_span(&f->shared, boxes + i);
        sieve_add(&f->shared, i, &span);
    }
    sieve_finish(&f->shared);
}

static int compare_groups(const void *key, const void *item) {
    int32_t wanted = *(const int32_t *)key, group = ((const tree_group *)item)->group;
    return (wanted > group) - (wanted < group);
}

/* Groups are mostly numbered without gaps, so a guess usually spares the search. */
static tree_group *find_group(const forest *f, int32_t group) {
    if (!f->group_count || group < f->groups[0].group) return NULL;
    int32_t last = f->group_count - 1;
    int64_t guess = group == BC_SHARED ? 0 : last - ((int64_t)f->groups[last].group - group);
    if (guess >= 0 && guess <= last && f->groups[guess].group == group) return f->groups + guess;
    return bsearch(&group, f->groups, (size_t)f->group_count, sizeof *f->groups, compare_groups);
}

static void search_loose(const forest *f, probe *p) {
    for (int32_t shape = f->shape_count; shape < f->shapes->count; shape++) {
        if (f->shapes->kind[shape] == BC_DISABLED) continue;
        if (p->filter && !filters_meet(p->filter, f->shapes->filter + shape)) continue;
        bounds box;
        bound_shape(f->shapes, shape, &box);
        if (probe_reaches(p, &box)) p->visit(p, shape);
    }
}

void forest_search(forest *f, int32_t group, probe *p) {
    if (group == LOOSE) {
        search_loose(f, p);
        return;
    }
    tree_group *g = find_group(f, group);
    if (!g || (p->filter && f->shapes->filter && !filters_meet(p->filter, &g->filter))) return;
    if (g->count == UNKNOWN) measure(f, g);
    if (!g->count) return;
    const bounds *boxes = f->boxes + g->first;
    if (is_sieved(g)) {
        bin_span span = sieve_span(&f->shared, &p->box);
        for (uint32_t w = 0; w * 64 < (uint32_t)g->count; w++)
            for (uint64_t set = sieve_find(&f->shared, &span, w); set; set &= set - 1)
                try_box(f, boxes + w * 64 + lowest_bit(set), p);
    } else if (g->searches < PATIENCE) {
        g->searches++;
        for (int32_t i = 0; i < g->count; i++) try_box(f, boxes + i, p);
    } else {
        if (g->root == UNKNOWN) g->root = build(f, g->first, g->count, 0);
        descend(f, g->root, p);
    }
}

bool forest_open(forest *f, const bc_shapes *shapes, int32_t count) {
    assert(count >= 0 && count <= shapes->count);
    size_t room = (size_t)count + 1;
    f->shapes = shapes;
    f->shape_count = count;
    f->group_count = f->node_count = 0;
    f->boxes = malloc(room * sizeof *f->boxes);
    f->groups = malloc(room * sizeof *f->groups);
    f->nodes = malloc(2 * room * sizeof *f->nodes);
    if (!f->boxes || !f->groups || !f->nodes) return false;
    for (int32_t first = 0, end; first < count; first = end) {
        end = group_end(shapes, first);
        int32_t group = shapes->group[shapes->by_group[first]];
        tree_group g = {group, first, end, .count = UNKNOWN, .root = UNKNOWN};
        for (int32_t i = first; shapes->filter && i < end; i++) {
            const bc_filter *filter = shapes->filter + shapes->by_group[i];
            g.filter.channel |= filter->channel;
            g.filter.overlap |= filter->overlap | filter->block;
        }
        assert(!f->group_count || f->groups[f->group_count - 1].group < group);
        f->groups[f->group_count++] = g;
    }
    return true;
}

void forest_close(forest *f) {
    free(f->boxes);
    free(f->groups);
    free(f->nodes);
}
