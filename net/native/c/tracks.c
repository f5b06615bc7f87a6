/* The bulk of a recording's work: sorting a world's rows out to their matches, and into planes. */
#include "internal.h"

/* Return where to write `size` more bytes of a sheet, or NULL. */
static uint8_t *extend(bn_track *track, uint32_t number, size_t size) {
    bn_sheet *sheets =
        bn_grow(track->sheets, &track->sheet_limit, (size_t)number + 1, sizeof *sheets);
    if (!sheets) return NULL;
    track->sheets = sheets;
    bn_sheet *sheet = &sheets[number];
    uint8_t *data = bn_grow(sheet->data, &sheet->size_limit, sheet->size + size, 1);
    if (!data) return NULL;
    sheet->data = data;
    sheet->size += (uint32_t)size;
    track->size += (int64_t)size;
    return data + sheet->size - size;
}

static bn_track *track_of(bn_track **tracks, uint32_t match_count, const bn_table *table,
                          size_t row) {
    const uint8_t *records = table->columns[table->match_column] + table->match_offset;
    uint32_t match;
    memcpy(&match, records + row * table->widths[table->match_column], sizeof match);
    return match < match_count ? tracks[match] : NULL;
}

enum { CACHE_LINE = 64, ROWS_AHEAD = 8, ROWS_A_MATCH = 4 };

/* Hundreds of matches' sheets outgrow the caches, so each row would wait for its memory. */
static void prefetch(const bn_track *track, uint32_t number, size_t size) {
#ifdef __GNUC__
    if (!track || number >= track->sheet_limit) return;
    const bn_sheet *sheet = &track->sheets[number];
    size_t end = sheet->size + size < sheet->size_limit ? sheet->size + size : sheet->size_limit;
    for (size_t at = sheet->size; at < end; at += CACHE_LINE)
        __builtin_prefetch(sheet->data + at, 1);
#endif
}

int64_t bn_tracks_add(bn_track **tracks, uint32_t match_count, const bn_table *table,
                      uint32_t rows, int64_t tick) {
    size_t width = BN_TICK_BYTES;
    int64_t largest = 0;
    const bn_track *ahead = NULL;
    for (uint32_t i = 0; i < table->column_count; i++) width += table->widths[i];
    for (size_t row = 0; row < rows; row++) {
        const bn_track *next =
            row + ROWS_AHEAD < rows ? track_of(tracks, match_count, table, row + ROWS_AHEAD) : NULL;
        if (next != ahead) prefetch(ahead = next, table->sheet, ROWS_A_MATCH * width + CACHE_LINE);
        bn_track *track = track_of(tracks, match_count, table, row);
        if (!track) continue;
        uint8_t *out = extend(track, table->sheet, width);
        if (!out) return -1;
        bn_store(out, BN_TICK_BYTES, (uint64_t)(tick - track->first_tick));
        out += BN_TICK_BYTES;
        for (uint32_t i = 0; i < table->column_count; out += table->widths[i++])
            memcpy(out, table->columns[i] + row * table->widths[i], table->widths[i]);
        largest = bn_max(largest, track->size);
    }
    return largest;
}

void bn_track_free(bn_track *track) {
    for (uint32_t i = 0; i < track->sheet_limit; i++) free(track->sheets[i].data);
    free(track->sheets);
}

enum { STRIP = 256 };

void bn_write_planes(const uint8_t *rows, uint32_t count, uint32_t width, const int32_t *offsets,
                     uint32_t plane_count, uint32_t *by_tick, uint8_t *planes) {
    size_t stride = 0;
    for (size_t row = 0; row < count; row++) {
        uint32_t in_tick = ++by_tick[bn_load(rows + row * width, BN_TICK_BYTES)];
        if (in_tick > stride) stride = in_tick;
    }
    /* Most bytes never change. Reading along the rows finds those far quicker than reading down. */
    const size_t back = stride * width;
    uint32_t plane = 0;
    for (size_t left = 0; left < width; left += STRIP) {
        const size_t size = width - left < STRIP ? width - left : STRIP;
        uint8_t changes[STRIP] = {0};
        for (size_t row = stride; row < count; row++) {
            const uint8_t *now = rows + row * width + left, *before = now - back;
            for (size_t i = 0; i < size; i++) changes[i] |= now[i] ^ before[i];
        }
        for (; plane < plane_count && offsets[plane] < (int64_t)(left + size); plane++) {
            if (offsets[plane] < 0) continue;
            const uint8_t *in = rows + offsets[plane];
            uint8_t *out = planes + (size_t)plane * count;
            for (size_t row = 0; row < stride; row++) out[row] = in[row * width];
            if (!changes[(size_t)offsets[plane] - left]) continue;
            for (size_t row = stride; row < count; row++)
                out[row] = (uint8_t)(in[row * width] - in[row * width - back]);
        }
    }
}
