/* One seat's controls. Each tick's are taken once, however often the client sends them.
 *
 * Those up to `lead` ticks early wait in a ring, each after a byte that says whether it has come.
 * Those up to `grace` ticks late are merged, and act on the next tick.
 */
#include "internal.h"

static size_t controls_size(const bn_relays *relays) {
    return relays->layout.record_size - BN_HEADER;
}

static uint8_t *slot_of(const bn_relays *relays, const bn_input_buffer *buffer, int64_t tick) {
    size_t size = controls_size(relays);
    assert(buffer->memory && buffer->lead > 0 && tick >= 0);
    return buffer->memory + 2 * size + (size_t)(tick % buffer->lead) * (1 + size);
}

static void count_late(bn_relays *relays, bn_input_buffer *buffer, int64_t ticks) {
    buffer->late += ticks;
    relays->late_inputs += (uint64_t)ticks;
}

bool bn_input_buffer_open(const bn_relays *relays, bn_input_buffer *buffer, int64_t lead,
                          int64_t grace) {
    uint8_t *memory = calloc((size_t)lead + 2, 1 + controls_size(relays));
    *buffer = (bn_input_buffer){.lead = lead, .grace = grace, .memory = memory};
    return buffer->memory != NULL;
}

void bn_input_buffer_offer(bn_relays *relays, bn_input_buffer *buffer, const bn_inputs *inputs,
                           int64_t played) {
    const size_t size = controls_size(relays);
    assert(size > 0 && inputs->size % size == 0);
    const int64_t first = inputs->newest - (int64_t)(inputs->size / size) + 1;
    const int64_t start = bn_max(first, bn_max(buffer->received, played - buffer->grace) + 1);
    uint8_t *overdue = buffer->memory + size;
    for (int64_t tick = start; tick <= bn_min(inputs->newest, played + buffer->lead); tick++) {
        const uint8_t *controls = inputs->controls + (size_t)(tick - first) * size;
        assert(tick > buffer->received && controls + size <= inputs->controls + inputs->size);
        if (!buffer->first) {
            buffer->first = tick;
            count_late(relays, buffer, bn_max(0, played - tick + 1));
        }
        if (tick > played) {
            uint8_t *slot = slot_of(relays, buffer, tick);
            slot[0] = true;
            memcpy(slot + 1, controls, size);
        } else if (buffer->has_overdue) {
            bn_merge(&relays->layout, overdue, controls);
        } else {
            memcpy(overdue, controls, size);
            buffer->has_overdue = true;
        }
        buffer->received = tick;
    }
}

/* If no controls came for the tick, the held ones go on, and no action repeats. */
const uint8_t *bn_input_buffer_take(bn_relays *relays, bn_input_buffer *buffer, int64_t tick) {
    const size_t size = controls_size(relays);
    uint8_t *last = buffer->memory, *overdue = last + size, *slot = slot_of(relays, buffer, tick);
    if (!slot[0] && buffer->first && buffer->first <= tick) count_late(relays, buffer, 1);
    if (buffer->has_overdue) {
        if (slot[0]) bn_merge(&relays->layout, overdue, slot + 1);
        memcpy(last, overdue, size);
    } else if (slot[0]) {
        memcpy(last, slot + 1, size);
    } else {
        bn_keep_held(&relays->layout, last);
    }
    slot[0] = buffer->has_overdue = false;
    return last;
}
