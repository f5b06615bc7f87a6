/* Keeps a scene in step with its world. */
#include "scene.h"

#include <stdlib.h>

#include "gather.h"
#include "sort.h"
#include "world.h"

enum { POSITION, SHAPE, COLLIDER, ENTITY, ROTATION };

static void release(void *block) {
    scene *s = block;
    bc_list *lists[] = {&s->body_list, &s->first_list, &s->columns, &s->contacts,
                        &s->hits,      &s->overlaps,   &s->obstacles, &s->scratch};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]->items);
    contact_search_close(&s->search);
    forest_close(&s->forest);
}

scene *scene_kept(rule_run *run) {
    static const char key = 0;
    return run->cache(run, &key, sizeof(scene), release);
}

static body body_in(const rule_query *query, int32_t place) {
    void *const *row = query->rows + (int64_t)place * query->kind_count;
    const float *rotation = query->kind_count > ROTATION ? row[ROTATION] : NULL;
    return (body){row[POSITION], rotation, row[SHAPE], row[COLLIDER], query->serials[place],
                  row[ENTITY]};
}

/* Merge both queries' rows, from `at` up to where a match starts, by serial. */
static body *merge(rule_query *const queries[2], int32_t at[2], int32_t match, body *next) {
    for (;;) {
        bool left[2] = {at[0] < queries[0]->first[match], at[1] < queries[1]->first[match]};
        if (!left[0] && !left[1]) return next;
        int q = !left[0] || (left[1] && queries[1]->serials[at[1]] < queries[0]->serials[at[0]]);
        *next++ = body_in(queries[q], at[q]++);
    }
}

static body *list_outsiders(const rule_query *query, body *next) {
    for (int32_t p = 0; p < query->part_count; p++) {
        const rule_part *part = query->parts + p;
        void *const *columns = (void *const *)part->columns;
        const float *position = columns[POSITION];
        const float *rotation = query->kind_count > ROTATION ? columns[ROTATION] : NULL;
        const bc_shape_record *shape = columns[SHAPE];
        const bc_collider_record *collider = columns[COLLIDER];
        const int64_t *id = columns[ENTITY];
        for (int64_t row = 0; !part->members && row < part->count; row++)
            *next++ = (body){position + 3 * row, rotation ? rotation + 4 * row : NULL,
                             shape + row, collider + row, id[row], id + row};
    }
    return next;
}

static uint64_t age_of(const void *each) { return (uint64_t)((const body *)each)->serial; }

static bool list_bodies(scene *s, rule_run *run, rule_query *const queries[2]) {
    int64_t count = 0;
    for (int q = 0; q < 2; q++) {
        if (run->index_rows(run, queries[q]) || run->index_parts(run, queries[q])) return false;
        count += queries[q]->first[0];
        for (int32_t p = 0; p < queries[q]->part_count; p++) count += queries[q]->parts[p].count;
    }
    body *bodies = list_room(list_reset(&s->body_list), sizeof *bodies, count + 1);
    int32_t *first = list_room(list_reset(&s->first_list), sizeof *first, run->match_count + 2);
    if (!bodies || !first) return false;
    s->bodies = bodies;
    s->first = ++first;

    int32_t at[2] = {0, 0};
    body *outsiders = merge(queries, at, 0, bodies);
    body *next = list_outsiders(queries[1], list_outsiders(queries[0], outsiders));
    first[OUTSIDE_MATCHES] = (int32_t)(outsiders - bodies);
    first[0] = (int32_t)(next - bodies);
    for (int32_t match = 1; match <= run->match_count; match++) {
        next = merge(queries, at, match, next);
        first[match] = (int32_t)(next - bodies);
    }
    assert(next - bodies <= count);
    return sort_by_key(outsiders, (size_t)(first[0] - first[OUTSIDE_MATCHES]), sizeof *bodies,
                       age_of, list_reset(&s->scratch));
}

