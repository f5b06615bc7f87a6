/* Checks of bodies' and movers' components, and the messages that refuse bad ones. */
#include "entities.h"

#include <inttypes.h>
#include <stdio.h>

bool refuse_entity(rule_run *run, const char *what, entity owner, const char *cause) {
    const int64_t *ids = (const void *)ecs_column(owner.table, ECS_ENTITY);
    const ecs_member *members = (const void *)ecs_column(owner.table, ECS_MEMBER);
    char place[60] = "";
    if (members)
        snprintf(place, sizeof place, " (match %" PRId32 ", serial %" PRId32 ")",
                 members[owner.row].match, members[owner.row].serial);
    snprintf(run->message, sizeof run->message, "%s of entity %" PRId64 "%s %s", what,
             ids[owner.row], place, cause);
    return false;
}

bool refuse_numbers(rule_run *run, const char *what, const entity *owner, double value, double low,
                    double high) {
    char cause[80] = "is NaN";
    if (isinf(value)) snprintf(cause, sizeof cause, "is infinite");
    else if (!isnan(value))
        snprintf(cause, sizeof cause, "is %g; it takes %g to %g", value, low, high);
    if (owner) return refuse_entity(run, what, *owner, cause);
    snprintf(run->message, sizeof run->message, "%s %s", what, cause);
    return false;
}

bool check_solid(rule_run *run, entity owner, const solid *s) {
    float least = (float)thickness_of(s), sizes[4] = {[3] = (float)s->radius};
    v_store(sizes, s->half);
    return check_numbers(run, s->polygon ? "Polygon's thickness" : "Shape.size", &owner, &least, 1, SMALLEST_SIZE,
                         LARGEST_SIZE) &&
           check_numbers(run, s->polygon ? "Polygon's size" : "Shape.size", &owner, sizes, 4, 0, LARGEST_SIZE);
}

vec one_way_side(const rule_run *run, const rule_word *links, const collider_ref *collider, vec up) {
    const float *normal = vector_of(entity_of(run, collider), links + ONE_WAY_KIND);
    if (!normal) return v_make(0, 0, 0);
    vec side = v_load(normal), axis[3];
    double length = v_length(side);
    if (!(length > 0 && isfinite(length))) return up;
    side = v_div(side, length);
    if (!collider->rotation) return side;
    rotation_axes(collider->rotation, axis);
    return to_world(axis, side);
}

bool check_complete(rule_run *run, const rule_word *links, int link, int last) {
    const ecs_world *world = run->world;
    int32_t kind = (int32_t)links[link].integer;
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (!table->count || table->scenery || !ecs_has(table, kind)) continue;
        for (int needed = POSITION_KIND; needed <= last; needed++) {
            if (ecs_has(table, (int32_t)links[needed].integer)) continue;
            if (needed == SHAPE_KIND && ecs_has(table, (int32_t)links[POLYGON_KIND].integer)) continue;
            const ecs_member *members = (const void *)ecs_column(table, ECS_MEMBER);
            if (members) run->match = members->match;
            char cause[80];
            snprintf(cause, sizeof cause, "needs a %s beside it",
                     world->kinds[links[needed].integer].name);
            return refuse_entity(run, world->kinds[kind].name, (entity){table, 0}, cause);
        }
    }
    return true;
}

bool check_scene(rule_run *run, scene *s, int32_t match) {
    if (scene_refresh(s, run, match)) return true;
    const collider_ref *bad = collider_of(s, match, scene_first_invalid(s, match));
    entity owner = entity_of(run, bad);
    double most = s->largest;
    const char *cause = polygon_fault(s, bad);
    if (cause) return refuse_entity(run, "Polygon", owner, cause);
    if (!bad->polygon && (bad->shape->kind < BC_SPHERE || bad->shape->kind > BC_CAPSULE))
        return refuse_entity(run, "Shape.kind", owner, "is unknown; use SPHERE, BOX or CAPSULE");
    if (!check_numbers(run, "Shape.size", &owner, bad->shape->size, 3, 0, most) ||
        !check_numbers(run, "Position", &owner, bad->position, 3, -most, most) ||
        !check_numbers(run, "Collider.offset", &owner, bad->collider->offset, 3, -most, most) ||
        !check_numbers(run, "Rotation", &owner, bad->rotation, bad->rotation ? 4 : 0, -most, most))
        return false;
    if (bad->rotation && is_zero_quaternion(bad->rotation))
        return refuse_entity(run, "Rotation", owner, "is a zero quaternion; (0, 0, 0, 1) is unrotated");
    return refuse_entity(run, "Collider.offset", owner, "puts it too far from the origin");
}
