/* Batches of rays and moving spheres against a set of shapes. */
#include <stdlib.h>

#include "broadphase.h"
#include "ray.h"

typedef struct {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    const bc_shapes *shapes;
    const bc_ignore *ignore;
    int32_t ray;
    bc_hit *nearest; /* one for each ray; or NULL, to append every hit to `all` */
    bc_list *all;
    float stop;    /* how far the sphere can safely go: the least `stop` among the nearest hits */
    bc_list edges; /* an edge_pass for each box that this ray grazes or enters at an edge */
} cast;

static bool comes_first(const bc_hit *one, const bc_hit *other) {
    return one->distance != other->distance ? one->distance < other->distance
                                            : one->shape < other->shape;
}

static int compare_hits(const void *one, const void *other) {
    const bc_hit *a = &((const bc_ray_hit *)one)->hit, *b = &((const bc_ray_hit *)other)->hit;
    return comes_first(b, a) - comes_first(a, b);
}

static void report(cast *c, int32_t shape, const ray_entry *entry) {
    probe *p = &c->probe;
    bc_ray_hit found = {c->ray, {.shape = shape, .distance = (float)entry->time + 0.0f}};
    assert(found.hit.distance >= 0);
    if (found.hit.distance > p->reach) return;
    assert(v_is_unit(entry->normal));
    v_store(found.hit.normal, entry->normal);
    float stop = p->radius > 0 ? entry->stop : found.hit.distance;
    vec centre = v_along(p->origin, p->direction, stop < found.hit.distance ? stop : entry->time);
    v_store(found.hit.point, v_along(centre, entry->normal, -p->radius));
    if (!c->nearest) {
        list_append(c->all, sizeof found, &found);
        return;
    }
    bool ties = found.hit.distance == c->nearest[c->ray].distance;
    c->stop = ties ? lesser_f(c->stop, stop) : stop;
    if (comes_first(&found.hit, c->nearest + c->ray)) {
        c->nearest[c->ray] = found.hit;
        p->reach = found.hit.distance;
    }
}

static void test_shape(probe *p, int32_t shape) {
    cast *c = (cast *)p;
    if (is_ignored(c->ignore, c->ray, shape)) return;
    solid s;
    solid_load(&s, c->shapes, (size_t)shape);
    edge_pass pass;
    pass.shape = shape;
    pass.polygon = s.polygon != NULL;
    pass.passage = ray_pass(&s, &(ray){p->origin, p->direction, p->radius}, &pass.entry);
    if (pass.passage == ENTERS) report(c, shape, &pass.entry);
    else if (pass.passage != MISSES) list_append(&c->edges, sizeof pass, &pass);
}

/* Report the hits among a ray's edge passes. Boxes beyond the nearest hit are left out, since whether
 * they were visited depends on the order of the search. */
static void test_seams(cast *c) {
    edge_pass *passes = c->edges.items;
    int64_t count = 0;
    for (int64_t i = 0; i < c->edges.count; i++) {
        bounds box;
        bound_shape(c->shapes, passes[i].shape, &box);
        if (probe_reaches(&c->probe, &box)) passes[count++] = passes[i];
    }
    join_seams(passes, count, c->probe.direction);
    for (int64_t i = 0; i < count; i++)
        if (passes[i].hits) report(c, passes[i].shape, &passes[i].entry);
}

static void aim(probe *p, const bc_rays *rays, size_t i) {
    vec given = v_load(rays->direction + 3 * i);
    p->origin = v_load(rays->origin + 3 * i);
    p->direction = v_div(given, v_length(given));
    p->radius = rays->radius[i];
    p->reach = rays->reach[i];
    assert(v_is_unit(p->direction) && p->radius >= 0 && p->reach >= 0);
    p->filter = rays->filter ? rays->filter + i : NULL;
    for (int k = 0; k < 3; k++) {
        double start = p->origin.e[k], travel = p->direction.e[k] * p->reach;
        double margin = p->radius + (fabs(start) + fabs(travel) + p->radius) * 1e-6 + 1e-37;
        p->box.low[k] = (float)(lesser(start, start + travel) - margin);
        p->box.high[k] = (float)(greater(start, start + travel) + margin);
        p->inverse_direction.e[k] = p->direction.e[k] != 0 ? 1 / p->direction.e[k] : 0;
    }
}

void cast_rays(forest *f, const bc_rays *rays, const bc_ignore *ignore, bc_hit *nearest,
               bc_list *all) {
    cast c = {{.moving = true, .visit = test_shape}, f->shapes, ignore, 0, nearest, .all = all};
    for (; c.ray < rays->count && all->status == BC_OK; c.ray++) {
        size_t i = (size_t)c.ray;
        aim(&c.probe, rays, i);
        if (nearest) nearest[i] = (bc_hit){.shape = -1, .distance = INFINITY};
        int64_t before = all->count;
        list_reset(&c.edges);
        forest_search_with_shared(f, rays->group[i], &c.probe);
        if (c.edges.status) all->status = c.edges.status;
        if (c.edges.count) test_seams(&c);
        if (nearest && nearest[i].shape >= 0) nearest[i].distance = c.stop;
        if (all->count > before)
            qsort((bc_ray_hit *)all->items + before, (size_t)(all->count - before),
                  sizeof(bc_ray_hit), compare_hits);
    }
    free(c.edges.items);
}

static int cast_once(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore,
                     bc_hit *nearest, bc_list *all) {
    forest temporary, *f = forest_for(shapes, &temporary);
    if (!f) return all->status = BC_NO_MEMORY;
    cast_rays(f, rays, ignore, nearest, all);
    if (f == &temporary) forest_close(f);
    return all->status;
}

int bc_cast(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore, bc_hit *hits) {
    bc_list none = {.limit = 0};
    return cast_once(shapes, rays, ignore, hits, &none);
}

int bc_cast_all(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore,
                bc_list *found) {
    return cast_once(shapes, rays, ignore, NULL, found);
}
