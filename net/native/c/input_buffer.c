/* One seat's controls. Each tick's are taken once, however often the client sends them.
 *
 * Those up to `lead` ticks early wait in a ring, each after a byte that says whether it has come.
 * Those that are due, or up to `grace` ticks late, join a queue, from which each tick takes one.
 * They are merged there as in net/protocol/control_queue.py: up to a press, which has a one-shot.
 */
#include "internal.h"

static size_t controls_size(const bn_relays *relays) {
    return relays->layout.record_size - BN_HEADER;
}

static uint8_t *slot_of(const bn_relays *relays, const bn_input_buffer *buffer, int64_t tick) {
    size_t size = controls_size(relays);
    assert(buffer->memory && buffer->lead > 0 && tick >= 0);
    return buffer->memory + size + (size_t)(tick % buffer->lead) * (1 + size);
}

static uint8_t *queue_of(const bn_relays *relays, const bn_input_buffer *buffer) {
    size_t size = controls_size(relays);
    return buffer->memory + size + (size_t)buffer->lead * (1 + size);
}

/* Each tick has one input and plays one from the queue, so no more wait than can be late. */
static int64_t queue_limit(int64_t grace) { return grace + 1; }

static void enqueue(const bn_relays *relays, bn_input_buffer *buffer, const uint8_t *controls) {
    const size_t size = controls_size(relays);
    uint8_t *end = queue_of(relays, buffer) + (size_t)buffer->queued * size;
    if (buffer->queued && !bn_is_press(&relays->layout, end - size)) {
        bn_merge(&relays->layout, end - size, controls);
    } else {
        assert(buffer->queued < queue_limit(buffer->grace));
        memcpy(end, controls, size);
        buffer->queued++;
    }
}

static void count_late(bn_relays *relays, bn_input_buffer *buffer, int64_t ticks) {
    buffer->late += ticks;
    relays->late_inputs += (uint64_t)ticks;
}

bool bn_input_buffer_open(const bn_relays *relays, bn_input_buffer *buffer, int64_t lead,
                          int64_t grace) {
    uint8_t *memory = calloc((size_t)(1 + lead + queue_limit(grace)), 1 + controls_size(relays));
    *buffer = (bn_input_buffer){.lead = lead, .grace = grace, .memory = memory};
    return buffer->memory != NULL;
}

void bn_input_buffer_offer(bn_relays *relays, bn_input_buffer *buffer, const bn_inputs *inputs,
                           int64_t played) {
    const size_t size = controls_size(relays);
    assert(size > 0 && inputs->size % size == 0);
    const int64_t first = inputs->newest - (int64_t)(inputs->size / size) + 1;
    const int64_t start = bn_max(first, bn_max(buffer->received, played - buffer->grace) + 1);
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
        } else {
            enqueue(relays, buffer, controls);
        }
        buffer->received = tick;
    }
}

/* If no controls came for the tick, the held ones go on, and no action repeats. */
const uint8_t *bn_input_buffer_take(bn_relays *relays, bn_input_buffer *buffer, int64_t tick) {
    const size_t size = controls_size(relays);
    uint8_t *last = buffer->memory, *queue = queue_of(relays, buffer), *slot = slot_of(relays, buffer, tick);
    if (!slot[0] && buffer->first && buffer->first <= tick) count_late(relays, buffer, 1);
    if (buffer->queued) {
        if (slot[0]) enqueue(relays, buffer, slot + 1);
        memcpy(last, queue, size);
        memmove(queue, queue + size, (size_t)--buffer->queued * size);
    } else if (slot[0]) {
        memcpy(last, slot + 1, size);
    } else {
        bn_keep_held(&relays->layout, last);
    }
    slot[0] = false;
    return last;
}
