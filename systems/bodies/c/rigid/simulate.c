/* The `simulate` system. step.h says how its work is divided. */
#include <stdlib.h>

#include "dormant.h"
#include "warm_starts.h"

/* A chunk is solved once it has this many actors, which fill the solver's lanes and still fit in a
 * processor's cache. */
enum { ENOUGH_ACTORS = 160 };

static void free_pending(pending_set *set) {
    bc_list *lists[] = {&set->records, &set->couplings, &set->sources, &set->order, &set->batches};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]->items);
}

static void release(void *block) {
    step *s = block;
    for (match_cache *each = s->caches.items; s->caches.count--; each++) {
        free_pair_cache(each->pairs);
        free_dormant(each->dormant);
    }
    bc_list *lists[] = {
        &s->search.stack, &s->pairs, &s->keys, &s->boxes, &s->late, &s->by_name, &s->joint_refs, &s->surfaces,
        &s->scratch, &s->matches, &s->actors, &s->polygons, &s->assemblies, &s->loaded_joints, &s->slots, &s->motions,
        &s->slot_room, &s->palettes, &s->warm_ranges, &s->results, &s->impacts, &s->placements, &s->joint_results,
        &s->breaks, &s->caches,
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]->items);
    free_pending(&s->contacts);
    free_pending(&s->joints);
}

static void clear_chunk(step *s) {
    bc_list *lists[] = {&s->slots, &s->surfaces, &s->contacts.records, &s->contacts.couplings,
                        &s->contacts.sources, &s->joints.records, &s->joints.couplings, &s->joints.sources};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) list_reset(lists[i]);
}

static void clear_loaded(step *s) {
    bc_list *lists[] = {&s->matches, &s->actors, &s->polygons, &s->assemblies, &s->loaded_joints};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) list_reset(lists[i]);
}

static int solve_chunk(step *s) {
    int fault = s->slots.count ? run_solver(s) : RULE_OK;
    if (!fault) fault = report_contacts(s);
    if (!fault) fault = report_joints(s);
    clear_chunk(s);
    return fault;
}

static bool has_bodies(const step *s, int32_t match) {
    const scene *in = s->scene;
    for (int32_t i = in->first[match]; i < in->first[match + 1]; i++) {
        const ecs_table *table = entity_of(s->run, in->colliders + i).table;
        if (ecs_has(table, (int32_t)s->run->links[BODY_KIND].integer) ||
            ecs_has(table, (int32_t)s->run->links[PART_KIND].integer))
            return true;
    }
    return false;
}

/* A match with joints and no bodies is loaded too, so that the joints go once their bodies have. */
static bool has_joints(const step *s, int32_t match) {
    const rule_query *joints = s->run->links[JOINT_QUERY].pointer;
    if (match != OUTSIDE_MATCHES) return joints->first[match + 1] > joints->first[match];
    for (int32_t p = 0; p < joints->part_count; p++)
        if (!joints->parts[p].members && joints->parts[p].count) return true;
    return false;
}

/* Load a match's actors, joints and pairs, without its dormant actors if that is possible. */
static int load_entities(step *s, loaded_match *m) {
    bc_list *lists[] = {&s->actors, &s->polygons, &s->assemblies, &s->loaded_joints, &s->placements, &s->breaks};
    enum { LISTS = sizeof lists / sizeof *lists };
    int64_t counts[LISTS];
    for (int i = 0; i < LISTS; i++) counts[i] = lists[i]->count;
    for (s->dormant = unchanged_dormant(s, m->match);; s->dormant = NULL) {
        *m = (loaded_match){m->match, (int32_t)s->actors.count, .first_joint = (int32_t)s->loaded_joints.count};
        int fault = add_actors(s, m);
        if (!fault && has_joints(s, m->match)) fault = add_joints(s, m);
        if (!fault) fault = find_neighbours(s, m);
        if (!fault && s->dormant && disturbs_dormant(s, m)) fault = DORMANT_NEEDED;
        if (fault != DORMANT_NEEDED) return fault;
        drop_dormant(s->dormant);
        for (int i = 0; i < LISTS; i++) lists[i]->count = counts[i];
    }
}

/* A match is solved in the plane if nothing that is awake in it can leave its plane or touch another. */
static bool is_planar(const step *s, const loaded_match *m) {
    for (const actor *a = actor_at(s, m->first); !m->planar && a < actor_at(s, m->end); a++)
        if (a->role != FIXED && a->sleep_state != ASLEEP && isnan(a->plane)) return false;
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; !m->planar && i < s->pairs.count; i++) {
        const actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        if (a->plane != b->plane && a->sleep_state != ASLEEP && b->sleep_state != ASLEEP) return false;
    }
    for (int32_t i = m->first_joint; i < s->loaded_joints.count; i++)
        if (!is_planar_joint(s, joint_at(s, i))) return false;
    return true;
}

/* Give slots to the actors from `first` on, up to the end of a run that no pair reaches beyond. Return
 * the run's end, or NOBODY for no memory. A match with parts or joints is all one run. */
static int32_t take_run(step *s, const loaded_match *m, int32_t first) {
    int32_t end = first, reached = m->has_parts || m->first_joint < s->loaded_joints.count ? m->end - 1 : first;
    for (; end < m->end && (end <= reached || s->slots.count < ENOUGH_ACTORS); end++) {
        actor *a = actor_at(s, end);
        if (a->role == FIXED || a->sleep_state == ASLEEP || a->is_part) continue;
        reached = a->last_neighbour > reached ? a->last_neighbour : reached;
        if (!a->started) start_motion(s, a);
        a->slot = FIRST_SLOT + (uint32_t)s->slots.count;
        list_append(&s->slots, sizeof end, &end);
    }
    for (actor *a = actor_at(s, first); m->has_parts && a < actor_at(s, end); a++) a->slot = owner_of(s, a)->slot;
    return s->slots.status ? NOBODY : end;
}

