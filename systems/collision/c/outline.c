/* Cheap outlines of shapes, a little larger than the shapes themselves. */
#include "outline.h"

void outline_shape(const bc_shapes *shapes, int32_t shape, bounds *box, hull *h) {
    size_t index = (size_t)shape;
    const float *size = shapes->size + 3 * index, *centre = shapes->position + 3 * index;
    int32_t kind = shapes->kind[index];
    assert(kind >= BC_SPHERE && kind <= BC_CAPSULE);
    float radius = size[0] * (float)(kind != BC_BOX), extent[3] = {radius, radius, radius};
    float whole = radius;
    *h = (hull){.shape = shape, .kind = kind};
    if (kind != BC_SPHERE) {
        vec axis[3];
        double shrink = 1 / stretched_axes(shapes->rotation + 4 * index, axis);
        for (int i = 0; i < 3; i++) {
            float half = size[i] * (float)(i == 1 || kind == BC_BOX);
            whole += half;
            for (int k = 0; k < 3; k++) {
                float arm = (float)(axis[i].e[k] * (shrink * half));
                h->along[k][i] = arm;
                extent[k] += fabsf(arm);
            }
        }
    }
    /* The hull is wider than the shape by more than all the rounding to float can take away. */
    h->radius = radius + whole * 4e-6f;
    for (int k = 0; k < 3; k++) h->along[k][CENTRE] = centre[k];
    *box = bounds_around(centre, extent, whole, shape);
}

int32_t group_end(const bc_shapes *shapes, int32_t first) {
    assert(first >= 0 && first < shapes->count);
    int32_t group = shapes->group[shapes->by_group[first]], end = first + 1;
    if (shapes->group[shapes->by_group[shapes->count - 1]] == group) return shapes->count;
    while (shapes->group[shapes->by_group[end]] == group) end++;
    assert(shapes->group[shapes->by_group[end]] > group);
    return end;
}
