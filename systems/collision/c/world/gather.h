/* From an entity's components to a row of a set of shapes. */
#ifndef BC_GATHER_H
#define BC_GATHER_H
#include <string.h>

#include "solid.h"

/* `polygon` and `rotation` are NULL for an entity that has none. A polygon's slot has its `polygon_of` already.
 * Returns false for an unknown kind, a negative size, a bad polygon, a zero rotation or a number beyond `largest`. */
static inline bool gather_shape(const bc_shape_record *shape, const bc_polygon_record *polygon,
                                const bc_collider_record *collider, const float *position, const float *rotation,
                                float largest, bc_shapes *shapes, size_t slot) {
    static const float unrotated[4] = {0, 0, 0, 1};
    float offset[3] = {collider->offset[0], collider->offset[1], collider->offset[2]};

    /* Comparisons with NaN are false, so the range checks also refuse NaN. */
    bool valid = polygon ? !bc_prepare_polygon(polygon, largest, shapes->polygons + shapes->polygon_of[slot])
                         : shape->kind >= BC_SPHERE && shape->kind <= BC_CAPSULE;
    if (rotation) {
        bool turned = false;
        for (size_t i = 0; i < 4; i++) {
            valid &= fabsf(rotation[i]) <= largest;
            turned |= rotation[i] != 0;
        }
        valid &= turned;
        if (valid && v_sum(v_abs(v_load(offset))) > 0) {
            vec axis[3];
            rotation_axes(rotation, axis);
            vec moved = to_world(axis, v_load(offset));
            for (size_t i = 0; i < 3; i++) offset[i] = (float)moved.e[i];
        }
    }
    for (size_t i = 0; i < 3; i++) {
        float at = position[i] + offset[i], size = shape->size[i];
        shapes->position[3 * slot + i] = at;
        shapes->size[3 * slot + i] = size;
        valid &= (fabsf(at) <= largest) & (size >= 0) & (size <= largest);
    }
    memcpy(shapes->rotation + 4 * slot, rotation ? rotation : unrotated, sizeof unrotated);
    shapes->kind[slot] = valid && collider->disabled ? BC_DISABLED : shape->kind;
    shapes->filter[slot] = collider->filter;
    return valid;
}

#endif
