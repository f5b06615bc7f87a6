/* Upright boxes around shapes. */
#include <stdlib.h>

#include "broadphase.h"

bounds shape_bounds(const bc_shapes *shapes, int32_t shape) {
    size_t index = (size_t)shape;
    vec centre = v_load(shapes->position + 3 * index);
    double radius = shapes->size[3 * index];
    vec extent = v_make(radius, radius, radius);
    if (shapes->kind[index] != BC_SPHERE) {
        solid s;
        solid_load(&s, shapes, index);
        extent = v_make(s.radius, s.radius, s.radius);
        for (int i = 0; i < 3; i++) extent = v_along(extent, v_abs(s.axis[i]), s.half.e[i]);
    }
    bounds box = {.shape = shape};
    for (int i = 0; i < 3; i++) {
        /* Wider by more than the rounding to float can take away. */
        double reach = extent.e[i] + (fabs(centre.e[i]) + extent.e[i]) * 2e-7 + 1e-37;
        box.low[i] = (float)(centre.e[i] - reach);
        box.high[i] = (float)(centre.e[i] + reach);
    }
    return box;
}

bounds *all_bounds(const bc_shapes *shapes, int32_t *count) {
    bounds *boxes = malloc(((size_t)shapes->count + 1) * sizeof *boxes);
    int32_t used = 0;
    for (int32_t i = 0; boxes && i < shapes->count; i++) {
        int32_t shape = shapes->by_group[i];
        if (shapes->kind[shape] != BC_DISABLED) boxes[used++] = shape_bounds(shapes, shape);
    }
    *count = used;
    return boxes;
}

int32_t group_end(const bc_shapes *shapes, const bounds *boxes, int32_t count, int32_t first) {
    int32_t end = first + 1, group = shapes->group[boxes[first].shape];
    while (end < count && shapes->group[boxes[end].shape] == group) end++;
    return end;
}
