/* From the columns of ECS tables to one set of shapes. */
#include "solid.h"

static bool gather_row(const bc_table *table, size_t row, float largest, bc_shapes *shapes) {
    static const float unrotated[4] = {0, 0, 0, 1};
    const bc_shape_record *shape = (const bc_shape_record *)table->shape + row;
    const bc_collider_record *collider = (const bc_collider_record *)table->collider + row;
    const float *position = (const float *)table->position + 3 * row;
    const float *turn = table->rotation ? (const float *)table->rotation + 4 * row : unrotated;
    size_t slot = (size_t)table->slot[row];

    /* Comparisons with NaN are false, so these also refuse NaN. */
    bool sound = shape->kind >= BC_SPHERE && shape->kind <= BC_CAPSULE, turned = false;
    for (size_t i = 0; i < 4; i++) {
        shapes->rotation[4 * slot + i] = turn[i];
        sound &= fabsf(turn[i]) <= largest;
        turned |= turn[i] != 0;
    }
    vec offset = v_load(collider->offset);
    if (table->rotation && turned && sound && v_sum(v_abs(offset)) > 0) {
        vec axis[3];
        rotation_axes(turn, axis);
        offset = to_world(axis, offset);
    }
    for (size_t i = 0; i < 3; i++) {
        float at = position[i] + (float)offset.e[i];
        shapes->position[3 * slot + i] = at;
        shapes->size[3 * slot + i] = shape->size[i];
        sound &= (fabsf(at) <= largest) & (shape->size[i] >= 0) & (shape->size[i] <= largest);
    }
    sound &= turned;
    shapes->kind[slot] = sound && collider->disabled ? BC_DISABLED : shape->kind;
    shapes->filter[slot] = collider->filter;
    return sound;
}

int32_t bc_gather(const bc_table *tables, int32_t count, float largest, bc_shapes *shapes) {
    int32_t unsound = 0;
    for (const bc_table *table = tables; table < tables + count; table++)
        for (size_t row = 0; row < (size_t)table->count; row++)
            unsound += !gather_row(table, row, largest, shapes);
    return unsound;
}
