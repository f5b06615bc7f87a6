/* A stable sort by 64-bit keys, in time that grows with the items and not with the keys. It is
 * inline so that each use is compiled for its own size and key. */
#ifndef BC_SORT_H
#define BC_SORT_H
#include "broadphase.h"

enum { FEW_TO_SORT = 24, LARGEST_ITEM = 64, WIDEST_DIGIT = 22 };
typedef uint64_t sort_key(const void *item);

static inline void insertion_sort(char *items, size_t count, size_t size, sort_key *key) {
    for (char *next = items + size; next < items + count * size; next += size) {
        char held[LARGEST_ITEM], *place = next;
        uint64_t own = key(next);
        if (key(next - size) <= own) continue;
        memcpy(held, next, size);
        for (; place > items && key(place - size) > own; place -= size)
            memcpy(place, place - size, size);
        memcpy(place, held, size);
    }
}

/* For assertions. */
static inline bool is_sorted(const char *items, size_t count, size_t size, sort_key *key) {
    for (size_t i = 1; i < count; i++)
        if (key(items + (i - 1) * size) > key(items + i * size)) return false;
    return true;
}

/* A radix sort of only those bits in which keys differ. `scratch` is a list of bytes. */
static inline bool sort_by_key(void *items, size_t count, size_t size, sort_key *key,
                               bc_list *scratch) {
    assert(size <= LARGEST_ITEM);
    if (count <= FEW_TO_SORT) {
        if (count > 1) insertion_sort(items, count, size, key);
        return true;
    }
    char *from = items;
    uint64_t varying = 0, widest = 1;
    for (size_t i = 1; i < count; i++) varying |= key(from + i * size) ^ key(from);
    while (widest < 2 * count && widest >> (WIDEST_DIGIT - 1) == 0) widest = 2 * widest + 1;
    size_t *starts = list_room(scratch, 1, (int64_t)((widest + 2) * sizeof *starts + count * size));
    if (!starts) return false;
    char *to = (char *)(starts + widest + 2);
    while (varying) {
        int shift = lowest_bit(varying);
        uint64_t digit = varying >> shift & widest;
        varying ^= digit << shift;
        memset(starts, 0, (digit + 2) * sizeof *starts);
        for (size_t i = 0; i < count; i++) starts[(key(from + i * size) >> shift & digit) + 1]++;
        for (size_t i = 0; i < digit; i++) starts[i + 1] += starts[i];
        for (const char *item = from; item < from + count * size; item += size)
            memcpy(to + starts[key(item) >> shift & digit]++ * size, item, size);
        char *spent = from;
        from = to;
        to = spent;
    }
    if (from != items) memcpy(items, from, count * size);
    assert(is_sorted(items, count, size, key));
    return true;
}

#endif
