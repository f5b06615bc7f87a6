/* An index of a few boxes that tells, with no search, which of them another box may overlap.
 *
 * Each axis is cut into bins. A bin has the set of boxes that start in or before it, and the set
 * that end in or after it, one bit a box. The boxes that another may overlap are the
 * intersection of six such sets. */
#ifndef BC_BIN_INDEX_H
#define BC_BIN_INDEX_H
#include <string.h>

#include "outline.h"

enum { WORDS = 2, BIN_INDEX_SIZE = 64 * WORDS, BINS = 64 };

typedef struct { uint64_t word[WORDS]; } box_set;
typedef struct { int32_t low[3], high[3]; } bin_span;
typedef struct {
    float from[3], to[3], scale[3];
    box_set started[3][BINS], unended[3][BINS];
} bin_index;

static inline int lowest_bit(uint64_t bits) {
    assert(bits != 0);
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int index = 0;
    while (!(bits >> index & 1)) index++;
    return index;
#endif
}

/* The bins are spread from `from` to `to`; the first and the last take all that lies beyond. */
static inline void bin_index_open(bin_index *s, const float from[3], const float to[3]) {
    memset(s, 0, sizeof *s);
    for (int k = 0; k < 3; k++) {
        s->from[k] = from[k];
        s->to[k] = greater_f(from[k], to[k]);
        s->scale[k] = (BINS - 0.5f) / (s->to[k] - from[k] + 1e-30f);
    }
}

static inline int32_t bin_of(const bin_index *s, int axis, float at) {
    float within = lesser_f(greater_f(at, s->from[axis]), s->to[axis]);
    int32_t bin = (int32_t)((within - s->from[axis]) * s->scale[axis]);
    assert(bin >= 0 && bin < BINS);
    return bin;
}

static inline bin_span bin_span_of(const bin_index *s, const bounds *box) {
    bin_span span;
    for (int k = 0; k < 3; k++) {
        span.low[k] = bin_of(s, k, box->low[k]);
        span.high[k] = bin_of(s, k, box->high[k]);
    }
    return span;
}

static inline void bin_index_add(bin_index *s, uint32_t index, const bin_span *span) {
    assert(index < BIN_INDEX_SIZE);
    uint64_t bit = (uint64_t)1 << index % 64;
    for (int k = 0; k < 3; k++) {
        assert(span->low[k] <= span->high[k]);
        s->started[k][span->low[k]].word[index / 64] |= bit;
        s->unended[k][span->high[k]].word[index / 64] |= bit;
    }
}

/* Call this once, after the last box is added. */
static inline void bin_index_finish(bin_index *s) {
    for (int k = 0; k < 3; k++) {
        box_set started = {{0}}, unended = {{0}};
        for (int up = 0, down = BINS - 1; up < BINS; up++, down--) {
            for (int w = 0; w < WORDS; w++) {
                s->started[k][up].word[w] = started.word[w] |= s->started[k][up].word[w];
                s->unended[k][down].word[w] = unended.word[w] |= s->unended[k][down].word[w];
            }
        }
    }
}

/* Which of the 64 boxes of one word may overlap the span. */
static inline uint64_t bin_index_find(const bin_index *s, const bin_span *span, uint32_t word) {
    assert(word < WORDS);
    uint64_t met = UINT64_MAX;
    for (int k = 0; k < 3; k++)
        met &= s->started[k][span->high[k]].word[word] & s->unended[k][span->low[k]].word[word];
    return met;
}

#endif
