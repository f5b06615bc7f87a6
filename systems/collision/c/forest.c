/* The index of a set of shapes: for each group, a list of boxes, a bin index or a tree, whichever
 * the searches so far have paid for. */
#include <stdlib.h>

#include "broadphase.h"

/* Building a tree costs about as much as this many searches without one. A search of the dynamic
 * shapes costs more, since it also measures their boxes. */
enum { SEARCHES_BEFORE_TREE = 16, DYNAMIC_SEARCHES_BEFORE_TREE = 8 };
/* The dynamic tree has room for this many boxes and nodes for each shape, which updates use up. */
enum { DYNAMIC_ROOM = 4 };
enum { UNMEASURED = -1 };

/* `first` and `end` are places in by_group; `count` of the shapes between them are enabled. */
struct forest_group {
    int32_t group, first, end, count, searches;
    bc_filter filter; /* the union of its shapes' filters */
    bin_index *bins;  /* in place of a tree, for shared shapes or a level's that are few enough; or NULL */
};

static void measure(forest *f, forest_group *g) {
    bounds *boxes = f->boxes + g->first;
    g->count = 0;
    for (int32_t i = g->first; i < g->end; i++) {
        int32_t shape = f->shapes->by_group[i];
        if (f->shapes->kind[shape] != BC_DISABLED) bound_shape(f->shapes, shape, boxes + g->count++);
    }
    if (!g->count || g->group > BC_SHARED || g->count > BIN_INDEX_SIZE || !(g->bins = malloc(sizeof *g->bins))) return;
    bounds all = boxes[0];
    for (int32_t i = 1; i < g->count; i++) bounds_enclose(&all, boxes + i);
    bin_index_open(g->bins, all.low, all.high);
    for (uint32_t i = 0; i < (uint32_t)g->count; i++) {
        bin_span span = bin_span_of(g->bins, boxes + i);
        bin_index_add(g->bins, i, &span);
    }
    bin_index_finish(g->bins);
}

static int compare_groups(const void *key, const void *item) {
    int32_t wanted = *(const int32_t *)key, group = ((const forest_group *)item)->group;
    return (wanted > group) - (wanted < group);
}

/* Groups are mostly numbered without gaps, so a guess usually spares the binary search. */
static inline forest_group *find_group(const forest *f, int32_t group) {
    if (!f->group_count || group < f->groups[0].group) return NULL;
    if (group == f->groups[0].group) return f->groups;
    int32_t last = f->group_count - 1;
    if (group > f->groups[last].group) return NULL;
    int64_t guess = last - ((int64_t)f->groups[last].group - group);
    if (guess >= 0 && guess <= last && f->groups[guess].group == group) return f->groups + guess;
    return bsearch(&group, f->groups, (size_t)f->group_count, sizeof *f->groups, compare_groups);
}

static void build_dynamic_tree(forest *f) {
    tree *t = &f->dynamic;
    assert(DYNAMIC_ROOM * (f->shapes->count - f->shape_count) <= t->capacity);
    t->filters = f->shapes->filter;
    t->first_shape = f->shape_count;
    t->box_count = 0;
    for (int32_t shape = f->shape_count; shape < f->shapes->count; shape++) {
        t->leaf_of[shape - t->first_shape] = -1;
        if (f->shapes->kind[shape] != BC_DISABLED) bound_shape(f->shapes, shape, t->boxes + t->box_count++);
    }
    tree_build(t);
}

static void search_dynamic(forest *f, probe *p) {
    const bc_shapes *shapes = f->shapes;
    if (shapes->count - f->shape_count > MOST_UNINDEXED) {
        if (f->dynamic_searches == DYNAMIC_SEARCHES_BEFORE_TREE) {
            if (!f->dynamic.node_count) build_dynamic_tree(f);
            tree_search(&f->dynamic, p);
            return;
        }
        f->dynamic_searches++;
    }
    for (int32_t shape = f->shape_count; shape < shapes->count; shape++) {
        if (shapes->kind[shape] == BC_DISABLED) continue;
        if (p->filter && !filters_meet(p->filter, shapes->filter + shape)) continue;
        bounds box;
        bound_shape(shapes, shape, &box);
        if (probe_reaches(p, &box)) p->visit(p, shape);
    }
}

void forest_update_dynamic(forest *f, int32_t shape) {
    if (!f->dynamic.node_count) return;
    bounds box;
    bool enabled = f->shapes->kind[shape] != BC_DISABLED;
    if (enabled) bound_shape(f->shapes, shape, &box);
    if (!tree_update(&f->dynamic, shape, enabled ? &box : NULL)) f->dynamic.node_count = 0;
}

