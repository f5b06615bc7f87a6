/* A libFuzzer target for all of net/native/c that handles packets: `.ci/fuzz` builds and runs it.
 *
 * The fuzzer's bytes are a script for a server, its clients and a load tester. The cipher is left
 * out: a datagram is authentic unless its last byte is odd. So every byte that a client with a key
 * could send gets as far as it can.
 */
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <assert.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "internal.h"

enum { CLIENTS = 4, ROOMS = 3, SEATS = 2, RECORD = 32, CONTROLS = RECORD - BN_HEADER, RATE = 40 };

static const bn_field FIELDS[] = {
    {0, 4, BN_UNSIGNED, BN_HELD, 32, 0, 0, 0, 0},
    {4, 4, BN_UNSIGNED, BN_HELD, 32, 0, 0, 0, 0},
    {8, 1, BN_SIGNED, BN_HELD, 4, (uint64_t)-4, 4, -4, 4},
    {9, 1, BN_UNSIGNED, BN_ONE_SHOT, 1, 0, 1, 0, 1},
    {10, 2, BN_SIGNED, BN_SUMMED, 10, (uint64_t)-300, 300, -300, 300},
    {12, 4, BN_FLOAT, BN_SUMMED, 32, 0, 100, -100, 100},
    {16, 8, BN_FLOAT, BN_SUMMED, 64, 0, 1, -1, 1},
    {24, 8, BN_UNSIGNED, BN_SUMMED, 63, 0, INT64_MAX, 0, 0x1p63},
};

/* What the harness knows of a client, to check the server by. */
typedef struct {
    int32_t session, relay;
    uint64_t counter, last_nonce;
    uint64_t received[2], sent[2]; /* Bytes, by address, and only those sent while unproven. */
} client;

static struct {
    const uint8_t *script;
    size_t left;
    double now;
    bn_sessions sessions;
    bn_relays relays;
    client clients[CLIENTS];
    uint8_t before[ROOMS * SEATS * RECORD];
    bn_light lights[1];
    bn_batch datagrams, messages, controls, outgoing, plain, notes;
} s;

static uint8_t next(void) { return s.left ? (s.left--, *s.script++) : 0; }

/* A copy of its exact size, so that the sanitizer sees a read past its end. */
static uint8_t *next_bytes(size_t *size) {
    *size = next();
    if (*size > 250) *size = (*size - 250) * 400;
    uint8_t *bytes = malloc(*size);
    for (size_t i = 0; i < *size; i++) bytes[i] = next();
    return bytes;
}

/* A counter, which has at most 62 bits by the time that it has been decoded. */
static int64_t next_near(int64_t base) {
    uint8_t kind = next();
    if (kind < 250) return bn_min(bn_max(0, base + (int8_t)kind), INT64_MAX >> 1);
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++) bits = bits << 8 | next();
    return (int64_t)(bits >> 2);
}

static bn_lights load_tester(void) {
    static const uint8_t script[2 * CONTROLS];
    return (bn_lights){RATE, CONTROLS, 2, BN_PAYLOAD / CONTROLS, script, 1, s.lights};
}

static void read_as_any_message(const uint8_t *data, size_t size) {
    bn_inputs inputs, again;
    bn_confirmed confirmed;
    bn_batch batch = {0};
    if (bn_read_inputs(data, size, &inputs) && inputs.size <= BN_PAYLOAD) {
        bn_write_inputs(&inputs, &batch, 0);
        assert(bn_read_inputs(batch.data, batch.size, &again) && again.newest == inputs.newest);
        bn_batch_clear(&batch);
    }
    bn_lights lights = load_tester();
    bn_batch_add(&batch, 0, data, size, NULL);
    bn_lights_receive(&lights, &batch, &(int32_t){0}, s.now);
    assert(batch.count == !bn_read_confirmed(data, size, &confirmed));
    bn_batch_clear(&batch);
    bn_lights_send(&lights, s.now, &batch);
    assert(batch.count == 1 && bn_read_inputs(batch.data, batch.size, &inputs));
    bn_batch_free(&batch);
}

static void arrive(const uint8_t *data, size_t size, uint8_t place) {
    bn_batch_add(&s.datagrams, 0, data, size, &(bn_address){.size = 1, .bytes = {place}});
    for (client *c = s.clients; c < s.clients + CLIENTS; c++)
        if (size > 4 && bn_load(data + 1, 4) == (uint64_t)(c - s.clients)) c->received[place] += size;
}

static void arrive_sealed(client *c, const uint8_t *message, size_t size) {
    uint8_t *datagram = calloc(BN_OVERHEAD + size, 1);
    datagram[0] = BN_TO_SERVER;
    bn_store(datagram + 1, 4, (uint64_t)(c - s.clients));
    bn_store(datagram + 5, 8, c->counter = (uint64_t)next_near((int64_t)c->counter + 1));
    if (size) memcpy(datagram + 1 + BN_NONCE, message, size);
    arrive(datagram, BN_OVERHEAD + size, next() > 240);
    free(datagram);
}

