/* The rollback model's server: each client's controls in, and all seats' inputs out.
 *
 * A relay is one client's row. Every packet repeats the deltas that it has not acknowledged.
 */
#include "internal.h"

/* A client that has sent nothing for so many seconds gets only one packet in QUIET_TICKS. */
#define QUIET 0.5
enum { QUIET_TICKS = 8 };
/* While a client loads a state and catches up, its room keeps up to so many times the usual history. */
enum { LONGEST_CATCH_UP = 8 };
enum { ORDERS_SIZE_BYTES = 2 };
/* Bounds in ticks on how early a packet is reported to be. A client can claim any tick. */
#define MOST_EARLY 0x1p32
#define MOST_LATE 0x1p58

bool bn_room_open(bn_relays *relays, int64_t tick) {
    bn_room *rooms =
        bn_grow(relays->rooms, &relays->room_limit, relays->room_count + 1, sizeof *rooms);
    if (!rooms) return false;
    relays->rooms = rooms;
    rooms[relays->room_count++] = (bn_room){.tick = tick};
    return true;
}

static bool in_room(const bn_relay *relay) { return relay->open && relay->room >= 0; }

void bn_room_close(bn_relays *relays, int32_t room) {
    assert(room >= 0 && (uint32_t)room < relays->room_count);
    bn_room *closed = &relays->rooms[room];
    free(closed->history.data);
    memmove(closed, closed + 1, (--relays->room_count - (uint32_t)room) * sizeof *closed);
    for (uint32_t row = 0; row < relays->row_limit; row++) {
        bn_relay *relay = &relays->rows[row];
        if (in_room(relay) && relay->room == room) bn_relay_leave(relays, (int32_t)row);
        else if (in_room(relay) && relay->room > room) relay->room--;
    }
}

int32_t bn_relay_open(bn_relays *relays, int32_t session) {
    uint32_t row = 0;
    while (row < relays->row_limit && relays->rows[row].open) row++;
    bn_relay *rows = bn_grow(relays->rows, &relays->row_limit, row + 1, sizeof *rows);
    if (!rows) return -1;
    relays->rows = rows;
    int32_t *of_session = bn_grow(relays->of_session, &relays->session_limit, (size_t)session + 1,
                                  sizeof *of_session);
    if (!of_session) return -1;
    relays->of_session = of_session;
    of_session[session] = (int32_t)row + 1;
    rows[row] = (bn_relay){.open = true, .session = session, .room = -1, .seat = -1};
    return (int32_t)row;
}

void bn_relay_enter(bn_relays *relays, int32_t row, int32_t room, double now) {
    bn_relay *relay = &relays->rows[row];
    bn_relay_leave(relays, row);
    assert(relay->open && room >= 0 && (uint32_t)room < relays->room_count);
    relay->room = room;
    relay->ack = relays->rooms[room].tick;
    relay->entry_epoch = relay->epoch + 1; /* The epoch of the state that is sent next. */
    relay->echo = 0;
    relay->reported = true;
    relay->echo_at = relay->heard_at = now;
}

bool bn_relay_seat(bn_relays *relays, int32_t row, int32_t seat, uint32_t occupant, int64_t lead,
                   int64_t grace) {
    bn_relay *relay = &relays->rows[row];
    assert(in_room(relay) && seat >= 0 && !relay->inputs.memory);
    if (!bn_input_buffer_open(relays, &relay->inputs, lead, grace)) return false;
    relay->seat = seat;
    relay->occupant = occupant;
    return true;
}

void bn_relay_leave(bn_relays *relays, int32_t row) {
    bn_relay *relay = &relays->rows[row];
    free(relay->inputs.memory);
    relay->inputs = (bn_input_buffer){0};
    relay->room = relay->seat = -1;
    relay->wants_state = relay->state_queued = false;
}

void bn_relay_close(bn_relays *relays, int32_t row) {
    bn_relay *relay = &relays->rows[row];
    bn_relay_leave(relays, row);
    relays->of_session[relay->session] = 0;
    relay->open = false;
}

void bn_relays_free(bn_relays *relays) {
    for (uint32_t i = 0; i < relays->row_limit; i++) free(relays->rows[i].inputs.memory);
    for (uint32_t i = 0; i < relays->room_count; i++) free(relays->rooms[i].history.data);
    free(relays->rows);
    free(relays->rooms);
    free(relays->of_session);
}