/* Make room for so many shapes. Growing loses those that are there. */
static bool reserve_shapes(scene *s, int32_t count) {
    enum { WORDS_EACH = 1 + 3 + 3 + 4 + 1 + 1 + 3 };
    if (count <= s->capacity) return true;
    s->indexed = false;
    count += count / 4;
    int32_t *words = list_room(list_reset(&s->columns), 4 * WORDS_EACH, count);
    s->capacity = words ? count : 0;
    if (!words) return false;
    size_t n = (size_t)count;
    s->shapes = (bc_shapes){
        .kind = words, .size = (void *)(words + n), .position = (void *)(words + 4 * n),
        .rotation = (void *)(words + 7 * n), .group = words + 11 * n, .by_group = words + 12 * n,
        .filter = (void *)(words + 13 * n),
    };
    return true;
}

static inline bool gather(const body *b, float largest, bc_shapes *shapes, int32_t slot) {
    return gather_shape(b->shape, b->collider, b->position, b->rotation, largest, shapes,
                        (size_t)slot);
}

static bool same_shape(const bc_shapes *shapes, size_t a, size_t b) {
    return shapes->kind[a] == shapes->kind[b] &&
           !memcmp(shapes->size + 3 * a, shapes->size + 3 * b, 3 * sizeof(float)) &&
           !memcmp(shapes->position + 3 * a, shapes->position + 3 * b, 3 * sizeof(float)) &&
           !memcmp(shapes->rotation + 4 * a, shapes->rotation + 4 * b, 4 * sizeof(float)) &&
           !memcmp(shapes->filter + a, shapes->filter + b, sizeof(bc_filter));
}

/* Scenery never changes, but more may be added and a restore may bring other. Most changes of
 * structure do neither, and comparing it costs less than indexing it again. */
static bool index_scenery(scene *s) {
    int32_t count = s->first[OUTSIDE_MATCHES];
    s->indexed &= count == s->scenery;
    for (int32_t i = 0; s->indexed && i < count; i++)
        s->indexed = gather(s->bodies + i, s->largest, &s->shapes, count) &&
                     same_shape(&s->shapes, (size_t)i, (size_t)count);
    if (s->indexed) return true;
    s->shapes.count = s->scenery = count;
    s->sound_scenery = true;
    for (int32_t i = 0; i < count; i++) {
        s->sound_scenery &= gather(s->bodies + i, s->largest, &s->shapes, i);
        s->shapes.group[i] = BC_SHARED;
        s->shapes.by_group[i] = i;
    }
    forest_close(&s->forest);
    bool opened = forest_open(&s->forest, &s->shapes, count);
    s->indexed = opened && s->sound_scenery;
    return opened;
}

scene *scene_of(rule_run *run, const rule_word *links) {
    const ecs_world *world = run->world;
    scene *s = scene_kept(run);
    if (!s || s->version == world->version) return s;
    rule_query *const queries[2] = {links[UNROTATED_LINK].pointer, links[ROTATED_LINK].pointer};
    s->largest = (float)links[LARGEST_LINK].real;
    if (!list_bodies(s, run, queries)) return NULL;
    int32_t most = 1;
    for (int32_t match = OUTSIDE_MATCHES; match < run->match_count; match++) {
        int32_t count = s->first[match + 1] - s->first[match];
        most = count > most ? count : most;
    }
    if (!reserve_shapes(s, s->first[OUTSIDE_MATCHES] + most) || !index_scenery(s)) return NULL;
    s->version = world->version;
    return s;
}

bool scene_load(scene *s, int32_t match) {
    bc_shapes shapes = s->shapes;
    const body *end = s->bodies + s->first[match + 1];
    assert(s->scenery + s->first[match + 1] - s->first[match] <= s->capacity);
    int32_t slot = s->scenery;
    float largest = s->largest;
    bool sound = s->sound_scenery;
    for (const body *each = s->bodies + s->first[match]; each < end; each++)
        sound &= gather(each, largest, &shapes, slot++);
    s->shapes.count = slot;
    return sound;
}

int32_t scene_unsound(scene *s, int32_t match) {
    int32_t shape = 0;
    while (gather(body_of(s, match, shape), s->largest, &s->shapes, shape)) shape++;
    return shape;
}
