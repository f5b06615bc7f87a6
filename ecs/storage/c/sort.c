/* The one sort that storage uses. It is stable, and takes linear time. */
#include "private.h"

enum { FEW_PICKS = 48, DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(pick *picks, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        pick moving = picks[i];
        int64_t at = i;
        for (; at > 0 && picks[at - 1].key > moving.key; at--) picks[at] = picks[at - 1];
        picks[at] = moving;
    }
}

static void sort_by_digit(const pick *from, pick *to, int64_t count, int shift) {
    uint32_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++) starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < count; i++) to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* A radix sort from the lowest digit up, which passes over the bits that all keys share. */
void sort_picks(pick *picks, int64_t count, pick *spare) {
    if (count <= FEW_PICKS) {
        insertion_sort(picks, count);
        return;
    }
    uint64_t varying = 0;
    bool sorted = true;
    for (int64_t i = 1; i < count; i++) {
        varying |= picks[i].key ^ picks[i - 1].key;
        sorted &= picks[i].key >= picks[i - 1].key;
    }
    if (sorted) return;
    pick *from = picks, *to = spare;
    for (int shift = 0; shift < 64; shift++) {
        if (!(varying >> shift & 1)) continue;
        sort_by_digit(from, to, count, shift);
        pick *emptied = from;
        from = to;
        to = emptied;
        shift += DIGIT_BITS - 1;
    }
    if (from != picks) memcpy(picks, from, (size_t)count * sizeof *picks);
}
