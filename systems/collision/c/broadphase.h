/* The broadphase's two searches of bounding boxes: for all pairs, and for one probe. Neither decides
 * the order of any result. */
#ifndef BC_BROADPHASE_H
#define BC_BROADPHASE_H
#include "bin_index.h"
#include "tree.h"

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
/* Empty a list to use its memory again. A limit only stops its memory growing, so a list that is
 * large already can take more items than the limit. */
static inline bc_list *list_limited(bc_list *list, int64_t limit) {
    list->count = 0;
    list->limit = limit;
    list->status = BC_OK;
    return list;
}
static inline bc_list *list_reset(bc_list *list) { return list_limited(list, INT64_MAX); }

/* pairs.c: list, once each, the pairs among boxes[first..end) that overlap, and some that nearly
 * do. `flush` takes a full batch; it empties it, and may stop the search by setting `status`. */
enum { BATCH = 1024, FEW_BOXES = 10 }; /* Among FEW_BOXES or fewer, every pair is tried. */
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

/* forest.c: the index of a set of shapes. Its first `shape_count` shapes are in groups and never
 * change. Any after them are *dynamic*: they may change between searches, and are DYNAMIC_GROUP. */
typedef struct forest_group forest_group;
typedef struct forest {
    const bc_shapes *shapes;
    bounds *boxes;
    forest_group *groups;
    tree_node *nodes;
    int32_t shape_count, group_count;
    tree dynamic; /* It has no nodes until searches have called for them. */
    int32_t dynamic_searches;
    /* A search of BC_SHARED also takes in the group `level`. If there are `levels`, which go by group
     * from 0, forest_search_with_shared picks `level` from them. */
    int32_t level;
    const int32_t *levels;
} forest;

enum { DYNAMIC_GROUP = INT32_MIN };
/* Each level's scenery is a group below BC_SHARED. No level, which is -1, gives BC_SHARED itself. */
static inline int32_t group_of_level(int32_t level) { return BC_SHARED - 1 - level; }
/* So few dynamic shapes never get a tree: each search tries them all. */
enum { MOST_UNINDEXED = 16 };

/* Make room for `capacity` shapes in groups. False: no memory. Close the forest either way. */
bool forest_open(forest *f, const bc_shapes *shapes, int32_t capacity);
void forest_close(forest *f);
/* Keep the groups before place `first` of by_group, and take in the shapes from there up to `count`. */
void forest_set_groups(forest *f, int32_t first, int32_t count);
/* Return the forest that the shapes keep; or else `temporary`, opened over them all, which the caller
 * then closes; or NULL for no memory. */
forest *forest_for(const bc_shapes *shapes, forest *temporary);

/* Make room to index `count` dynamic shapes. False: no memory. */
bool forest_reserve_dynamic(forest *f, int32_t count);
/* Tell the forest that one dynamic shape has changed. */
void forest_update_dynamic(forest *f, int32_t shape);
/* Tell the forest that any of the dynamic shapes, and their number, may have changed. */
static inline void forest_forget_dynamic(forest *f) { f->dynamic.node_count = f->dynamic_searches = 0; }

/* Visit the shapes of one group that the probe may meet; for BC_SHARED, those of `level` too. */
void forest_search(forest *f, int32_t group, probe *p);

static inline void forest_search_with_shared(forest *f, int32_t group, probe *p) {
    if (f->levels) f->level = f->levels[group];
    forest_search(f, BC_SHARED, p);
    if (group != BC_SHARED) forest_search(f, group, p);
}

/* casts.c: write each ray's nearest hit to `nearest`; or if that is NULL, append every hit to `all`. */
void cast_rays(forest *f, const bc_rays *rays, const bc_ignore *ignore, bc_hit *nearest,
               bc_list *all);

/* contacts.c: the memory that finding contacts takes. Zero it, use it many times, and close it. */
typedef struct {
    pair_search pairs; /* first, so that `flush` can cast it to the whole struct */
    const bc_shapes *shapes;
    bc_list *found, scratch;
} contact_search;
void contact_search_close(contact_search *c);
/* List the contacts of a forest's dynamic shapes, with each other and with its shared shapes, by (a, b). */
int dynamic_contacts(contact_search *c, forest *f, bc_list *found);
/* List the contacts of probes (a) with a forest's shapes (b), sorted by (a, b). */
int probe_contacts(forest *f, const bc_shapes *probes, const bc_ignore *ignore, bc_list *found,
                   bc_list *scratch);

#endif
