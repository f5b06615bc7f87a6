/* Cheap outlines of shapes, a little larger than the shapes themselves. */
#include "outline.h"

#include <float.h>

/* Relative to a shape's size: more than all the rounding to float can take from its hull. */
#define HULL_MARGIN 4e-6f

/* A polygon's hull is its bounding box. */
static void outline_polygon(const bc_shapes *shapes, int32_t shape, bounds *box, hull *h) {
    solid s;
    solid_load(&s, shapes, (size_t)shape);
    float centre[3], extent[3], whole = 0, far = 0;
    *h = (hull){.shape = shape, .kind = BC_POLYGON};
    for (int k = 0; k < 3; k++) {
        double ahead = solid_reach(&s, v_unit(k)), behind = solid_reach(&s, v_mul(v_unit(k), -1));
        centre[k] = h->along[k][CENTRE] = (float)(s.centre.e[k] + (ahead - behind) / 2);
        extent[k] = h->along[k][k] = (float)((ahead + behind) / 2);
        whole += extent[k];
        far += fabsf(centre[k]);
    }
    h->radius = whole * HULL_MARGIN + far * FLT_EPSILON;
    *box = bounds_around(centre, extent, whole, shape);
}

void outline_shape(const bc_shapes *shapes, int32_t shape, bounds *box, hull *h) {
    size_t index = (size_t)shape;
    const float *size = shapes->size + 3 * index, *centre = shapes->position + 3 * index;
    int32_t kind = shapes->kind[index];
    assert(kind >= BC_SPHERE && kind < BC_KINDS);
    if (kind == BC_POLYGON) {
        outline_polygon(shapes, shape, box, h);
        return;
    }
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
    h->radius = radius + whole * HULL_MARGIN;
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
