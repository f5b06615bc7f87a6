/* What a `Space` reads: a scene of its own, which holds the shapes of all matches at once. So the
 * shapes stay as they were read, whatever rules and systems do to the world's own scene. */
#include <stdlib.h>

#include "scene.h"

typedef struct {
    bc_space view; /* first, so that a pointer to it is one to the whole */
    scene scene;
    bc_list ids, levels;
    uint64_t version, scenery_version; /* the scene's, when `ids` and the groups were written */
} space;

static void release(void *block) {
    space *own = block;
    scene_close(&own->scene);
    free(own->ids.items);
    free(own->levels.items);
}

bc_space *bc_space_of(rule_run *run) {
    static const char key = 0;
    return run->cache(run, &key, sizeof(space), release);
}

/* Give each shape its id, and its group: its match's row plus one, which leaves 0 for outside matches. */
static bool label_shapes(space *own, int32_t match_count) {
    const scene *s = &own->scene;
    int32_t count = s->first[match_count];
    int64_t *ids = list_room(list_reset(&own->ids), sizeof *ids, count + 1);
    if (!ids) return false;
    for (int32_t i = own->scenery_version == s->scenery_version ? s->scenery : 0; i < count; i++)
        ids[i] = *s->colliders[i].id;
    ids[count] = 0;
    for (int32_t match = OUTSIDE_MATCHES; match < match_count; match++) {
        for (int32_t i = s->first[match]; i < s->first[match + 1]; i++) {
            s->shapes.group[i] = match + 1;
            s->shapes.by_group[i] = i;
        }
    }
    own->version = s->version;
    own->scenery_version = s->scenery_version;
    return true;
}

int bc_read_space(rule_run *run) {
    space *own = (space *)bc_space_of(run);
    if (!own) return RULE_NO_MEMORY;
    scene *s = &own->scene;
    own->view = (bc_space){.shapes = NULL};
    if (!scene_list_all(s, run, run->links) || (own->version != s->version && !label_shapes(own, run->match_count)))
        return RULE_NO_MEMORY;
    int32_t *levels = list_room(list_reset(&own->levels), sizeof *levels, run->match_count + 1);
    if (!levels) return RULE_NO_MEMORY;
    for (int32_t match = OUTSIDE_MATCHES; match < run->match_count; match++) levels[match + 1] = level_group_of(run, match);
    s->forest.levels = levels;
    bool valid = scene_load_range(s, s->scenery, s->first[run->match_count]);
    own->view = (bc_space){&s->shapes, own->ids.items, valid ? NO_SHAPE : scene_first_invalid(s, OUTSIDE_MATCHES), NULL};
    if (!valid) own->view.polygon_fault = polygon_fault(s, s->colliders + own->view.invalid_shape);
    /* A `Space` that is still held must not reach an invalid shape, so those are in no group. */
    if (s->valid_scenery) forest_set_groups(&s->forest, s->scenery, valid ? s->shapes.count : s->scenery);
    return valid ? RULE_OK : RULE_REFUSED;
}
