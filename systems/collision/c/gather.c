/* From the columns of ECS tables to one set of shapes. */
#include "gather.h"

int32_t bc_gather(const bc_table *tables, int32_t count, float largest, bc_shapes *shapes) {
    int32_t unsound = 0;
    for (const bc_table *table = tables; table < tables + count; table++) {
        const bc_shape_record *shape = table->shape;
        const bc_collider_record *collider = table->collider;
        const float *position = table->position, *rotation = table->rotation;
        for (size_t row = 0; row < (size_t)table->count; row++)
            unsound += !gather_shape(shape + row, collider + row, position + 3 * row,
                                     rotation ? rotation + 4 * row : NULL, largest, shapes,
                                     (size_t)table->slot[row]);
    }
    return unsound;
}