/* Inputs of an older epoch were meant for the client's previous room. */
static bool are_current(const bn_relay *relay, const bn_inputs *inputs) {
    return in_room(relay) && inputs->epoch >= relay->entry_epoch;
}

static int32_t fault_of(const bn_relays *relays, const bn_relay *relay, const bn_inputs *inputs) {
    const uint32_t size = relays->layout.record_size - BN_HEADER;
    if (inputs->epoch > relay->epoch || inputs->ack > relays->rooms[relay->room].tick)
        return BN_NEVER_SENT;
    if (!inputs->size) return BN_FINE;
    if (relay->seat < 0) return BN_NO_SEAT;
    return !size || inputs->size % size ? BN_WRONG_SIZE : BN_FINE;
}

static void take_inputs(bn_relays *relays, bn_relay *relay, const bn_inputs *inputs, double due,
                        double now) {
    const int64_t tick = relays->rooms[relay->room].tick;
    assert(in_room(relay) && inputs->ack <= tick);
    if (inputs->epoch == relay->epoch) {
        relay->ack = bn_max(relay->ack, inputs->ack);
        relay->catching_up &= tick - relay->ack > relays->ticks_kept / 2;
    }
    bn_losses_add(&relay->losses, inputs->sequence);
    relay->heard_at = now;
    /* The room stands at its tick plus the part of the next that has passed, at most two. */
    double passed = 1 - (due - now) * relays->rate;
    double early = (double)(inputs->newest - tick) - (passed < 2 ? passed : 2);
    /* Report the slowest packet of each tick. The newest would hide those that it overtook. */
    if (relay->reported || early < relay->early) {
        relay->early = bn_clamp(early, -MOST_LATE, MOST_EARLY);
        relay->echo = inputs->sequence;
        relay->echo_at = now;
        relay->reported = false;
    }
    if (inputs->size) bn_input_buffer_offer(relays, &relay->inputs, inputs, tick);
}

int32_t bn_relay_receive(bn_relays *relays, int32_t row, const bn_inputs *inputs, double due,
                         double now) {
    bn_relay *relay = &relays->rows[row];
    if (!are_current(relay, inputs)) return BN_FINE;
    int32_t fault = fault_of(relays, relay, inputs);
    if (!fault) take_inputs(relays, relay, inputs, due, now);
    return fault;
}

void bn_relays_receive(bn_relays *relays, bn_batch *messages, double due, double now) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < messages->count; i++) {
        const bn_span span = messages->spans[i];
        const uint32_t size = span.end - span.start, session = (uint32_t)span.row;
        int32_t row = session < relays->session_limit ? relays->of_session[session] - 1 : -1;
        bn_relay *relay = row < 0 ? NULL : &relays->rows[row];
        bn_inputs inputs;
        if (relay && size <= relays->message_bytes &&
            bn_read_inputs(messages->data + span.start, size, &inputs) &&
            are_current(relay, &inputs) && !fault_of(relays, relay, &inputs) &&
            bn_bucket_spend(&relays->sessions->rows[session].messages, now)) {
            take_inputs(relays, relay, &inputs, due, now);
        } else {
            bn_batch_keep(messages, i, &kept);
        }
    }
    messages->count = kept;
}

void bn_relays_gather(bn_relays *relays, uint8_t *records, bn_batch *offenders) {
    const bn_layout *layout = &relays->layout;
    for (uint32_t row = 0; row < relays->row_limit; row++) {
        bn_relay *relay = &relays->rows[row];
        if (!in_room(relay) || relay->seat < 0) continue;
        size_t place = (size_t)relay->room * layout->seats + (size_t)relay->seat;
        uint8_t *record = records + place * layout->record_size;
        int64_t tick = relays->rooms[relay->room].tick + 1;
        const uint8_t *controls = bn_input_buffer_take(relays, &relay->inputs, tick);
        bn_store(record, sizeof relay->occupant, relay->occupant);
        if (bn_in_range(layout, controls))
            memcpy(record + BN_HEADER, controls, layout->record_size - BN_HEADER);
        else bn_batch_reserve(offenders, (int32_t)row, 0, NULL);
    }
}

/* Add a tick's orders to its delta, after their size. Return false if no packet could hold them. */
static bool add_orders(uint8_t *delta, uint32_t *size, const uint8_t *orders, uint32_t length) {
    if (length > BN_PAYLOAD || *size + ORDERS_SIZE_BYTES + length > BN_PAYLOAD) return false;
    delta[0] |= 1;
    bn_store(delta + *size, ORDERS_SIZE_BYTES, length);
    memcpy(delta + *size + ORDERS_SIZE_BYTES, orders, length);
    *size += ORDERS_SIZE_BYTES + length;
    return true;
}

