/* Sealed datagrams. The cipher is libsodium's, which Python hands over.
 *
 *   direction (1) | session id (4) | counter (8) | ciphertext | tag (16)
 *                   '-------- the nonce --------'
 *
 * The cipher vouches for the nonce, and each direction has its own key, so every byte is checked.
 * Nothing of a session changes until its datagram has proved authentic.
 */
#include "internal.h"

enum { ID_BYTES = 4, COUNTER_BYTES = 8 };
#define NEVER -1e300

bool bn_bucket_spend(bn_bucket *bucket, double now) {
    if (now > bucket->time) {
        double gained = (now - bucket->time) * bucket->rate;
        bucket->left = bn_clamp(bucket->left + gained, 0, bucket->burst);
        bucket->time = now;
    }
    if (bucket->left < 1) return false;
    bucket->left--;
    return true;
}

/* Where an id is, or would be, in the sorted list. */
static uint32_t place_of(const bn_sessions *sessions, uint32_t id) {
    uint32_t low = 0, high = sessions->id_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        bool below = sessions->ids[middle].id < id;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    return low;
}

int32_t bn_session_find(const bn_sessions *sessions, uint32_t id) {
    uint32_t at = place_of(sessions, id);
    return at < sessions->id_count && sessions->ids[at].id == id ? sessions->ids[at].row : -1;
}

int32_t bn_session_open(bn_sessions *sessions, uint32_t id, int64_t socket) {
    uint32_t row = 0, at = place_of(sessions, id);
    while (row < sessions->row_limit && sessions->rows[row].open) row++;
    bn_session *rows = bn_grow(sessions->rows, &sessions->row_limit, row + 1, sizeof *rows);
    if (!rows) return -1;
    sessions->rows = rows;
    bn_session_id *ids =
        bn_grow(sessions->ids, &sessions->id_limit, sessions->id_count + 1, sizeof *ids);
    if (!ids) return -1;
    sessions->ids = ids;
    memmove(ids + at + 1, ids + at, (sessions->id_count++ - at) * sizeof *ids);
    ids[at] = (bn_session_id){id, (int32_t)row};
    rows[row] = (bn_session){.id = id, .open = true, .proven = !sessions->is_server, .seen = 1,
                             .heard_at = NEVER, .used_until = NEVER, .address.socket = socket};
    return (int32_t)row;
}

void bn_session_close(bn_sessions *sessions, int32_t row) {
    bn_session_id *ids = sessions->ids;
    uint32_t at = place_of(sessions, sessions->rows[row].id);
    memmove(ids + at, ids + at + 1, (--sessions->id_count - at) * sizeof *ids);
    sessions->rows[row] = (bn_session){.open = false};
}

void bn_sessions_free(bn_sessions *sessions) {
    free(sessions->rows);
    free(sessions->ids);
}

static bool is_fresh(const bn_session *session, uint64_t counter) {
    uint64_t age = session->newest - counter;
    return counter > session->newest || (age < BN_WINDOW && !(session->seen >> age & 1));
}

static bool same_address(const bn_address *a, const bn_address *b) {
    return a->socket == b->socket && a->size == b->size &&
           !memcmp(a->bytes, b->bytes, sizeof a->bytes) &&
           !memcmp(a->called, b->called, sizeof a->called);
}

/* Slide the window, and tell whether this is the newest counter. */
static bool mark_seen(bn_session *session, uint64_t counter) {
    if (counter <= session->newest) {
        session->seen |= (uint64_t)1 << (session->newest - counter);
        return false;
    }
    uint64_t ahead = counter - session->newest;
    session->seen = (ahead < BN_WINDOW ? session->seen << ahead : 0) | 1;
    session->newest = counter;
    return true;
}

/* Replies go where the newest datagram came from. Its sender may have forged that address, so
 * until the address has answered a challenge, it is sent only a multiple of what came from it. */
static void follow(bn_session *session, const bn_address *from, bool newest, uint32_t size) {
    if (!same_address(&session->address, from)) {
        if (!newest) return;
        session->address = *from;
        session->proven = false;
        session->credit = 0;
        session->moves++;
    }
    if (!session->proven) session->credit += BN_AMPLIFICATION * size;
}

/* Tell whether a datagram has been let through. */
static bool unseal(bn_sessions *sessions, const uint8_t *data, uint32_t size,
                   const bn_address *from, double now, bn_batch *messages, bn_batch *controls) {
    const uint8_t inward = sessions->is_server ? BN_TO_SERVER : BN_TO_CLIENT;
    if (size <= BN_OVERHEAD || size > BN_LARGEST || data[0] != inward) return false;
    const uint8_t *nonce = data + 1;
    const int32_t row = bn_session_find(sessions, (uint32_t)bn_load(nonce, ID_BYTES));
    if (row < 0) return false;
    bn_session *session = &sessions->rows[row];
    const uint64_t counter = bn_load(nonce + ID_BYTES, COUNTER_BYTES);
    const uint32_t length = size - BN_OVERHEAD;
    uint8_t message[BN_LARGEST];
    if (!is_fresh(session, counter) ||
        sessions->decrypt(message, NULL, NULL, nonce + BN_NONCE, length + BN_TAG, NULL, 0, nonce,
                          session->receiving_key))
        return false;
    bool newest = mark_seen(session, counter), is_control = message[0] == BN_CONTROL;
    session->heard_at = now;
    if (!is_control) session->used_until = now + sessions->patience;
    if (sessions->is_server) follow(session, from, newest, size);
    if (!is_control && !session->proven) bn_batch_reserve(controls, row, 0, NULL);
    return bn_batch_add(is_control ? controls : messages, row, message, length, NULL);
}

uint32_t bn_unseal(bn_sessions *sessions, bn_batch *datagrams, double now, bn_batch *messages,
                   bn_batch *controls) {
    uint32_t dropped = 0;
    for (uint32_t i = 0; i < datagrams->count; i++) {
        const bn_span span = datagrams->spans[i];
        dropped += !unseal(sessions, datagrams->data + span.start, span.end - span.start,
                           &datagrams->addresses[i], now, messages, controls);
    }
    bn_batch_clear(datagrams);
    return dropped;
}

static bool may_send(bn_session *session, uint32_t size) {
    if (!session->open || size > BN_LARGEST || session->sent == UINT64_MAX) return false;
    if (session->proven) return true;
    if (session->credit < size) return false;
    session->credit -= size;
    return true;
}

uint32_t bn_seal(bn_sessions *sessions, bn_batch *messages, bn_batch *datagrams) {
    uint32_t dropped = 0;
    for (uint32_t i = 0; i < messages->count; i++) {
        const bn_span span = messages->spans[i];
        const uint32_t length = span.end - span.start, size = length + BN_OVERHEAD;
        bn_session *session = &sessions->rows[span.row];
        uint8_t *datagram = may_send(session, size)
                                ? bn_batch_reserve(datagrams, span.row, size, &session->address)
                                : NULL;
        dropped += !datagram;
        if (!datagram) continue;
        uint8_t *nonce = datagram + 1;
        datagram[0] = sessions->is_server ? BN_TO_CLIENT : BN_TO_SERVER;
        bn_store(nonce, ID_BYTES, session->id);
        bn_store(nonce + ID_BYTES, COUNTER_BYTES, ++session->sent);
        sessions->encrypt(nonce + BN_NONCE, NULL, messages->data + span.start, length, NULL, 0,
                          NULL, nonce, session->sending_key);
    }
    bn_batch_clear(messages);
    return dropped;
}
