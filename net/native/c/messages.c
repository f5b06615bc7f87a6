/* The two messages of every tick, as MessagePack arrays of integers and one run of bytes. */
#include "internal.h"

enum { INPUTS_TAG = 1, INPUTS_ITEMS = 6, CONFIRMED_TAG = 36, CONFIRMED_ITEMS = 12 };
enum { FIXARRAY = 0x90, BIN8 = 0xc4, UINT8 = 0xcc, INT8 = 0xd0, NEGATIVE_FIXINT = 0xe0 };
enum { LONGEST = 2 + 9 * CONFIRMED_ITEMS + BN_PAYLOAD };
#define COUNT_LIMIT ((int64_t)1 << 62)

/* After a fault it reads only zeros, so a message is checked once, at its end. */
typedef struct {
    const uint8_t *at;
    size_t left;
    bool failed;
} reader;

static const uint8_t *skip(reader *in, uint64_t size) {
    in->failed |= size > in->left;
    if (in->failed) return NULL;
    in->at += size;
    in->left -= (size_t)size;
    return in->at - size;
}

static uint64_t read_big_endian(reader *in, uint32_t size) {
    const uint8_t *bytes = skip(in, size);
    uint64_t value = 0;
    for (uint32_t i = 0; bytes && i < size; i++) value = value << 8 | bytes[i];
    return value;
}

static int64_t read_integer(reader *in) {
    uint32_t first = (uint32_t)read_big_endian(in, 1);
    if (first < 0x80) return first;
    if (first >= NEGATIVE_FIXINT) return (int64_t)first - 256;
    in->failed |= first < UINT8 || first > INT8 + 3;
    uint32_t size = 1u << (first & 3);
    uint64_t value = read_big_endian(in, size), sign = (uint64_t)1 << (8 * size - 1);
    if (first >= INT8) return (int64_t)((value ^ sign) - sign);
    in->failed |= value > INT64_MAX;
    return (int64_t)value;
}

static int64_t read_within(reader *in, int64_t low, int64_t high) {
    int64_t value = read_integer(in);
    in->failed |= value < low || value > high;
    return value;
}

static int64_t read_count(reader *in) { return read_within(in, 0, COUNT_LIMIT - 1); }

static const uint8_t *read_bytes(reader *in, uint32_t *size) {
    uint32_t first = (uint32_t)read_big_endian(in, 1);
    in->failed |= first < BIN8 || first > BIN8 + 2;
    *size = (uint32_t)read_big_endian(in, 1u << (first & 3));
    return skip(in, *size);
}

static reader start_reading(const uint8_t *data, size_t size, uint32_t items, uint32_t tag) {
    reader in = {data, size, false};
    uint64_t start = read_big_endian(&in, 2);
    in.failed |= start != ((FIXARRAY | items) << 8 | tag);
    return in;
}

bool bn_read_inputs(const uint8_t *data, size_t size, bn_inputs *message) {
    reader in = start_reading(data, size, INPUTS_ITEMS, INPUTS_TAG);
    message->epoch = read_count(&in);
    message->sequence = read_count(&in);
    message->ack = read_count(&in);
    message->newest = read_count(&in);
    message->controls = read_bytes(&in, &message->size);
    return !in.failed && !in.left;
}

bool bn_read_confirmed(const uint8_t *data, size_t size, bn_confirmed *message) {
    reader in = start_reading(data, size, CONFIRMED_ITEMS, CONFIRMED_TAG);
    message->epoch = read_count(&in);
    message->sequence = read_count(&in);
    message->last = read_count(&in);
    message->count = read_count(&in);
    message->deltas = read_bytes(&in, &message->size);
    message->received = read_count(&in);
    message->echo = read_count(&in);
    message->early = read_within(&in, INT64_MIN + 1, INT64_MAX - 1);
    message->held_ms = read_count(&in);
    message->lost_percent = read_within(&in, 0, 100);
    message->late = read_count(&in);
    return !in.failed && !in.left;
}

static uint8_t *write_sized(uint8_t *out, uint32_t family, uint32_t log_size, uint64_t value) {
    *out++ = (uint8_t)(family + log_size);
    for (uint32_t i = 1u << log_size; i--;) *out++ = (uint8_t)(value >> 8 * i);
    return out;
}

static uint8_t *write_integer(uint8_t *out, int64_t value) {
    if (value >= -32 && value < 128) {
        *out = (uint8_t)value;
        return out + 1;
    }
    uint64_t bits = value < 0 ? ~(uint64_t)value << 1 : (uint64_t)value;
    uint32_t log_size = bits >> 32 ? 3 : bits >> 16 ? 2 : bits >> 8 ? 1 : 0;
    return write_sized(out, value < 0 ? INT8 : UINT8, log_size, (uint64_t)value);
}

static uint8_t *write_bytes(uint8_t *out, const uint8_t *bytes, uint32_t size) {
    out = write_sized(out, BIN8, size > UINT8_MAX, size);
    if (size) memcpy(out, bytes, size);
    return out + size;
}

void bn_write_inputs(const bn_inputs *message, bn_batch *batch, int32_t row) {
    uint8_t data[LONGEST], *out = data;
    *out++ = FIXARRAY | INPUTS_ITEMS;
    *out++ = INPUTS_TAG;
    out = write_integer(out, message->epoch);
    out = write_integer(out, message->sequence);
    out = write_integer(out, message->ack);
    out = write_integer(out, message->newest);
    out = write_bytes(out, message->controls, message->size);
    bn_batch_add(batch, row, data, (size_t)(out - data), NULL);
}

void bn_write_confirmed(const bn_confirmed *message, bn_batch *batch, int32_t row) {
    uint8_t data[LONGEST], *out = data;
    *out++ = FIXARRAY | CONFIRMED_ITEMS;
    *out++ = CONFIRMED_TAG;
    out = write_integer(out, message->epoch);
    out = write_integer(out, message->sequence);
    out = write_integer(out, message->last);
    out = write_integer(out, message->count);
    out = write_bytes(out, message->deltas, message->size);
    out = write_integer(out, message->received);
    out = write_integer(out, message->echo);
    out = write_integer(out, message->early);
    out = write_integer(out, message->held_ms);
    out = write_integer(out, message->lost_percent);
    out = write_integer(out, message->late);
    bn_batch_add(batch, row, data, (size_t)(out - data), NULL);
}
