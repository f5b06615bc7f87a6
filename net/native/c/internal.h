/* What the files of the packet path share, and Python does not see. */
#ifndef BN_INTERNAL_H
#define BN_INTERNAL_H
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "packets.h"

/* Return an array with room for `wanted` items, any new ones zeroed. NULL leaves the old alone. */
void *bn_grow(void *items, uint32_t *limit, size_t wanted, size_t item_size);
/* Add an item, and return where to write its bytes, or NULL. */
uint8_t *bn_batch_reserve(bn_batch *, int32_t row, size_t size, const bn_address *);

/* Four functions on one seat's controls, which are a record without its header. */
void bn_keep_held(const bn_layout *, uint8_t *controls);
bool bn_is_press(const bn_layout *, const uint8_t *controls);
void bn_merge(const bn_layout *, uint8_t *earlier, const uint8_t *later);
bool bn_in_range(const bn_layout *, const uint8_t *controls);

bool bn_input_buffer_open(const bn_relays *, bn_input_buffer *, int64_t lead, int64_t grace);
/* Take the controls for the ticks up to `newest`, in a room that stands at `played`. */
void bn_input_buffer_offer(bn_relays *, bn_input_buffer *, const bn_inputs *, int64_t played);
const uint8_t *bn_input_buffer_take(bn_relays *, bn_input_buffer *, int64_t tick);

bool bn_history_add(bn_history *, const uint8_t *delta, uint32_t size, int64_t kept);
/* Of the last `*count` deltas, choose as many of the oldest as fit in `most` bytes, and write them
 * newest first, unless `out` is NULL. Set their count, and return their size. */
size_t bn_history_copy(const bn_history *, int64_t *count, size_t most, uint8_t *out);

static inline void bn_batch_clear(bn_batch *batch) { batch->count = batch->size = 0; }

/* Move an item toward the front, in a pass that takes others out. Its bytes stay where they are. */
static inline void bn_batch_keep(bn_batch *batch, uint32_t index, uint32_t *kept) {
    assert(*kept <= index && index < batch->count);
    batch->spans[*kept] = batch->spans[index];
    batch->addresses[(*kept)++] = batch->addresses[index];
}

static inline uint64_t bn_load(const uint8_t *bytes, uint32_t size) {
    assert(size <= 8);
    uint64_t value = 0;
    for (uint32_t i = 0; i < size; i++) value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline void bn_store(uint8_t *bytes, uint32_t size, uint64_t value) {
    assert(size <= 8);
    for (uint32_t i = 0; i < size; i++) bytes[i] = (uint8_t)(value >> 8 * i);
}

/* NaN becomes `low`. */
static inline double bn_clamp(double value, double low, double high) {
    assert(low <= high);
    return value >= low ? (value <= high ? value : high) : low;
}

static inline int64_t bn_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t bn_max(int64_t a, int64_t b) { return a > b ? a : b; }

#endif
