/* Batches, and the growing of arrays. */
#include "internal.h"

enum { MOST_ITEMS = 1 << 30 };

void *bn_grow(void *items, uint32_t *limit, size_t wanted, size_t item_size) {
    if (items && wanted <= *limit) return items;
    size_t count = wanted + wanted / 2 + 1;
    if (wanted > MOST_ITEMS || count > SIZE_MAX / item_size) return NULL;
    uint8_t *grown = realloc(items, count * item_size);
    if (!grown) return NULL;
    memset(grown + *limit * item_size, 0, (count - *limit) * item_size);
    *limit = (uint32_t)count;
    return grown;
}

static bool make_room(bn_batch *batch, size_t size) {
    if (batch->count == batch->count_limit) {
        uint32_t limit = batch->count_limit;
        bn_span *spans = bn_grow(batch->spans, &limit, limit + 1, sizeof *spans);
        if (!spans) return false;
        batch->spans = spans;
        bn_address *addresses =
            bn_grow(batch->addresses, &batch->count_limit, batch->count + 1, sizeof *addresses);
        if (!addresses) return false;
        batch->addresses = addresses;
    }
    uint8_t *data = bn_grow(batch->data, &batch->size_limit, batch->size + size, 1);
    if (data) batch->data = data;
    return data != NULL;
}

uint8_t *bn_batch_reserve(bn_batch *batch, int32_t row, size_t size, const bn_address *address) {
    if (size > MOST_ITEMS || !make_room(batch, size)) return NULL;
    uint32_t start = batch->size;
    batch->size += (uint32_t)size;
    assert(batch->count < batch->count_limit && batch->size <= batch->size_limit);
    batch->spans[batch->count] = (bn_span){row, start, batch->size};
    batch->addresses[batch->count++] = address ? *address : (bn_address){0};
    return batch->data + start;
}

bool bn_batch_add(bn_batch *batch, int32_t row, const uint8_t *data, size_t size,
                  const bn_address *address) {
    uint8_t *place = bn_batch_reserve(batch, row, size, address);
    if (place && size) memcpy(place, data, size);
    return place != NULL;
}

void bn_batch_free(bn_batch *batch) {
    free(batch->spans);
    free(batch->addresses);
    free(batch->data);
}
