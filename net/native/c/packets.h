/* The packet path: what a server and a load tester do for every client on every tick.
 *
 *   socket -> bn_receive -> bn_unseal -> bn_relays_receive
 *   bn_relays_gather -> (the game's tick) -> bn_relays_publish
 *   bn_relays_send -> bn_seal -> bn_send -> socket
 *
 * Python calls each step once for all clients. A structure of zeros is a valid empty one. A function
 * that returns bool and allocates answers false when it cannot. An item for which a batch cannot
 * grow is lost, like any datagram. cffi reads this file too, but not the lines that start with #.
 */
#ifndef BN_PACKETS_H
#define BN_PACKETS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- batch.c ---- */

/* A socket and its peer's `sockaddr`. With a size of 0, the peer is the one that it is connected to. */
typedef struct {
    int64_t socket;
    uint32_t size, called_size;
    uint8_t bytes[28];
    uint8_t called[16]; /* The IP address of this machine that the peer sends to, if it is known. */
} bn_address;

typedef struct {
    int32_t row;
    uint32_t start, end;
} bn_span;

typedef struct {
    uint32_t count, count_limit, size, size_limit;
    bn_span *spans;
    bn_address *addresses;
    uint8_t *data;
} bn_batch;

bool bn_batch_add(bn_batch *, int32_t row, const uint8_t *data, size_t size, const bn_address *);
void bn_batch_free(bn_batch *);

/* ---- sockets.c ---- */

/* Read up to `most` datagrams from each non-blocking socket, with its index as their row. A
 * negative socket is skipped. Return the bytes read. */
uint64_t bn_receive(const int64_t *sockets, uint32_t count, uint32_t most, bn_batch *datagrams);
/* Send and empty the batch. Return the bytes sent, and add the datagrams that were not. */
uint64_t bn_send(bn_batch *datagrams, uint32_t *failed);
/* Have `bn_receive` note which address each datagram on a socket was sent to. */
bool bn_report_called(int64_t socket, bool v6);

/* ---- sessions.c: sealed datagrams ---- */

/* A token bucket, as in net/limits.py. */
typedef struct {
    double rate, burst, left, time;
} bn_bucket;

bool bn_bucket_spend(bn_bucket *, double now);

enum {
    BN_TO_SERVER = 8,
    BN_TO_CLIENT = 9,
    BN_KEY = 32,
    BN_NONCE = 12,
    BN_TAG = 16,
    BN_OVERHEAD = 29,
    BN_LARGEST = 1200,
    BN_WINDOW = 64,
    BN_AMPLIFICATION = 3,
    BN_CONTROL = 193 /* The one byte that MessagePack never uses. */
};

typedef struct {
    uint32_t id;
    bool open, proven;
    uint64_t moves;  /* How often the address has changed. */
    uint64_t sent;   /* The last counter used. The first is 1. */
    uint64_t newest; /* The highest counter received. */
    uint64_t seen;   /* Bit n: `newest - n` has been received. */
    uint64_t credit; /* Bytes that may yet be sent while the address is not proven. */
    double heard_at;
    double used_until; /* Unreliable messages to this peer go sealed until this time. */
    bn_bucket messages;
    bn_address address;
    uint8_t sending_key[BN_KEY], receiving_key[BN_KEY];
} bn_session;

typedef struct {
    uint32_t id;
    int32_t row;
} bn_session_id;

/* libsodium's `crypto_aead_chacha20poly1305_ietf_encrypt` and `_decrypt`. 0 is success. */
typedef int (*bn_encrypt)(unsigned char *sealed, unsigned long long *sealed_size,
                          const unsigned char *plain, unsigned long long plain_size,
                          const unsigned char *extra, unsigned long long extra_size,
                          const unsigned char *unused, const unsigned char *nonce,
                          const unsigned char *key);
typedef int (*bn_decrypt)(unsigned char *plain, unsigned long long *plain_size,
                          unsigned char *unused, const unsigned char *sealed,
                          unsigned long long sealed_size, const unsigned char *extra,
                          unsigned long long extra_size, const unsigned char *nonce,
                          const unsigned char *key);

typedef struct {
    bn_encrypt encrypt;
    bn_decrypt decrypt;
    bool is_server;
    double patience; /* Seconds after a peer's datagram for which replies go sealed. */
    uint32_t row_limit, id_count, id_limit;
    bn_session *rows;
    bn_session_id *ids; /* Each id with its row, sorted by id. */
} bn_sessions;

/* Return the row with this id, or -1. */
int32_t bn_session_find(const bn_sessions *, uint32_t id);
/* Return the new row, or -1. The id must be free. A client's end sends to `socket`. */
int32_t bn_session_open(bn_sessions *, uint32_t id, int64_t socket);
void bn_session_close(bn_sessions *, int32_t row);
void bn_sessions_free(bn_sessions *);