static void search_group(forest *f, int32_t group, probe *p) {
    const bc_filter *filters = f->shapes->filter;
    forest_group *g = find_group(f, group);
    if (!g || (p->filter && filters && !filters_meet(p->filter, &g->filter))) return;
    if (g->count == UNMEASURED) measure(f, g);
    if (!g->count) return;
    bounds *boxes = f->boxes + g->first;
    if (g->bins) {
        bin_span span = bin_span_of(g->bins, &p->box);
        for (uint32_t w = 0; w * 64 < (uint32_t)g->count; w++)
            for (uint64_t set = bin_index_find(g->bins, &span, w); set; set &= set - 1)
                probe_try(p, boxes + w * 64 + lowest_bit(set), filters);
    } else if (g->searches < SEARCHES_BEFORE_TREE) {
        g->searches++;
        for (int32_t i = 0; i < g->count; i++) probe_try(p, boxes + i, filters);
    } else {
        tree t = {boxes, f->nodes + 2 * (size_t)g->first, filters, .box_count = g->count};
        if (g->searches == SEARCHES_BEFORE_TREE) {
            tree_build(&t);
            g->searches++;
        }
        tree_search(&t, p);
    }
}

void forest_search(forest *f, int32_t group, probe *p) {
    if (group == BC_SHARED && f->level != BC_SHARED) search_group(f, f->level, p);
    if (group == DYNAMIC_GROUP) search_dynamic(f, p);
    else search_group(f, group, p);
}

bool forest_open(forest *f, const bc_shapes *shapes, int32_t capacity) {
    size_t room = (size_t)capacity + 1;
    f->shapes = shapes;
    f->shape_count = f->group_count = f->dynamic_searches = 0;
    f->dynamic = (tree){.capacity = 0};
    f->level = BC_SHARED;
    f->levels = NULL;
    f->boxes = malloc(room * sizeof *f->boxes);
    f->groups = malloc(room * sizeof *f->groups);
    f->nodes = malloc(2 * room * sizeof *f->nodes);
    return f->boxes && f->groups && f->nodes;
}

void forest_set_groups(forest *f, int32_t first, int32_t count) {
    const bc_shapes *shapes = f->shapes;
    assert(first >= 0 && first <= f->shape_count && first <= count && count <= shapes->count);
    while (f->group_count && f->groups[f->group_count - 1].first >= first) free(f->groups[--f->group_count].bins);
    f->shape_count = count;
    while (first < count) {
        int32_t group = shapes->group[shapes->by_group[first]];
        forest_group g = {group, first, group_end(shapes, first), .count = UNMEASURED};
        for (int32_t i = first; shapes->filter && i < g.end; i++) {
            const bc_filter *filter = shapes->filter + shapes->by_group[i];
            g.filter.channel |= filter->channel;
            g.filter.overlap |= filter->overlap | filter->block;
        }
        assert(!f->group_count || f->groups[f->group_count - 1].group < group);
        f->groups[f->group_count++] = g;
        first = g.end;
    }
}

bool forest_reserve_dynamic(forest *f, int32_t count) {
    tree *t = &f->dynamic;
    if (count <= MOST_UNINDEXED || count <= t->capacity / DYNAMIC_ROOM) return true;
    size_t shapes = (size_t)count + (size_t)count / 4, capacity = DYNAMIC_ROOM * shapes;
    free(t->nodes);
    *t = (tree){.nodes = malloc(capacity * (sizeof *t->nodes + sizeof *t->boxes) + shapes * sizeof *t->leaf_of)};
    if (!t->nodes) return false;
    t->boxes = (bounds *)(t->nodes + capacity);
    t->leaf_of = (int32_t *)(t->boxes + capacity);
    t->capacity = (int32_t)capacity;
    return true;
}

void forest_close(forest *f) {
    while (f->group_count) free(f->groups[--f->group_count].bins);
    free(f->boxes);
    free(f->groups);
    free(f->nodes);
    free(f->dynamic.nodes);
}

forest *forest_for(const bc_shapes *shapes, forest *temporary) {
    if (shapes->forest) return shapes->forest;
    if (forest_open(temporary, shapes, shapes->count)) {
        forest_set_groups(temporary, 0, shapes->count);
        return temporary;
    }
    forest_close(temporary);
    return NULL;
}
