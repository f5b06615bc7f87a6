/* The `simulate` system. step.h says how its work is divided. */
#include "step.h"

#include <stdlib.h>

enum { DT = ENTITY_LINKS, GRAVITY, SUBSTEPS = GRAVITY + 3, SLEEPS, WIDEST, WARM_START, IMPACT };
/* Loaded matches are solved once they have this many actors, which fill the solver's lanes and still
 * fit in a processor's cache. */
enum { ENOUGH_ACTORS = 160 };

static void release(void *block) {
    step *s = block;
    bc_list *lists[] = {
        &s->search.stack, &s->pairs, &s->keys, &s->fixed, &s->scratch, &s->matches, &s->actors,
        &s->boxes, &s->motions, &s->contacts, &s->sources, &s->colours, &s->order, &s->batches,
        &s->warm_ranges, &s->results, &s->warm_starts, &s->impacts,
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]->items);
}

static const solver *widest_solver(int64_t most_lanes) {
    const solver *chosen = most_lanes >= 8 ? solver_avx() : NULL;
    if (!chosen && most_lanes >= 4) chosen = solver_four_lanes();
    return chosen ? chosen : solver_scalar();
}

static int clear_unsolved(step *s) {
    bc_list *lists[] = {&s->matches, &s->actors, &s->boxes, &s->motions, &s->contacts, &s->sources};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) list_reset(lists[i]);
    motion *unowned = list_room(&s->motions, sizeof *unowned, FIRST_MOTION);
    if (!unowned) return RULE_NO_MEMORY;
    memset(unowned, 0, FIRST_MOTION * sizeof *unowned);
    s->motions.count = FIRST_MOTION;
    return RULE_OK;
}

static bool has_bodies(const step *s, int32_t match) {
    const scene *in = s->scene;
    for (int32_t i = in->first[match]; i < in->first[match + 1]; i++)
        if (ecs_has(entity_of(s->run, in->colliders + i).table, (int32_t)s->run->links[BODY_KIND].integer))
            return true;
    return false;
}

static int load_match(step *s, int32_t match) {
    scene *in = s->scene;
    if (!check_scene(s->run, in, match)) return RULE_REFUSED;
    loaded_match *m = list_add(&s->matches, sizeof *m);
    if (!m) return RULE_NO_MEMORY;
    int32_t first = (int32_t)s->actors.count;
    *m = (loaded_match){match, first, first + in->shapes.count - in->scenery};
    int fault = RULE_OK;
    for (int32_t shape = in->scenery; !fault && shape < in->shapes.count; shape++)
        fault = add_actor(s, match, shape);
    if (!fault) fault = find_neighbours(s, m);
    if (!fault) fault = wake_islands(s, m);
    return fault ? fault : add_contacts(s, m);
}

static int solve_loaded(step *s) {
    int fault = solve_contacts(s);
    const loaded_match *m = s->matches.items;
    for (int64_t i = 0; !fault && i < s->matches.count; i++, m++) {
        settle_islands(s, m);
        fault = stop_tunnelling(s, m);
        if (!fault) fault = add_results(s, m);
    }
    if (!fault) fault = report_contacts(s);
    return fault ? fault : clear_unsolved(s);
}

static int compare_impacts(const void *one, const void *other) {
    const impact *x = one, *y = other;
    if (x->match != y->match) return x->match < y->match ? -1 : 1;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static bool send(rule_run *run, int link, const bc_list *list, size_t size) {
    void *records = list->count ? run->emit(run, run->links[link].integer, list->count) : NULL;
    if (records) memcpy(records, list->items, (size_t)list->count * size);
    return records || !list->count;
}

int bodies_simulate(rule_run *run) {
    static const char key = 0;
    const rule_word *links = run->links;
    step *s = run->cache(run, &key, sizeof *s, release);
    if (!s || !(s->scene = scene_of(run, links))) return RULE_NO_MEMORY;
    if (!check_complete(run, links, BODY_KIND, SPIN_KIND)) return RULE_REFUSED;
    s->run = run;
    s->dt = links[DT].real;
    s->gravity = v_make(links[GRAVITY].real, links[GRAVITY + 1].real, links[GRAVITY + 2].real);
    s->pull = v_length(s->gravity);
    s->substeps = (int32_t)links[SUBSTEPS].integer;
    s->sleeps = links[SLEEPS].integer;
    s->solver = widest_solver(links[WIDEST].integer);
    list_reset(&s->results);
    list_reset(&s->warm_starts);
    list_reset(&s->impacts);

    int fault = clear_unsolved(s);
    if (!fault) fault = index_warm_starts(s, (int32_t)links[WARM_START].integer);
    for (int32_t match = OUTSIDE_MATCHES; !fault && match < run->match_count; match++) {
        if (!is_masked_in(run, match) || !has_bodies(s, match)) continue;
        fault = scene_meter(run, s->scene, match);
        if (!fault) fault = load_match(s, match);
        if (!fault && s->actors.count >= ENOUGH_ACTORS) fault = solve_loaded(s);
        if (!fault) fault = scene_meter(run, s->scene, match);
    }
    if (!fault) fault = solve_loaded(s);
    if (fault) return fault;

    if (s->impacts.count) qsort(s->impacts.items, (size_t)s->impacts.count, sizeof(impact), compare_impacts);
    if (!send(run, WARM_START, &s->warm_starts, sizeof(warm_start)) || !send(run, IMPACT, &s->impacts, sizeof(impact)))
        return RULE_NO_MEMORY;
    write_results(s);
    return RULE_OK;
}
