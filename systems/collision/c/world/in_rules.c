/* Rays, sweeps and overlaps for rules: one query, against the scenery and the rule's own match. */
#include <inttypes.h>
#include <stdio.h>

#include "scene.h"

/* What an argument may hold. The limits and the messages match those of the ColumnSpecs in Python. */
typedef struct { const char *name; int width; bool from_zero; const char *if_zero; } argument;
static const argument ORIGIN = {"origin", 3, false, NULL};
static const argument DIRECTION = {"direction", 3, false, "is zero"};
static const argument REACH = {"max_distance", 1, true, NULL};
static const argument RADIUS = {"radius", 1, true, NULL};
static const argument SIZE = {"size", 3, true, NULL};
static const argument POSITION = {"position", 3, false, NULL};
static const argument ROTATION = {"rotation", 4, false,
                                  "is a zero quaternion; (0, 0, 0, 1) is unrotated"};

typedef struct {
    rule_run *run;
    scene *scene;
    double largest;
    char owner[40]; /* " of serial N" while a collider is checked; empty for an argument */
    bc_filter filter, *wanted;
    int64_t ignored;
    bc_ignore ignore;
} query;

static bool refuse(query *q, const char *name, const char *cause) {
    snprintf(q->run->message, sizeof q->run->message, "%s%s %s", name, q->owner, cause);
    return false;
}

static bool read_argument(query *q, const argument *spec, const rule_word *given, float *out) {
    bool zero = true;
    for (int i = 0; i < spec->width; i++) {
        double value = given[i].real;
        if (isnan(value)) return refuse(q, spec->name, "is NaN");
        if (isinf(value)) return refuse(q, spec->name, "is infinite");
        if (fabs(value) > q->largest) {
            char cause[40];
            snprintf(cause, sizeof cause, "is beyond %g", q->largest);
            return refuse(q, spec->name, cause);
        }
        if (spec->from_zero && value < 0) return refuse(q, spec->name, "is negative");
        out[i] = (float)value;
        zero &= out[i] == 0;
    }
    return !(zero && spec->if_zero) || refuse(q, spec->name, spec->if_zero);
}

static bool check(query *q, const argument *spec, const float *values) {
    rule_word words[4] = {{0}};
    float unused[4];
    for (int i = 0; i < spec->width; i++) words[i].real = values[i];
    return read_argument(q, spec, words, unused);
}

static bool check_shape(query *q, const bc_shape_record *shape) {
    if (shape->kind >= BC_SPHERE && shape->kind <= BC_CAPSULE) return check(q, &SIZE, shape->size);
    return refuse(q, "kind", "is unknown; use SPHERE, BOX or CAPSULE");
}

/* Check the arguments that every query ends with, `ignore` and three masks, and bring the scene up to
 * date with the rule's match. */
static int begin(query *q, const rule_word *links, const rule_word *in) {
    static const char *const MASKS[] = {"channel", "overlap", "block"};
    for (int i = 0; i < 3; i++) {
        if (in[1 + i].integer >= 0 && in[1 + i].integer <= UINT32_MAX) continue;
        refuse(q, MASKS[i], "is not a set of 32 bits");
        return RULE_REFUSED;
    }
    q->filter = (bc_filter){(uint32_t)in[1].integer, (uint32_t)in[2].integer,
                            (uint32_t)in[3].integer};
    q->wanted = in[1].integer | in[2].integer | in[3].integer ? &q->filter : NULL;

    int32_t match = q->run->match;
    scene *s = q->scene = scene_of(q->run, links);
    int fault = s ? scene_meter_query(q->run, s) : RULE_NO_MEMORY;
    if (fault) return fault;
    if (!scene_refresh(s, q->run, match)) {
        int32_t shape = scene_first_invalid(s, match);
        const collider_ref *bad = collider_of(s, match, shape);
        snprintf(q->owner, sizeof q->owner, " of serial %" PRId64, bad->serial);
        const char *cause = polygon_fault(s, bad);
        if (cause) refuse(q, "Polygon", cause);
        else if ((bad->polygon || check_shape(q, bad->shape)) && check(q, &POSITION, s->shapes.position + 3 * shape))
            check(q, &ROTATION, s->shapes.rotation + 4 * shape);
        return RULE_REFUSED;
    }

    q->ignored = scene_find(s, match, in[0].integer);
    q->ignore = (bc_ignore){.each = 1, .rows = &q->ignored};
    return RULE_OK;
}