static void send_inputs(client *c, bool sealed) {
    const bn_relay *relay = &s.relays.rows[c->relay];
    int64_t tick = relay->room < 0 ? 0 : s.relays.rooms[relay->room].tick;
    bn_inputs inputs = {.epoch = next_near(relay->epoch)};
    inputs.sequence = next_near(relay->losses.newest);
    inputs.ack = next_near(tick);
    inputs.newest = next_near(tick + 1);
    size_t size;
    uint8_t *controls = next_bytes(&size);
    inputs.controls = controls;
    inputs.size = (uint32_t)size;
    if (sealed && size <= BN_PAYLOAD) {
        bn_write_inputs(&inputs, &s.notes, 0);
        arrive_sealed(c, s.notes.data, s.notes.size);
    } else {
        bn_relay_receive(&s.relays, c->relay, &inputs, s.now + 0.01, s.now);
    }
    free(controls);
}

static int encrypt_nothing(unsigned char *sealed, unsigned long long *sealed_size,
                           const unsigned char *plain, unsigned long long size,
                           const unsigned char *extra, unsigned long long extra_size,
                           const unsigned char *unused, const unsigned char *nonce,
                           const unsigned char *key) {
    assert(!sealed_size && !extra && !extra_size && !unused && nonce && key);
    memcpy(sealed, plain, size);
    memset(sealed + size, 0, BN_TAG);
    return 0;
}

static int decrypt_nothing(unsigned char *plain, unsigned long long *plain_size,
                           unsigned char *unused, const unsigned char *sealed,
                           unsigned long long size, const unsigned char *extra,
                           unsigned long long extra_size, const unsigned char *nonce,
                           const unsigned char *key) {
    assert(!plain_size && !extra && !extra_size && !unused && nonce && key);
    memcpy(plain, sealed, size - BN_TAG);
    return -(sealed[size - 1] & 1);
}

static void unseal(void) {
    uint32_t count = s.datagrams.count;
    uint32_t dropped = bn_unseal(&s.sessions, &s.datagrams, s.now, &s.messages, &s.controls);
    uint32_t controls = 0;
    for (uint32_t i = 0; i < s.controls.count; i++)
        controls += s.controls.spans[i].end > s.controls.spans[i].start;
    assert(count == dropped + s.messages.count + controls);
    bn_relays_receive(&s.relays, &s.messages, s.now + 0.01, s.now);
    bn_batch_clear(&s.messages);
    bn_batch_clear(&s.controls);
}

/* No nonce comes twice, and no unproven address gets more than its share. */
static void seal(void) {
    bn_batch out = {0};
    bn_seal(&s.sessions, &s.outgoing, &out);
    for (uint32_t i = 0; i < out.count; i++) {
        const uint8_t *datagram = out.data + out.spans[i].start, place = out.addresses[i].bytes[0];
        client *c = &s.clients[bn_load(datagram + 1, 4)];
        assert(bn_load(datagram + 5, 8) > c->last_nonce);
        c->last_nonce = bn_load(datagram + 5, 8);
        if (!s.sessions.rows[c->session].proven) c->sent[place] += out.spans[i].end - out.spans[i].start;
        assert(c->sent[place] <= BN_AMPLIFICATION * c->received[place]);
    }
    bn_batch_free(&out);
}

static void check_confirmed(const bn_batch *batch) {
    bn_confirmed message;
    for (uint32_t i = 0; i < batch->count; i++) {
        const bn_span span = batch->spans[i];
        assert(bn_read_confirmed(batch->data + span.start, span.end - span.start, &message));
    }
}

static void play_tick(void) {
    static const uint64_t checksums[ROOMS];
    uint8_t records[sizeof s.before] = {0};
    s.now += 1.0 / RATE;
    bn_relays_gather(&s.relays, records, &s.notes);
    for (int i = 0; i < ROOMS * SEATS; i++)
        assert(bn_in_range(&s.relays.layout, records + i * RECORD + BN_HEADER));
    static const uint8_t orders[BN_LARGEST];
    bn_batch ordered = {0};
    for (int32_t room = 0; room < (int32_t)s.relays.room_count; room++)
        if (next() > 240) bn_batch_add(&ordered, room, orders, next() * sizeof orders / 255, NULL);
    assert(bn_relays_publish(&s.relays, s.before, records, checksums, &ordered));
    bn_batch_free(&ordered);
    memcpy(s.before, records, sizeof records);
    bn_relays_send(&s.relays, s.now, &s.outgoing, &s.plain, &s.notes);
    check_confirmed(&s.outgoing);
    check_confirmed(&s.plain);
    bn_batch_clear(&s.plain);
    seal();
}

