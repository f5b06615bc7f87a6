/* What a recording does on every tick: it sorts a world's rows out to their matches. */
#include "internal.h"

enum { TICK_BYTES = 4 };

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

int64_t bn_tracks_add(bn_track **tracks, uint32_t match_count, const bn_table *table,
                      uint32_t rows, int64_t tick) {
    const uint8_t *matches = table->columns[table->match_column] + table->match_offset;
    size_t width = TICK_BYTES;
    int64_t largest = 0;
    for (uint32_t i = 0; i < table->column_count; i++) width += table->widths[i];
    for (size_t row = 0; row < rows; row++) {
        uint32_t match;
        memcpy(&match, matches + row * table->widths[table->match_column], sizeof match);
        bn_track *track = match < match_count ? tracks[match] : NULL;
        if (!track) continue;
        uint8_t *out = extend(track, table->sheet, width);
        if (!out) return -1;
        bn_store(out, TICK_BYTES, (uint64_t)(tick - track->first_tick));
        out += TICK_BYTES;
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