static void record_trail(scene *s, const float *origin, const float *direction, float reach) {
    bc_trail *trail = s->trails + s->trail_count++ % BC_TRAILS;
    vec heading = v_load(direction);
    memcpy(trail->ends[0], origin, sizeof trail->ends[0]);
    v_store(trail->ends[1], v_along(v_load(origin), heading, reach / v_length(heading)));
}

int32_t bc_take_trails(rule_run *run, bc_trail *trails) {
    scene *s = scene_kept(run);
    if (!s) return 0;
    int32_t count = (int32_t)(s->trail_count < BC_TRAILS ? s->trail_count : BC_TRAILS);
    memcpy(trails, s->trails, (size_t)count * sizeof *trails);
    s->trail_count = 0;
    return count;
}

int bc_rule_cast(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    query q = {run, .largest = links[LARGEST_LINK].real};
    float origin[3], direction[3], reach, radius;
    if (!read_argument(&q, &ORIGIN, in, origin) || !read_argument(&q, &DIRECTION, in + 3, direction) ||
        !read_argument(&q, &REACH, in + 6, &reach) || !read_argument(&q, &RADIUS, in + 7, &radius))
        return RULE_REFUSED;
    int fault = begin(&q, links, in + 8);
    if (fault) return fault;

    int32_t group = DYNAMIC_GROUP;
    bc_rays ray = {1, origin, direction, &reach, &radius, &group, q.wanted};
    bc_hit hit;
    bc_list none = {.limit = 0};
    cast_rays(&q.scene->forest, &ray, &q.ignore, &hit, &none);
    if (none.status) return RULE_NO_MEMORY;
    record_trail(q.scene, origin, direction, lesser_f(hit.distance, reach));

    out[0].pointer = NULL;
    out[1].integer = hit.shape >= 0;
    if (hit.shape < 0) return RULE_OK;
    ray_hit_record *found = out[0].pointer = run->allocate(run, sizeof *found);
    if (!found) return RULE_NO_MEMORY;
    *found = (ray_hit_record){collider_of(q.scene, run->match, hit.shape)->serial, .distance = hit.distance};
    memcpy(found->point, hit.point, sizeof hit.point);
    memcpy(found->normal, hit.normal, sizeof hit.normal);
    return RULE_OK;
}

/* Find what a checked shape touches. `polygon` is NULL for any other kind. */
static int overlap(query *q, bc_shape_record shape, bc_polygon *polygon, const rule_word *links, const rule_word *in,
                   rule_word *out) {
    float position[3], rotation[4];
    if (!read_argument(q, &POSITION, in + 1, position) || !read_argument(q, &ROTATION, in + 4, rotation))
        return RULE_REFUSED;
    int fault = begin(q, links, in + 8);
    if (fault) return fault;

    rule_run *run = q->run;
    scene *s = q->scene;
    int32_t group = DYNAMIC_GROUP, place = 0;
    bc_shapes probes = {1, &shape.kind, shape.size, position, rotation, &group, NULL, q->wanted, NULL, polygon, &place};
    bc_list *found = list_reset(&s->contacts);
    if (probe_contacts(&s->forest, &probes, &q->ignore, found, list_reset(&s->scratch)))
        return RULE_NO_MEMORY;

    const bc_contact *contacts = found->items;
    touch_record *touches = run->allocate(run, found->count * (int64_t)sizeof *touches);
    out[0].pointer = touches;
    if (!touches) return RULE_NO_MEMORY;
    for (int64_t i = 0; i < found->count; i++) {
        const bc_contact *each = contacts + i;
        touches[i] = (touch_record){collider_of(s, run->match, each->b)->serial, .depth = each->depth};
        memcpy(touches[i].normal, each->normal, sizeof each->normal);
        memcpy(touches[i].point, each->point, sizeof each->point);
    }
    out[1].integer = found->count;
    return RULE_OK;
}

int bc_rule_overlap(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    query q = {run, .largest = links[LARGEST_LINK].real};
    const bc_shape_record *shape = in[0].pointer;
    return check_shape(&q, shape) ? overlap(&q, *shape, NULL, links, in, out) : RULE_REFUSED;
}

int bc_rule_overlap_polygon(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    query q = {run, .largest = links[LARGEST_LINK].real};
    bc_polygon polygon;
    const char *cause = bc_prepare_polygon(in[0].pointer, (float)q.largest, &polygon);
    if (!cause) return overlap(&q, (bc_shape_record){.kind = BC_POLYGON}, &polygon, links, in, out);
    refuse(&q, "Polygon", cause);
    return RULE_REFUSED;
}