/* Empty a batch of datagrams into messages, and return how many were dropped. `controls` also gets
 * an empty item for each message that came while its address is unproven. */
uint32_t bn_unseal(bn_sessions *, bn_batch *datagrams, double now, bn_batch *messages,
                   bn_batch *controls);
/* Empty a batch of messages into datagrams, and return how many of them may not be sent. */
uint32_t bn_seal(bn_sessions *, bn_batch *messages, bn_batch *datagrams);

/* ---- messages.c: `Inputs` and `Confirmed`, as net/protocol/wire.py declares them ---- */

enum { BN_PAYLOAD = 960, BN_EARLY_STEPS = 16, BN_CHECKSUM_TICKS = 10, BN_CHECKSUM_BYTES = 8 };

typedef struct {
    int64_t epoch, sequence, ack, newest;
    const uint8_t *controls;
    uint32_t size;
} bn_inputs;

typedef struct {
    int64_t epoch, sequence, last, count;
    const uint8_t *deltas;
    uint32_t size;
    int64_t received, echo, early, held_ms, lost_percent, late;
} bn_confirmed;

/* False for any other bytes, even some that the protocol allows, such as further fields. */
bool bn_read_inputs(const uint8_t *data, size_t size, bn_inputs *);
bool bn_read_confirmed(const uint8_t *data, size_t size, bn_confirmed *);
/* A message's `controls` or `deltas` must be at most BN_PAYLOAD bytes. */
void bn_write_inputs(const bn_inputs *, bn_batch *, int32_t row);
void bn_write_confirmed(const bn_confirmed *, bn_batch *, int32_t row);

/* ---- losses.c ---- */

typedef struct {
    int64_t newest;
    uint64_t missing[2]; /* Bit n: `newest - n` has not arrived. */
} bn_losses;

/* Count a packet, and tell whether it is the newest so far. */
bool bn_losses_add(bn_losses *, int64_t sequence);
int32_t bn_losses_percent(const bn_losses *);

/* ---- records.c: a game's inputs as bytes ---- */

enum { BN_HEADER = 8 };
enum { BN_UNSIGNED, BN_SIGNED, BN_FLOAT };
enum { BN_HELD, BN_ONE_SHOT, BN_SUMMED };

typedef struct {
    uint32_t offset, size, kind, mode;
    uint32_t width;         /* The bits of the field's value in a delta. */
    uint64_t lowest, highest; /* An integer's range, in two's complement. */
    double low, high;
} bn_field;

typedef struct {
    uint32_t seats, record_size, field_count;
    const bn_field *fields; /* The occupant, the stamp, and the controls. */
    bool has_orders;        /* Whether a delta starts with a bit that says if orders follow it. */
} bn_layout;

/* Write one room's delta, which must fit in BN_PAYLOAD bytes, and return its size. */
uint32_t bn_encode_delta(const bn_layout *, const uint8_t *before, const uint8_t *records,
                         uint8_t *delta);

/* ---- relays.c, input_buffer.c, history.c: the rollback model's server ---- */

/* One seat's controls, from their arrival to the tick that they are for. */
typedef struct {
    int64_t lead, grace; /* In ticks: see `Limits`. */
    int64_t first;    /* The first tick whose controls arrived, or 0. */
    int64_t received; /* The newest tick whose controls arrived. */
    int64_t late;     /* Ticks since `first` that were played without their controls. */
    int64_t queued;   /* The number of controls in the queue of those that are due. */
    uint8_t *memory;  /* The last controls, a ring of the early ones, and the queue. */
} bn_input_buffer;

/* A room's last deltas, oldest first, each followed by its size in two bytes. */
typedef struct {
    uint8_t *data;
    size_t size, size_limit;
    int64_t count;
} bn_history;

typedef struct {
    int64_t tick;
    int64_t owed; /* The most deltas that a relay which is catching up lacks. */
    bn_history history;
} bn_room;

typedef struct {
    bool open;
    bool reported, wants_state, state_queued;
    bool catching_up; /* From the sending of a state until the client is near the room's tick. */
    int32_t session;
    int32_t room, seat; /* -1 outside a room, and as a spectator's seat. */
    uint32_t occupant;
    int64_t epoch, entry_epoch, ack, sequence;
    /* The packet that the next `Confirmed` reports on: its sequence, arrival and ticks to spare. */
    int64_t echo;
    double echo_at, early;
    double heard_at;
    bn_losses losses;
    bn_bucket heals;
    bn_input_buffer inputs;
} bn_relay;

typedef struct {
    bn_layout layout;
    bn_sessions *sessions;
    int64_t ticks_kept;
    uint32_t message_bytes;
    double rate;
    uint64_t late_inputs; /* A total for all seats, which its reader sets back to 0. */
    uint32_t row_limit, room_count, room_limit, session_limit;
    bn_relay *rows;
    bn_room *rooms;      /* In the order of the world's matches. */
    int32_t *of_session; /* Each session's relay, plus 1. */
} bn_relays;

