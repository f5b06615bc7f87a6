/* A game's inputs as bytes: what `Input` does to them, and the deltas of net/rollback/deltas.py. */
#include "internal.h"

enum { STAMP = 1, FIRST_CONTROL = 2 };

/* A float's bits, or an integer in two's complement. */
static uint64_t bits_of(const bn_field *field, const uint8_t *bytes) {
    assert(field->size >= 1);
    uint64_t bits = bn_load(bytes, field->size), sign = (uint64_t)1 << (8 * field->size - 1);
    return field->kind == BN_SIGNED ? (bits ^ sign) - sign : bits;
}

static double value_of(const bn_field *field, const uint8_t *bytes) {
    uint64_t bits = bits_of(field, bytes);
    if (field->kind == BN_UNSIGNED) return (double)bits;
    if (field->kind == BN_SIGNED) return (double)(int64_t)bits;
    if (field->size == sizeof(double)) return (union { uint64_t bits; double value; }){bits}.value;
    return (union { uint32_t bits; float value; }){(uint32_t)bits}.value;
}

/* A sum, limited to the field's range. A float's NaN is kept, for `bn_in_range` to refuse. */
static uint64_t bits_of_sum(const bn_field *field, double sum) {
    if (field->kind != BN_FLOAT) {
        if (sum <= field->low) return field->lowest;
        if (sum >= field->high) return field->highest;
        return field->kind == BN_SIGNED ? (uint64_t)(int64_t)sum : (uint64_t)sum;
    }
    sum = sum < field->low ? field->low : sum > field->high ? field->high : sum;
    if (field->size == sizeof(double)) return (union { double value; uint64_t bits; }){sum}.bits;
    return (union { float value; uint32_t bits; }){(float)sum}.bits;
}

void bn_keep_held(const bn_layout *layout, uint8_t *controls) {
    for (uint32_t i = FIRST_CONTROL; i < layout->field_count; i++) {
        const bn_field *field = &layout->fields[i];
        if (field->mode != BN_HELD) bn_store(controls + field->offset - BN_HEADER, field->size, 0);
    }
}

bool bn_is_press(const bn_layout *layout, const uint8_t *controls) {
    for (uint32_t i = FIRST_CONTROL; i < layout->field_count; i++) {
        const bn_field *field = &layout->fields[i];
        if (field->mode == BN_ONE_SHOT && value_of(field, controls + field->offset - BN_HEADER) != 0)
            return true;
    }
    return false;
}

void bn_merge(const bn_layout *layout, uint8_t *earlier, const uint8_t *later) {
    for (uint32_t i = FIRST_CONTROL; i < layout->field_count; i++) {
        const bn_field *field = &layout->fields[i];
        uint8_t *first = earlier + field->offset - BN_HEADER;
        const uint8_t *second = later + field->offset - BN_HEADER;
        double value = value_of(field, first);
        if (field->mode != BN_SUMMED || value == 0) memcpy(first, second, field->size);
        else bn_store(first, field->size, bits_of_sum(field, value + value_of(field, second)));
    }
}

bool bn_in_range(const bn_layout *layout, const uint8_t *controls) {
    bool fine = true;
    for (uint32_t i = FIRST_CONTROL; i < layout->field_count; i++) {
        const bn_field *field = &layout->fields[i];
        const uint8_t *bytes = controls + field->offset - BN_HEADER;
        if (field->kind == BN_FLOAT) {
            double value = value_of(field, bytes);
            fine &= value >= field->low && value <= field->high;
        } else {
            fine &= bits_of(field, bytes) - field->lowest <= field->highest - field->lowest;
        }
    }
    return fine;
}

typedef struct {
    uint8_t *bytes;
    uint32_t bits;
} bit_writer;

static void write_bits(bit_writer *out, uint64_t value, uint32_t width) {
    while (width) {
        uint32_t used = out->bits % 8, taken = width < 8 - used ? width : 8 - used;
        uint8_t *byte = &out->bytes[out->bits / 8];
        *byte = (uint8_t)((used ? *byte : 0u) | (value & ((1u << taken) - 1)) << used);
        value >>= taken;
        width -= taken;
        out->bits += taken;
    }
}

/* A stamp is compared with UNSTAMPED, to which it goes back by itself. */
static bool has_changed(const bn_layout *layout, uint32_t index, const uint8_t *old,
                        const uint8_t *new) {
    const bn_field *field = &layout->fields[index];
    uint64_t before = index == STAMP ? 0 : bn_load(old + field->offset, field->size);
    return before != bn_load(new + field->offset, field->size);
}

uint32_t bn_encode_delta(const bn_layout *layout, const uint8_t *before, const uint8_t *records,
                         uint8_t *delta) {
    bit_writer out = {delta, 0};
    write_bits(&out, 0, layout->has_orders);
    for (uint32_t seat = 0; seat < layout->seats; seat++) {
        const uint8_t *old = before + seat * layout->record_size;
        const uint8_t *new = records + seat * layout->record_size;
        bool changed = has_changed(layout, 0, old, new) || has_changed(layout, STAMP, old, new) ||
                       memcmp(old + BN_HEADER, new + BN_HEADER, layout->record_size - BN_HEADER);
        write_bits(&out, changed, 1);
        if (!changed) continue;
        for (uint32_t i = 0; i < layout->field_count; i++)
            write_bits(&out, has_changed(layout, i, old, new), 1);
        for (uint32_t i = 0; i < layout->field_count; i++) {
            const bn_field *field = &layout->fields[i];
            if (field->width > 1 && has_changed(layout, i, old, new))
                write_bits(&out, bits_of(field, new + field->offset) - field->lowest, field->width);
        }
    }
    return (out.bits + 7) / 8;
}
