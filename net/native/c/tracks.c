/* The bulk of a recording's work: sorting a world's rows out to their matches, and into planes. */
#include "internal.h"

/* Return room for one more row in a track's sheet of a table, or NULL. */
static uint8_t *reserve_row(bn_track *track, const bn_table *table) {
    bn_sheet *sheets =
        bn_grow(track->sheets, &track->sheet_limit, (size_t)table->sheet + 1, sizeof *sheets);
    if (!sheets) return NULL;
    track->sheets = sheets;
    bn_sheet *sheet = &sheets[table->sheet];
    uint8_t *rows = bn_grow(sheet->rows, &sheet->size_limit, (size_t)sheet->size + table->width, 1);
    if (!rows) return NULL;
    sheet->rows = rows;
    sheet->size += table->width;
    track->size += table->width;
    return rows + sheet->size - table->width;
}

int64_t bn_tracks_add(bn_track **tracks, uint32_t match_count, const bn_table *table,
                      uint32_t rows, int64_t tick) {
    const uint8_t *matches = table->columns[table->match_column] + table->match_offset;
    int64_t largest = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t match;
        memcpy(&match, matches + row * table->widths[table->match_column], sizeof match);
        bn_track *track = match < match_count ? tracks[match] : NULL;
        if (!track) continue;
        uint8_t *out = reserve_row(track, table);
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
    for (uint32_t i = 0; i < track->sheet_limit; i++) free(track->sheets[i].rows);
    free(track->sheets);
}

void bn_write_planes(const uint8_t *rows, uint32_t count, uint32_t width, const int32_t *offsets,
                     uint32_t plane_count, uint32_t *by_tick, uint8_t *planes) {
    size_t stride = 0;
    for (size_t row = 0; row < count; row++) {
        uint32_t in_tick = ++by_tick[bn_load(rows + row * width, BN_TICK_BYTES)];
        if (in_tick > stride) stride = in_tick;
    }
    const size_t back = stride * width;
    for (uint32_t plane = 0; plane < plane_count; plane++) {
        if (offsets[plane] < 0) continue;
        const uint8_t *in = rows + offsets[plane];
        uint8_t *out = planes + (size_t)plane * count;
        for (size_t row = 0; row < stride; row++) out[row] = in[row * width];
        for (size_t row = stride; row < count; row++)
            out[row] = (uint8_t)(in[row * width] - in[row * width - back]);
    }
}
