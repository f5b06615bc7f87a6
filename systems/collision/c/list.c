/* Growing arrays of results. */
#include <stdlib.h>
#include <string.h>

#include "broadphase.h"

void bc_free(void *items) { free(items); }

void *list_room(bc_list *list, size_t item_size, int64_t more) {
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

static void sort_by(const bc_contact *from, bc_contact *to, size_t count, size_t *starts,
                    size_t indices, bool by_a) {
    memset(starts, 0, (indices + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) starts[(by_a ? from[i].a : from[i].b) + 1]++;
    for (size_t i = 0; i < indices; i++) starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++) to[starts[by_a ? from[i].a : from[i].b]++] = from[i];
}

/* Two counting sorts, so that one shape with very many contacts costs no more than others. */
int sort_contacts(bc_list *contacts, int32_t indices) {
    if (contacts->status != BC_OK || contacts->count < 2) return contacts->status;
    size_t count = (size_t)contacts->count;
    bc_contact *spare = malloc(count * sizeof *spare);
    size_t *starts = malloc(((size_t)indices + 1) * sizeof *starts);
    if (spare && starts) {
        sort_by(contacts->items, spare, count, starts, (size_t)indices, false);
        sort_by(spare, contacts->items, count, starts, (size_t)indices, true);
    } else {
        contacts->status = BC_NO_MEMORY;
    }
    free(spare);
    free(starts);
    return contacts->status;
}
