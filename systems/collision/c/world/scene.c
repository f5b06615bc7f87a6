/* Keeps a scene in step with its world. Each part is redone only when it can have changed: the
 * scenery when the world's scenery has, the list of colliders after a structural change, a match's
 * shapes once in a step, and a single shape when a rule or a mover has written to its entity. */
#include "scene.h"

#include <stdlib.h>

#include "gather.h"
#include "sort.h"

/* The columns of the queries. SHAPE is a Shape or a Polygon, and only every other query has ROTATION. */
enum { POSITION, SHAPE, COLLIDER, ENTITY, ROTATION };

/* A column of a table of colliders, by which the address of a write leads to an entity. */
typedef struct { uintptr_t start, size, record_size; const ecs_member *members; } table_column;

void scene_close(void *block) {
    scene *s = block;
    bc_list *lists[] = {&s->collider_list, &s->first_list, &s->shape_arrays, &s->polygons, &s->table_columns,
                        &s->journal, &s->contacts, &s->hits, &s->overlaps, &s->obstacles, &s->scratch};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]->items);
    contact_search_close(&s->search);
    forest_close(&s->forest);
}

scene *scene_kept(rule_run *run) {
    static const char key = 0;
    return run->cache(run, &key, sizeof(scene), scene_close);
}

/* A query that has colliders, and the place among its rows that the listing has come to. */
typedef struct { const rule_query *query; bool polygons; int32_t at; } source;

static inline collider_ref with_shape(collider_ref c, const source *from, const void *records, int64_t row) {
    static const bc_shape_record ANY_POLYGON = {.kind = BC_POLYGON};
    c.shape = from->polygons ? &ANY_POLYGON : (const bc_shape_record *)records + row;
    c.polygon = from->polygons ? (const bc_polygon_record *)records + row : NULL;
    return c;
}

static collider_ref next_collider(source *from) {
    const rule_query *query = from->query;
    int32_t place = from->at++;
    void *const *row = query->rows + (int64_t)place * query->kind_count;
    const float *rotation = query->kind_count > ROTATION ? row[ROTATION] : NULL;
    collider_ref c = {row[POSITION], rotation, .collider = row[COLLIDER], query->serials[place], row[ENTITY]};
    return with_shape(c, from, row[SHAPE], 0);
}

/* Merge the sources' rows by serial, up to where a match starts. */
static collider_ref *merge(source *sources, int count, int32_t match, collider_ref *next) {
    for (;;) {
        source *oldest = NULL;
        for (source *each = sources; each < sources + count; each++)
            if (each->at < each->query->first[match] &&
                (!oldest || each->query->serials[each->at] < oldest->query->serials[oldest->at]))
                oldest = each;
        if (!oldest) return next;
        *next++ = next_collider(oldest);
    }
}

static collider_ref *list_outsiders(const source *from, collider_ref *next) {
    const rule_query *query = from->query;
    for (int32_t p = 0; p < query->part_count; p++) {
        const rule_part *part = query->parts + p;
        void *const *columns = (void *const *)part->columns;
        const float *position = columns[POSITION];
        const float *rotation = query->kind_count > ROTATION ? columns[ROTATION] : NULL;
        const bc_collider_record *collider = columns[COLLIDER];
        const int64_t *id = columns[ENTITY];
        for (int64_t row = 0; !part->members && row < part->count; row++) {
            collider_ref c = {position + 3 * row, rotation ? rotation + 4 * row : NULL, .collider = collider + row,
                              id[row], id + row};
            *next++ = with_shape(c, from, columns[SHAPE], row);
        }
    }
    return next;
}

static uint64_t serial_key(const void *each) { return (uint64_t)((const collider_ref *)each)->serial; }

