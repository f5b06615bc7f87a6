/* A room's last deltas. Each is followed by its size, so they are read from the newest back. */
#include "internal.h"

enum { SIZE_BYTES = 2 };

/* The size of the delta whose entry ends at `end`. */
static size_t size_before(const bn_history *history, size_t end) {
    assert(end >= SIZE_BYTES && end <= history->size);
    return (size_t)bn_load(history->data + end - SIZE_BYTES, SIZE_BYTES);
}

/* Drop the deltas that have expired, and leave space for half as many bytes again as are kept. */
static bool make_room(bn_history *history, size_t more) {
    size_t start = history->size;
    for (int64_t i = 0; i < history->count; i++) start -= size_before(history, start) + SIZE_BYTES;
    history->size -= start;
    if (start) memmove(history->data, history->data + start, history->size);
    size_t limit = (history->size + more) * 3 / 2;
    if (limit <= history->size_limit) return true;
    uint8_t *data = realloc(history->data, limit);
    if (!data) return false;
    history->data = data;
    history->size_limit = limit;
    return true;
}

bool bn_history_add(bn_history *history, const uint8_t *delta, uint32_t size, int64_t kept) {
    assert(size >> 8 * SIZE_BYTES == 0);
    size_t more = size + SIZE_BYTES;
    if (history->size + more > history->size_limit && !make_room(history, more)) return false;
    assert(history->size + more <= history->size_limit);
    memcpy(history->data + history->size, delta, size);
    bn_store(history->data + history->size + size, SIZE_BYTES, size);
    history->size += more;
    history->count = bn_min(history->count + 1, kept);
    return true;
}

size_t bn_history_copy(const bn_history *history, int64_t *count, size_t most, uint8_t *out) {
    assert(*count >= 0 && *count <= history->count);
    size_t total = 0, end = history->size;
    for (int64_t i = 0; i < *count; i++) {
        size_t size = size_before(history, end);
        total += size;
        end -= size + SIZE_BYTES;
    }
    end = history->size;
    for (int64_t left = *count; left; left--) {
        size_t size = size_before(history, end);
        end -= size + SIZE_BYTES;
        if (total > most) {
            total -= size;
            --*count;
        } else if (out) {
            memcpy(out, history->data + end, size);
            out += size;
        }
    }
    assert(total <= most);
    return total;
}
