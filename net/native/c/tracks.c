/* The bulk of a recording's work: sorting a world's rows out to their matches, and into planes.
 *
 * With hundreds of matches, the cost is in how much memory a tick touches, and on how many pages.
 * So each match has one log for all of its tables, and a row goes there as its changes from the
 * row that had its place in the tick before: first of its table, second, and so on. An entry is a
 * `heading`, and then, for every 8 words of 8 bytes, a byte whose bits say which have changed, and
 * those words.
 */
#include "internal.h"

typedef struct { uint32_t sheet, tick; } heading;
enum { WORD = sizeof(uint64_t), GROUP = 8 };

static size_t words_in(const bn_sheet *sheet) {
    return (sheet->width - BN_TICK_BYTES + WORD - 1) / WORD;
}

/* Count the rows of a tick, and return the next one's place among them. */
static size_t next_place(bn_sheet *sheet, uint32_t tick) {
    if (sheet->tick != tick) sheet->in_tick = 0;
    sheet->tick = tick;
    return sheet->in_tick++;
}

/* It has no branch on the data, so it may write one word beyond the end that it returns. */
static uint8_t *write_changes(uint8_t *out, uint64_t *last, const uint64_t *row, size_t words) {
    for (size_t first = 0; first < words; first += GROUP) {
        uint8_t *mask = out++;
        unsigned bits = 0;
        for (size_t i = 0; i < GROUP && first + i < words; i++) {
            const uint64_t word = row[first + i];
            const unsigned changed = word != last[first + i];
            last[first + i] = word;
            memcpy(out, &word, WORD);
            out += changed * WORD;
            bits |= changed << i;
        }
        *mask = (uint8_t)bits;
    }
    return out;
}

static const uint8_t *read_changes(const uint8_t *in, uint64_t *last, size_t words) {
    for (size_t first = 0; first < words; first += GROUP) {
        const unsigned bits = *in++;
        for (size_t i = 0; bits >> i; i++) {
            if (!(bits >> i & 1)) continue;
            memcpy(&last[first + i], in, WORD);
            in += WORD;
        }
    }
    return in;
}

static bool add_row(bn_track *track, const bn_table *table, uint32_t tick) {
    bn_sheet *sheets =
        bn_grow(track->sheets, &track->sheet_limit, (size_t)table->sheet + 1, sizeof *sheets);
    if (!sheets) return false;
    track->sheets = sheets;
    bn_sheet *sheet = &sheets[table->sheet];
    sheet->width = table->width;
    const size_t words = words_in(sheet), most = sizeof(heading) + words * (WORD + 1);
    uint8_t *log = bn_grow(track->log, &track->log_limit, track->log_size + most, 1);
    if (!log) return false;
    track->log = log;
    const size_t start = next_place(sheet, tick) * words;
    uint64_t *last = bn_grow(sheet->last, &sheet->last_limit, start + words, WORD);
    if (!last) return false;
    sheet->last = last;

    uint8_t *out = log + track->log_size;
    memcpy(out, &(heading){table->sheet, tick}, sizeof(heading));
    out = write_changes(out + sizeof(heading), last + start, table->row, words);
    track->log_size = (uint32_t)(out - log);
    track->size += sheet->width;
    sheet->size += sheet->width;
    return true;
}

static size_t match_of(const bn_table *table, size_t row) {
    const uint8_t *records = table->columns[table->match_column] + table->match_offset;
    uint32_t match;
    memcpy(&match, records + row * table->widths[table->match_column], sizeof match);
    return match;
}

static bn_track *track_of(bn_track **tracks, uint32_t match_count, size_t match) {
    return match < match_count ? tracks[match] : NULL;
}

static bn_sheet *sheet_of(const bn_track *track, const bn_table *table) {
    return track && table->sheet < track->sheet_limit ? &track->sheets[table->sheet] : NULL;
}

enum { CACHE_LINE = 64, MATCHES_AHEAD = 3, LAST_AHEAD = 1024, LOG_AHEAD = 256 };

/* A macro, since GCC drops calls to a function that does nothing but fetch. */
#ifdef __GNUC__
#define PREFETCH(start, size) \
    for (int64_t at = 0; at < (size); at += CACHE_LINE) __builtin_prefetch((char *)(start) + at, 1)
#else
#define PREFETCH(start, size) (void)(start)
#endif

int64_t bn_tracks_add(bn_track **tracks, uint32_t match_count, const bn_table *table,
                      uint32_t rows, int64_t tick) {
    int64_t largest = 0;
    for (size_t row = 0; row < rows; row++) {
        const size_t match = match_of(table, row);
        if (row && match == match_of(table, row - 1) + 1) {
            /* A tick's sending empties the caches. Fetch each link of the chain in good time. */
            const bn_track *furthest = track_of(tracks, match_count, match + 3 * MATCHES_AHEAD);
            const bn_track *nearer = track_of(tracks, match_count, match + 2 * MATCHES_AHEAD);
            const bn_track *next = track_of(tracks, match_count, match + MATCHES_AHEAD);
            const bn_sheet *sheet;
            if (furthest) PREFETCH(furthest, 1);
            if ((sheet = sheet_of(nearer, table))) PREFETCH(sheet, 1);
            if ((sheet = sheet_of(next, table)) && sheet->last) {
                const int64_t room = next->log_limit - next->log_size;
                const int64_t size = (int64_t)(sheet->in_tick * words_in(sheet)) * WORD;
                PREFETCH(next->log + next->log_size, bn_min(room, LOG_AHEAD));
                PREFETCH(sheet->last, bn_min(size, LAST_AHEAD));
            }
        }
        bn_track *track = track_of(tracks, match_count, match);
        if (!track) continue;
        uint8_t *out = (uint8_t *)table->row;
        for (uint32_t i = 0; i < table->column_count; out += table->widths[i++])
            memcpy(out, table->columns[i] + row * table->widths[i], table->widths[i]);
        if (!add_row(track, table, (uint32_t)(tick - track->first_tick))) return -1;
        largest = bn_max(largest, track->size);
    }
    return largest;
}

static void forget_last_rows(bn_track *track) {
    for (bn_sheet *sheet = track->sheets; sheet < track->sheets + track->sheet_limit; sheet++) {
        if (sheet->in_tick) memset(sheet->last, 0, (size_t)sheet->last_limit * WORD);
        sheet->in_tick = 0;
    }
}

void bn_track_take(bn_track *track, uint8_t *rows) {
    for (uint32_t i = 0; i < track->sheet_limit; i++) {
        bn_sheet *sheet = &track->sheets[i];
        sheet->out = rows;
        rows += sheet->size;
        sheet->size = 0;
    }
    forget_last_rows(track);
    for (const uint8_t *in = track->log; in < track->log + track->log_size;) {
        heading entry;
        memcpy(&entry, in, sizeof entry);
        bn_sheet *sheet = &track->sheets[entry.sheet];
        uint64_t *last = sheet->last + next_place(sheet, entry.tick) * words_in(sheet);
        in = read_changes(in + sizeof entry, last, words_in(sheet));
        bn_store(sheet->out, BN_TICK_BYTES, entry.tick);
        memcpy(sheet->out + BN_TICK_BYTES, last, sheet->width - BN_TICK_BYTES);
        sheet->out += sheet->width;
    }
    forget_last_rows(track);
    track->size = track->log_size = 0;
}

void bn_track_free(bn_track *track) {
    for (uint32_t i = 0; i < track->sheet_limit; i++) free(track->sheets[i].last);
    free(track->sheets);
    free(track->log);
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