/* Unless the scenery is new, its colliders stay where they are, at the start of the list. */
static bool list_colliders(scene *s, rule_run *run, const rule_word *links, bool new_scenery) {
    source sources[SCENE_QUERIES];
    int used = 0;
    int64_t count = 0, polygons = 0;
    for (int q = 0; q < SCENE_QUERIES; q++) {
        rule_query *query = links[q].pointer;
        if (run->index_rows(run, query) || run->index_parts(run, query)) return false;
        int64_t rows = query->first[0];
        for (int32_t p = 0; p < query->part_count; p++) rows += query->parts[p].count;
        if (rows) sources[used++] = (source){query, q >= FIRST_POLYGON_QUERY, 0};
        count += rows;
        polygons += q >= FIRST_POLYGON_QUERY ? rows : 0;
    }
    if (polygons && !list_room(list_reset(&s->polygons), sizeof(bc_polygon), polygons)) return false;
    s->shapes.polygons = s->polygons.items;
    collider_ref *all = list_room(list_reset(&s->collider_list), sizeof *all, count + 1);
    int32_t *first = list_room(list_reset(&s->first_list), sizeof *first, run->match_count + 2);
    if (!all || !first) return false;
    first++;
    s->colliders = all;
    s->first = first;

    if (new_scenery) merge(sources, used, 0, all);
    first[OUTSIDE_MATCHES] = 0;
    for (int q = 0; q < used; q++) {
        sources[q].at = sources[q].query->first[0];
        first[OUTSIDE_MATCHES] += sources[q].at;
    }
    collider_ref *outsiders = all + first[OUTSIDE_MATCHES], *next = outsiders;
    for (int q = 0; q < used; q++) next = list_outsiders(sources + q, next);
    first[0] = (int32_t)(next - all);
    for (int32_t match = 1; match <= run->match_count; match++) {
        next = merge(sources, used, match, next);
        first[match] = (int32_t)(next - all);
    }
    assert(next - all <= count);
    return sort_by_key(outsiders, (size_t)(first[0] - first[OUTSIDE_MATCHES]), sizeof *all, serial_key,
                       list_reset(&s->scratch));
}

static inline bool gather(const collider_ref *c, float largest, bc_shapes *shapes, int32_t shape) {
    return gather_shape(c->shape, c->polygon, c->collider, c->position, c->rotation, largest, shapes, (size_t)shape);
}

/* As gather, for a shape that is new: if it is a polygon, it takes the next place among the polygons. */
static inline bool gather_new(const collider_ref *c, float largest, bc_shapes *shapes, int32_t shape,
                              int32_t *polygons) {
    if (c->polygon) shapes->polygon_of[shape] = (*polygons)++;
    return gather(c, largest, shapes, shape);
}

/* Put each piece of scenery in its level's group, with a counting sort from the highest level down. */
static bool group_scenery(scene *s, const ecs_world *world) {
    int32_t *group = s->shapes.group, lowest = BC_SHARED;
    for (int32_t i = 0; i < s->scenery; i++) {
        group[i] = group_of_level(ecs_level_of(world, *s->colliders[i].id));
        lowest = group[i] < lowest ? group[i] : lowest;
    }
    int32_t groups = BC_SHARED - lowest + 1, largest_level = 0;
    int32_t *next = list_room(list_reset(&s->scratch), 1, (groups + 1) * (int64_t)sizeof *next);
    if (!next) return false;
    memset(next, 0, (size_t)(groups + 1) * sizeof *next);
    for (int32_t i = 0; i < s->scenery; i++) next[group[i] - lowest + 1]++;
    for (int32_t g = 1; g < groups; g++) largest_level = next[g] > largest_level ? next[g] : largest_level;
    s->most_present = next[groups] + largest_level;
    for (int32_t g = 1; g < groups; g++) next[g] += next[g - 1];
    for (int32_t i = 0; i < s->scenery; i++) s->shapes.by_group[next[group[i] - lowest]++] = i;
    return true;
}

/* Start the shapes and the forest again from the scenery, with room for `more` shapes after it. */
static bool index_scenery(scene *s, const ecs_world *world, int32_t more) {
    enum { WORDS_EACH = 1 + 3 + 3 + 4 + 1 + 1 + 3 + 1 };
    int32_t count = s->first[OUTSIDE_MATCHES], capacity = count + more + (count + more) / 4;
    int32_t *words = list_room(list_reset(&s->shape_arrays), 4 * WORDS_EACH, capacity);
    if (!words) return false;
    size_t n = (size_t)capacity;
    s->shapes = (bc_shapes){
        .count = count, .kind = words, .size = (void *)(words + n), .position = (void *)(words + 4 * n),
        .rotation = (void *)(words + 7 * n), .group = words + 11 * n, .by_group = words + 12 * n,
        .filter = (void *)(words + 13 * n), .forest = &s->forest,
        .polygons = s->polygons.items, .polygon_of = words + 16 * n,
    };
    s->scenery = count;
    s->capacity = capacity;
    s->valid_scenery = true;
    s->scenery_polygons = 0;
    for (int32_t i = 0; i < count; i++)
        s->valid_scenery &= gather_new(s->colliders + i, s->largest, &s->shapes, i, &s->scenery_polygons);
    if (!group_scenery(s, world)) return false;
    forest_close(&s->forest);
    if (!forest_open(&s->forest, &s->shapes, capacity)) return false;
    if (s->valid_scenery) forest_set_groups(&s->forest, 0, count);
    return true;
}

