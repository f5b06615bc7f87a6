/* Batches of rays and moving spheres against a set of shapes. */
#include <stdlib.h>

#include "broadphase.h"

typedef struct {
    probe probe; /* first, so that a visitor can get from it to the rest */
    const bc_shapes *shapes;
    const bc_ignore *ignore;
    int32_t ray;
    bc_hit *nearest; /* one for each ray; or NULL, to append every hit to `all` */
    bc_list *all;
} cast;

static bool comes_first(const bc_hit *one, const bc_hit *other) {
    return one->distance != other->distance ? one->distance < other->distance
                                            : one->shape < other->shape;
}

static int compare_hits(const void *one, const void *other) {
    const bc_hit *a = &((const bc_ray_hit *)one)->hit, *b = &((const bc_ray_hit *)other)->hit;
    return comes_first(b, a) - comes_first(a, b);
}

static void test_shape(probe *p, int32_t shape) {
    cast *c = (cast *)p;
    if (is_ignored(c->ignore, c->ray, shape)) return;
    solid s;
    solid_load(&s, c->shapes, (size_t)shape);
    bc_ray_hit found = {.ray = c->ray, .hit = {.shape = shape}};
    if (!solid_hit(&s, p->origin, p->way, p->reach, p->radius, &found.hit)) return;
    if (!c->nearest) {
        list_append(c->all, sizeof found, &found);
    } else if (comes_first(&found.hit, c->nearest + c->ray)) {
        c->nearest[c->ray] = found.hit;
        p->reach = found.hit.distance;
    }
}

static void aim(probe *p, const bc_rays *rays, size_t i) {
    vec direction = v_load(rays->direction + 3 * i);
    p->origin = v_load(rays->origin + 3 * i);
    p->way = v_div(direction, v_length(direction));
    p->radius = rays->radius[i];
    p->reach = rays->reach[i];
    p->filter = rays->filter ? rays->filter + i : NULL;
    for (int k = 0; k < 3; k++) {
        double start = p->origin.e[k], travel = p->way.e[k] * p->reach;
        double margin = p->radius + (fabs(start) + fabs(travel) + p->radius) * 1e-6 + 1e-37;
        p->box.low[k] = (float)(lesser(start, start + travel) - margin);
        p->box.high[k] = (float)(greater(start, start + travel) + margin);
        p->pace.e[k] = p->way.e[k] != 0 ? 1 / p->way.e[k] : 0;
    }
}

void cast_rays(forest *f, const bc_rays *rays, const bc_ignore *ignore, bc_hit *nearest,
               bc_list *all) {
    cast c = {{.moving = true, .visit = test_shape}, f->shapes, ignore, 0, nearest, all};
    for (; c.ray < rays->count && all->status == BC_OK; c.ray++) {
        size_t i = (size_t)c.ray;
        aim(&c.probe, rays, i);
        if (nearest) nearest[i] = (bc_hit){.shape = -1, .distance = INFINITY};
        int64_t before = all->count;
        forest_search_with_shared(f, rays->group[i], &c.probe);
        if (all->count > before)
            qsort((bc_ray_hit *)all->items + before, (size_t)(all->count - before),
                  sizeof(bc_ray_hit), compare_hits);
    }
}

static int cast_once(const bc_shapes *shapes, const bc_rays *rays, const bc_ignore *ignore,
                     bc_hit *nearest, bc_list *all) {
    forest f;
    if (!forest_open(&f, shapes, shapes->count)) all->status = BC_NO_MEMORY;
    cast_rays(&f, rays, ignore, nearest, all);
    forest_close(&f);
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