bool bn_relays_publish(bn_relays *relays, const uint8_t *before, const uint8_t *records,
                       const uint64_t *checksums, const bn_batch *orders) {
    const size_t stride = (size_t)relays->layout.seats * relays->layout.record_size;
    uint8_t delta[BN_PAYLOAD];
    for (uint32_t i = 0, next = 0; i < relays->room_count; i++) {
        bn_room *room = &relays->rooms[i];
        uint32_t size =
            bn_encode_delta(&relays->layout, before + i * stride, records + i * stride, delta);
        if (++room->tick % BN_CHECKSUM_TICKS == 0) {
            bn_store(delta + size, BN_CHECKSUM_BYTES, *checksums++);
            size += BN_CHECKSUM_BYTES;
        }
        if (next < orders->count && orders->spans[next].row == (int32_t)i) {
            const bn_span span = orders->spans[next++];
            if (!add_orders(delta, &size, orders->data + span.start, span.end - span.start)) {
                room->history.count = 0; /* Every client is now behind it, and gets the state. */
                continue;
            }
        }
        int64_t kept = bn_min(room->owed + 1, LONGEST_CATCH_UP * relays->ticks_kept);
        room->owed = 0;
        if (!bn_history_add(&room->history, delta, size, bn_max(kept, relays->ticks_kept)))
            return false;
    }
    return true;
}

/* How many deltas a client lacks, or -1 if it is behind the history, so that none would help. */
static int64_t count_missing(const bn_room *room, const bn_relay *relay) {
    int64_t count = room->tick - relay->ack;
    return count <= room->history.count ? count : -1;
}

static void confirm(const bn_room *room, bn_relay *relay, double now, bn_batch *batch,
                    int32_t row) {
    uint8_t deltas[BN_PAYLOAD];
    int64_t count = bn_max(0, count_missing(room, relay));
    size_t size = bn_history_copy(&room->history, &count, BN_PAYLOAD, deltas);
    double early = relay->early * BN_EARLY_STEPS;
    const bn_confirmed message = {
        .epoch = relay->epoch,
        .sequence = ++relay->sequence,
        .last = relay->ack + count,
        .count = count,
        .deltas = deltas,
        .size = (uint32_t)size,
        .received = relay->inputs.received,
        .echo = relay->echo,
        .early = (int64_t)(early + (early < 0 ? -0.5 : 0.5)),
        .held_ms = (int64_t)bn_clamp((now - relay->echo_at) * 1000, 0, MOST_LATE),
        .lost_percent = bn_losses_percent(&relay->losses),
        .late = relay->inputs.late,
    };
    relay->reported = true;
    bn_write_confirmed(&message, batch, row);
}

void bn_relays_send(bn_relays *relays, double now, bn_batch *sealed, bn_batch *plain,
                    bn_batch *states) {
    for (int32_t row = 0; row < (int32_t)relays->row_limit; row++) {
        bn_relay *relay = &relays->rows[row];
        if (!in_room(relay)) continue;
        bn_room *room = &relays->rooms[relay->room];
        if (relay->catching_up) room->owed = bn_max(room->owed, room->tick - relay->ack);
        bool quiet = now - relay->heard_at > QUIET;
        if (quiet && room->tick % QUIET_TICKS) continue;
        bool needs_state = relay->wants_state || count_missing(room, relay) < 0;
        if (needs_state && !quiet && !relay->state_queued && bn_bucket_spend(&relay->heals, now))
            relay->state_queued = bn_batch_reserve(states, row, 0, NULL) != NULL;
        bool by_session = now < relays->sessions->rows[relay->session].used_until;
        if (by_session) confirm(room, relay, now, sealed, relay->session);
        else confirm(room, relay, now, plain, row);
    }
}

bool bn_relay_missing(const bn_relays *relays, int32_t row, bn_batch *batch) {
    const bn_relay *relay = &relays->rows[row];
    const bn_room *room = &relays->rooms[relay->room];
    int64_t count = bn_max(0, count_missing(room, relay));
    size_t size = bn_history_copy(&room->history, &count, SIZE_MAX, NULL);
    uint8_t *deltas = bn_batch_reserve(batch, (int32_t)count, size, NULL);
    if (deltas) bn_history_copy(&room->history, &count, SIZE_MAX, deltas);
    return deltas != NULL;
}