static int32_t largest_match(const scene *s, int32_t match_count) {
    int32_t most = 0;
    for (int32_t match = OUTSIDE_MATCHES; match < match_count; match++) {
        int32_t count = s->first[match + 1] - s->first[match];
        most = count > most ? count : most;
    }
    return most;
}

/* List the colliders, and make room for the shapes of all matches, or else of the largest. */
static bool relist(scene *s, rule_run *run, const rule_word *links, bool all_matches) {
    const ecs_world *world = run->world;
    bool new_scenery = !s->scenery_indexed || s->scenery_version != world->scenery_version;
    s->scenery_indexed = false; /* until nothing more can fail */
    s->version = s->loaded_epoch = 0;
    s->largest = (float)links[LARGEST_LINK].real;
    if (!list_colliders(s, run, links, new_scenery)) return false;
    int32_t more = all_matches ? s->first[run->match_count] - s->first[OUTSIDE_MATCHES]
                               : largest_match(s, run->match_count);
    if ((new_scenery || s->scenery + more > s->capacity) && !index_scenery(s, world, more + 1)) return false;
    s->scenery_version = world->scenery_version;
    s->scenery_indexed = true;
    return true;
}

bool scene_list_all(scene *s, rule_run *run, const rule_word *links) {
    const ecs_world *world = run->world;
    if (s->version != world->version && !relist(s, run, links, true)) return false;
    s->version = world->version;
    return true;
}

static uint64_t start_key(const void *each) { return ((const table_column *)each)->start; }

/* List the columns of the colliders that are in matches, in order of address. */
static bool list_table_columns(scene *s, const rule_run *run, const rule_word *links) {
    const ecs_kind *kinds = ((const ecs_world *)run->world)->kinds;
    bc_list *all = list_reset(&s->table_columns);
    for (int link = 0; link < SCENE_QUERIES; link++) {
        const rule_query *query = links[link].pointer;
        for (int32_t p = 0; p < query->part_count; p++) {
            const rule_part *part = query->parts + p;
            for (int32_t k = 0; part->members && k < query->kind_count; k++) {
                uintptr_t size = (uintptr_t)kinds[query->kinds[k]].size;
                table_column column = {(uintptr_t)part->columns[k], (uintptr_t)part->count * size, size,
                                       (const void *)part->members};
                if (column.size) list_append(all, sizeof column, &column);
            }
        }
    }
    return !all->status &&
           sort_by_key(all->items, (size_t)all->count, sizeof(table_column), start_key, list_reset(&s->scratch));
}

scene *scene_of(rule_run *run, const rule_word *links) {
    const ecs_world *world = run->world;
    scene *s = scene_kept(run);
    if (!s || s->version == world->version) return s;
    run->journal = (rule_journal){.capacity = 0}; /* Its memory is the scene's, and may move. */
    if (!relist(s, run, links, false)) return NULL;
    int32_t most = largest_match(s, run->match_count);
    if (most > MOST_UNINDEXED &&
        !(forest_reserve_dynamic(&s->forest, most) && list_table_columns(s, run, links) &&
          list_room(list_reset(&s->journal), sizeof(void *), most)))
        return NULL;
    s->version = world->version;
    return s;
}