static int load_match(step *s, int32_t match) {
    loaded_match *m = list_add(&s->matches, sizeof *m);
    if (!m) return RULE_NO_MEMORY;
    m->match = match;
    scene_enter_level(s->scene, s->run, match);
    int fault = load_entities(s, m);
    if (!fault && wake_islands(s, m)) fault = note_dormant(s, m);
    if (fault) return fault;

    bool planar = is_planar(s, m);
    if (planar != s->planar && m->first < m->end) {
        fault = solve_chunk(s);
        choose_solver(s, planar);
    }
    open_warm_starts(s, match);
    int64_t next_pair = 0;
    for (int32_t end = m->first; !fault && end < m->end;) {
        end = take_run(s, m, end);
        if (end == NOBODY) return RULE_NO_MEMORY;
        fault = add_contacts(s, m, &next_pair, end);
        if (!fault && end < m->end) fault = solve_chunk(s);
    }
    if (!fault && s->dormant) fault = carry_dormant(s, INT64_MAX, INT64_MAX);
    return fault ? fault : add_constraints(s, m);
}

static int finish_loaded(step *s) {
    int fault = solve_chunk(s);
    const loaded_match *m = s->matches.items;
    for (int64_t i = 0; !fault && i < s->matches.count; i++, m++) {
        if (m->first == m->end) continue;
        settle_islands(s, m);
        fault = stop_tunnelling(s, m);
        if (!fault) fault = add_results(s, m);
    }
    clear_loaded(s);
    return fault;
}

static int compare_impacts(const void *one, const void *other) {
    const impact *x = one, *y = other;
    if (x->match != y->match) return x->match < y->match ? -1 : 1;
    return x->a != y->a ? (x->a > y->a) - (x->a < y->a) : (x->b > y->b) - (x->b < y->b);
}

static int send_impacts(step *s) {
    size_t count = (size_t)s->impacts.count;
    if (!count) return RULE_OK;
    qsort(s->impacts.items, count, sizeof(impact), compare_impacts);
    void *records = s->run->emit(s->run, s->run->links[IMPACT_KIND].integer, s->impacts.count);
    if (!records) return RULE_NO_MEMORY;
    memcpy(records, s->impacts.items, count * sizeof(impact));
    return RULE_OK;
}

static int begin(step *s, rule_run *run) {
    const rule_word *links = run->links;
    s->run = run;
    s->dt = links[DT].real;
    s->gravity = v_make(links[GRAVITY].real, links[GRAVITY + 1].real, links[GRAVITY + 2].real);
    s->pull = v_length(s->gravity);
    s->up = s->pull > 0 ? v_div(s->gravity, -s->pull) : s->gravity;
    s->substeps = (int32_t)links[SUBSTEPS].integer;
    s->substep = s->dt / s->substeps;
    s->sleeps = links[SLEEPS].integer;
    bc_list *lists[] = {&s->results, &s->impacts, &s->placements, &s->joint_results, &s->breaks};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) list_reset(lists[i]);
    clear_chunk(s);
    clear_loaded(s);
    choose_solver(s, s->planar);

    int64_t cached = s->caches.count, more = run->match_count + 1 - cached;
    list_reset(&s->caches)->count = cached;
    if (more > 0) {
        match_cache *added = list_room(&s->caches, sizeof *added, more);
        if (!added) return RULE_NO_MEMORY;
        memset(added, 0, (size_t)more * sizeof *added);
        s->caches.count += more;
    }
    /* Solids point to their polygons, so the list must never move. */
    if (!list_room(&s->polygons, sizeof(bc_polygon), s->scene->polygons.capacity + 1) ||
        run->index_rows(run, links[JOINT_QUERY].pointer) || run->index_parts(run, links[JOINT_QUERY].pointer))
        return RULE_NO_MEMORY;
    return index_warm_starts(s);
}

int bodies_simulate(rule_run *run) {
    static const char key = 0;
    step *s = run->cache(run, &key, sizeof *s, release);
    if (!s || !(s->scene = scene_of(run, run->links))) return RULE_NO_MEMORY;
    if (!check_complete(run, run->links, BODY_KIND, SPIN_KIND) ||
        !check_complete(run, run->links, PART_KIND, COLLIDER_KIND))
        return RULE_REFUSED;
    int fault = begin(s, run);
    if (!fault) fault = check_scenery_joints(s);
    for (int32_t match = OUTSIDE_MATCHES; !fault && match < run->match_count; match++) {
        if (!is_masked_in(run, match) || !(has_bodies(s, match) || has_joints(s, match))) continue;
        fault = scene_meter(run, s->scene, match);
        if (!fault) fault = load_match(s, match);
        if (!fault && s->actors.count >= ENOUGH_ACTORS) fault = finish_loaded(s);
        if (!fault) fault = scene_meter(run, s->scene, match);
    }
    if (!fault) fault = finish_loaded(s);
    if (!fault) fault = complete_warm_starts(s);
    if (!fault) fault = send_breaks(s);
    if (!fault) fault = send_impacts(s);
    keep_warm_starts(s, fault ? 0 : s->sent);
    if (fault) return fault;
    write_results(s);
    write_joints(s);
    return RULE_OK;
}