static void dial(client *c) {
    *c = (client){.session = bn_session_open(&s.sessions, (uint32_t)(c - s.clients), -1)};
    c->relay = bn_relay_open(&s.relays, c->session);
    s.sessions.rows[c->session].messages = (bn_bucket){200, 20, 20, 0};
    s.relays.rows[c->relay].heals = (bn_bucket){1, 1, 1, 0};
}

static void enter(client *c, uint8_t choice) {
    if (!s.relays.room_count) return;
    bn_relay_enter(&s.relays, c->relay, (int32_t)(choice % s.relays.room_count), s.now);
    if (choice < 200) assert(bn_relay_seat(&s.relays, c->relay, choice / 4 % SEATS, 2, 20, 20));
    s.relays.rows[c->relay].epoch++;
    s.relays.rows[c->relay].catching_up = true;
}

/* Through the kernel, from a socket on loopback to itself. */
static void pass_through_socket(const uint8_t *data, size_t size) {
    static int64_t udp = -1;
    if (udp < 0) {
        struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t length = sizeof place;
        struct sockaddr *any = (struct sockaddr *)&place;
        int made = socket(AF_INET, SOCK_DGRAM, 0);
        assert(!bind(made, any, length) && !getsockname(made, any, &length));
        assert(!connect(made, any, length) && !fcntl(made, F_SETFL, O_NONBLOCK));
        assert(bn_report_called(udp = made, false));
    }
    uint32_t failed = 0;
    bn_batch_add(&s.notes, 0, data, size, &(bn_address){.socket = udp});
    bn_send(&s.notes, &failed);
    bn_receive(&udp, 1, 2, &s.notes);
    for (uint32_t i = 0; i < s.notes.count; i++) {
        const bn_span span = s.notes.spans[i];
        assert(s.notes.addresses[i].called[0] == 127);
        arrive(s.notes.data + span.start, span.end - span.start, 0);
    }
}

static void act(uint8_t action, client *c) {
    size_t size = 0;
    uint8_t *bytes = action < 4 ? next_bytes(&size) : NULL;
    switch (action) {
    case 0: arrive(bytes, size, next() & 1); break;
    case 1: arrive_sealed(c, bytes, size); break;
    case 2: read_as_any_message(bytes, size); break;
    case 3: pass_through_socket(bytes, size); break;
    case 4: send_inputs(c, true); break;
    case 5: send_inputs(c, false); break;
    case 6: unseal(); break;
    case 7: unseal(); play_tick(); break;
    case 8: for (int ticks = next() % 64; ticks--;) play_tick(); break;
    case 9: enter(c, next()); break;
    case 10: s.sessions.rows[c->session].proven |= s.sessions.rows[c->session].moves > 0; break;
    case 11: s.relays.rows[c->relay].wants_state = true; break;
    case 12:
        if (s.relays.rows[c->relay].room >= 0) assert(bn_relay_missing(&s.relays, c->relay, &s.notes));
        break;
    case 13:
        unseal();
        bn_relay_close(&s.relays, c->relay);
        bn_session_close(&s.sessions, c->session);
        dial(c);
        break;
    case 14:
        if (s.relays.room_count < ROOMS) assert(bn_room_open(&s.relays, next_near(0) / 2));
        break;
    default:
        if (s.relays.room_count) bn_room_close(&s.relays, (int32_t)(next() % s.relays.room_count));
    }
    bn_batch_clear(&s.notes);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    memset(&s, 0, sizeof s);
    s.script = data;
    s.left = size;
    s.sessions = (bn_sessions){.encrypt = encrypt_nothing, .decrypt = decrypt_nothing,
                               .is_server = true, .patience = 1};
    s.relays = (bn_relays){.layout = {SEATS, RECORD, sizeof FIELDS / sizeof *FIELDS, FIELDS, true},
                           .sessions = &s.sessions, .ticks_kept = 50, .rate = RATE,
                           .message_bytes = BN_LARGEST};
    assert(bn_room_open(&s.relays, 0));
    for (uint8_t i = 0; i < CLIENTS; i++) {
        dial(&s.clients[i]);
        enter(&s.clients[i], (uint8_t)(i * 100));
    }
    bn_lights lights = load_tester();
    bn_light_reach(&lights, s.lights, next_near(0), 0);
    while (s.left) {
        uint8_t choice = next();
        act(choice % 16, &s.clients[choice / 16 % CLIENTS]);
    }
    bn_sessions_free(&s.sessions);
    bn_relays_free(&s.relays);
    bn_batch *batches[] = {&s.datagrams, &s.messages, &s.controls, &s.outgoing, &s.plain, &s.notes};
    for (size_t i = 0; i < sizeof batches / sizeof *batches; i++) bn_batch_free(batches[i]);
    return 0;
}