bool scene_load_range(scene *s, int32_t first, int32_t end) {
    assert(s->scenery + end - first <= s->capacity);
    bc_shapes shapes = s->shapes; /* A copy, which no store to a shape can alias. */
    int32_t shape = s->scenery, polygons = s->scenery_polygons;
    float largest = s->largest;
    bool valid = s->valid_scenery;
    for (const collider_ref *each = s->colliders + first, *last = s->colliders + end; each < last; each++)
        valid &= gather_new(each, largest, &shapes, shape++, &polygons);
    s->shapes.count = shape;
    s->loaded_epoch = 0;
    forest_forget_dynamic(&s->forest);
    return valid;
}

void scene_update(scene *s, int32_t match, int32_t shape) {
    assert(shape >= s->scenery);
    if (gather(collider_of(s, match, shape), s->largest, &s->shapes, shape)) {
        forest_update_dynamic(&s->forest, shape);
    } else { /* The next scene_refresh loads the whole match, and so finds the invalid collider. */
        s->loaded_epoch = 0;
        forest_forget_dynamic(&s->forest);
    }
}

/* Return the shape of the collider that has a component at an address, or NO_SHAPE. */
static int32_t shape_at(const scene *s, int32_t match, uintptr_t address) {
    const table_column *column = s->table_columns.items;
    for (int64_t count = s->table_columns.count; count > 1; count -= count / 2)
        if (column[count / 2].start <= address) column += count / 2;
    uintptr_t offset = address - column->start;
    if (offset >= column->size) return NO_SHAPE;
    const ecs_member *member = column->members + offset / column->record_size;
    return scene_find(s, match, member->serial);
}

bool scene_refresh(scene *s, rule_run *run, int32_t match) {
    rule_journal *journal = &run->journal;
    if (s->loaded_epoch == run->epoch && s->loaded_match == match && journal->count <= journal->capacity) {
        for (int64_t i = 0; i < journal->count; i++) {
            if (i > 0 && journal->addresses[i] == journal->addresses[i - 1]) continue;
            int32_t shape = shape_at(s, match, (uintptr_t)journal->addresses[i]);
            if (shape != NO_SHAPE) scene_update(s, match, shape);
        }
        journal->count = 0;
        scene_enter_level(s, run, match);
        if (s->loaded_epoch) return true;
    }
    /* After more writes than the match has colliders, or any write in a small one, loading is cheaper. */
    int32_t count = s->first[match + 1] - s->first[match];
    *journal = (rule_journal){s->journal.items, 0, count > MOST_UNINDEXED ? count : 0};
    if (!scene_load(s, run, match)) return false;
    s->loaded_epoch = run->epoch;
    s->loaded_match = match;
    return true;
}

int32_t scene_first_invalid(scene *s, int32_t match) {
    int32_t shape = s->valid_scenery ? s->scenery : 0;
    while (gather(collider_of(s, match, shape), s->largest, &s->shapes, shape)) shape++;
    return shape;
}

static inline int64_t serial_or_id(const collider_ref *c, bool by_id) { return by_id ? *c->id : c->serial; }

/* Serials and ids both rise by at least one from collider to collider, which bounds a place from both
 * ends. Where none is missing, that leaves nothing for the binary search. */
static int32_t find_among(const collider_ref *all, int32_t count, int64_t wanted, bool by_id) {
    if (!count) return NO_SHAPE;
    int64_t least = serial_or_id(all, by_id), greatest = serial_or_id(all + count - 1, by_id);
    if (wanted < least || wanted > greatest) return NO_SHAPE;
    int32_t low = greatest - wanted < count ? count - 1 - (int32_t)(greatest - wanted) : 0;
    int32_t high = wanted - least < count ? (int32_t)(wanted - least) : count - 1;
    for (int32_t left = high - low + 1; left > 1; left -= left / 2)
        if (serial_or_id(all + low + left / 2, by_id) <= wanted) low += left / 2;
    return serial_or_id(all + low, by_id) == wanted ? low : NO_SHAPE;
}

int32_t scene_find(const scene *s, int32_t match, int64_t serial) {
    int32_t own = find_among(s->colliders + s->first[match], s->first[match + 1] - s->first[match], serial, false);
    if (own != NO_SHAPE) return s->scenery + own;
    int32_t shape = find_among(s->colliders, s->scenery, serial, match == OUTSIDE_MATCHES);
    int32_t group = shape == NO_SHAPE ? BC_SHARED : s->shapes.group[shape];
    return group == BC_SHARED || group == s->forest.level ? shape : NO_SHAPE;
}