enum { BN_FINE, BN_NEVER_SENT, BN_NO_SEAT, BN_WRONG_SIZE };

bool bn_room_open(bn_relays *, int64_t tick);
void bn_room_close(bn_relays *, int32_t room);
/* Return the new row, or -1. */
int32_t bn_relay_open(bn_relays *, int32_t session);
void bn_relay_enter(bn_relays *, int32_t row, int32_t room, double now);
/* Give a seat to a relay that has just entered. `lead` is at least 1. */
bool bn_relay_seat(bn_relays *, int32_t row, int32_t seat, uint32_t occupant, int64_t lead,
                   int64_t grace);
void bn_relay_leave(bn_relays *, int32_t row);
void bn_relay_close(bn_relays *, int32_t row);
void bn_relays_free(bn_relays *);

/* Take one message, by whichever transport it came. A fault changes nothing. `due` is the time of
 * the next tick. */
int32_t bn_relay_receive(bn_relays *, int32_t row, const bn_inputs *, double due, double now);
/* Take the faultless `Inputs` out of a batch whose rows are sessions. */
void bn_relays_receive(bn_relays *, bn_batch *messages, double due, double now);
/* Fill in zeroed records for the next tick. `offenders` gets the relays that were out of range. */
void bn_relays_gather(bn_relays *, uint8_t *records, bn_batch *offenders);
/* Keep the tick that has been played. There is a checksum for each room whose tick calls for one.
 * `orders` has an item for each room that played any, in the order of the rooms. */
bool bn_relays_publish(bn_relays *, const uint8_t *before, const uint8_t *records,
                       const uint64_t *checksums, const bn_batch *orders);
/* Write each client's `Confirmed`: in `sealed` by session, or else in `plain` by relay. `states`
 * gets the relays that have become due a state. */
void bn_relays_send(bn_relays *, double now, bn_batch *sealed, bn_batch *plain, bn_batch *states);
/* Add one item: the deltas that a relay lacks, newest first. Its row is their count. */
bool bn_relay_missing(const bn_relays *, int32_t row, bn_batch *);

/* ---- tracks.c: the rows that replays keep of each tick ---- */

enum { BN_TICK_BYTES = 4 };

/* One table's rows in a track. Each is a 32-bit tick, and then one record of each column. */
typedef struct {
    uint8_t *rows;
    uint32_t size, size_limit;
} bn_sheet;

/* The rows of one match that wait to be written. */
typedef struct {
    bn_sheet *sheets; /* By the number of their table. */
    uint32_t sheet_limit;
    int64_t size;       /* The bytes in all its sheets. */
    int64_t first_tick; /* The tick that its rows call 0. */
} bn_track;

typedef struct {
    uint32_t sheet, column_count;
    const uint8_t **columns;
    const uint32_t *widths;
    uint32_t match_column, match_offset; /* Where a row's 32-bit match is. */
    uint32_t width;                      /* The bytes of a row, with its tick. */
} bn_table;

/* Add a table's rows to their matches' tracks, skipping those whose track is NULL. Return the
 * largest size that one has reached, or -1 if it cannot allocate. */
int64_t bn_tracks_add(bn_track **tracks, uint32_t match_count, const bn_table *, uint32_t rows,
                      int64_t tick);
void bn_track_free(bn_track *);
/* Count rows by their tick, and write one plane of changes for each offset into a row: see
 * net/replay/sheets.py. The offsets rise, but for negative ones, whose planes stay as they are.
 * Both outputs start as zeros. */
void bn_write_planes(const uint8_t *rows, uint32_t count, uint32_t width, const int32_t *offsets,
                     uint32_t plane_count, uint32_t *by_tick, uint8_t *planes);

/* ---- light.c: the load tester's clients ---- */

typedef struct {
    bool playing;
    int32_t session;
    uint32_t script_start;
    int64_t epoch, sequence, ack, newest, received;
    int64_t ticks, inputs, late;
    double offset, window_offset, window_end, lead;
} bn_light;

typedef struct {
    double rate;
    uint32_t controls_size, script_ticks, most_resent;
    const uint8_t *script;
    uint32_t count;
    bn_light *rows;
} bn_lights;

/* Take the news that the server has played a tick. The first starts the client playing. */
void bn_light_reach(const bn_lights *, bn_light *, int64_t tick, double now);
/* Take each `Confirmed` out of a batch whose rows are sessions. `of_session` has their clients. */
void bn_lights_receive(bn_lights *, bn_batch *messages, const int32_t *of_session, double now);
/* Write each client's `Inputs`, by session. */
void bn_lights_send(bn_lights *, double now, bn_batch *messages);

#endif
