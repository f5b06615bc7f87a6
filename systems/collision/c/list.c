/* Growing arrays of results. */
#include <stdlib.h>
#include <string.h>

#include "broadphase.h"

void bc_free(void *items) { free(items); }

void *list_room(bc_list *list, size_t item_size, int64_t more) {
    assert(more >= 0 && list->count >= 0 && list->count <= list->capacity);
    int64_t needed = list->count + more;
    if (list->status == BC_OK && needed > list->limit) list->status = BC_TOO_MANY;
    if (list->status != BC_OK) return NULL;
    if (needed > list->capacity) {
        int64_t capacity = needed > list->limit / 2 ? list->limit : 2 * needed;
        bool addressable = (uint64_t)capacity <= SIZE_MAX / item_size;
        void *items = addressable ? realloc(list->items, (size_t)capacity * item_size) : NULL;
        if (!items) {
            list->status = BC_NO_MEMORY;
            return NULL;
        }
        list->items = items;
        list->capacity = capacity;
    }
    return (char *)list->items + (size_t)list->count * item_size;
}
