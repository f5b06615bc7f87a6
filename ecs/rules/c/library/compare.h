/* How numbers and strings are ordered and hashed. Each program builds the same for its tuples. */
#ifndef RULE_COMPARE_H
#define RULE_COMPARE_H
#include "big.h"

#include <string.h>

/* An order is -1, 0, 1, or one of these. Python takes an object for equal to itself inside a tuple
 * or a list, so whether two NaNs there are equal cannot be told from their values. */
enum { RULE_DIFFERENT = 2, RULE_UNKNOWN = 3 };

/* A number that is an int on some paths and a float on others. `real` holds it in both cases. */
typedef struct { double real; int64_t whole; bool is_whole; } rule_mixed;

static inline rule_mixed rule_mixed_of(int64_t a) { return (rule_mixed){(double)a, a, true}; }
static inline rule_mixed rule_mixed_of_real(double a) { return (rule_mixed){a, 0, false}; }

static inline int rule_mixed_whole(rule_mixed a, int64_t *out) {
    *out = a.whole;
    return a.is_whole ? RULE_OK : RULE_NOT_WHOLE;
}

/* Which is the less is a coin's toss in a sort or a heap, so no branch depends on it. */
static inline int rule_order(int64_t a, int64_t b) { return (a > b) - (a < b); }

static inline int rule_real_order(double a, double b) {
    return isunordered(a, b) ? RULE_DIFFERENT + (isnan(a) && isnan(b)) : (a > b) - (a < b);
}

/* Python compares an integer with a float exactly. Rounding keeps the order of numbers, so only
 * those that round to the same double need a closer look. */
static inline int rule_mixed_order(rule_mixed a, rule_mixed b) {
    if (a.real != b.real) return rule_real_order(a.real, b.real);
    if (a.is_whole == b.is_whole) return rule_order(a.whole, b.whole);
    if (a.real >= RULE_TWO_TO_63) return a.is_whole ? -1 : 1;
    int64_t rounded = (int64_t)a.real;
    return a.is_whole ? rule_order(a.whole, rounded) : rule_order(rounded, b.whole);
}

/* A string is a list of code points. */
static inline int rule_text_order(rule_list a, rule_list b) {
    const uint32_t *x = a.items, *y = b.items;
    for (int64_t i = 0; i < a.count && i < b.count; i++)
        if (x[i] != y[i]) return rule_order(x[i], y[i]);
    return rule_order(a.count, b.count);
}

/* Pass an order on, unless it is `worst` or beyond. */
static inline int rule_settle(int order, int worst, int64_t *out) {
    *out = order;
    return order >= worst ? RULE_UNORDERED : RULE_OK;
}

/* Take one more word into a hash, whose top bits are the good ones. Of 30,000 random factors, this
 * one left the fewest cells of grids, from 8 to 256 a side, to share a slot: almost none. */
static inline uint64_t rule_hash(uint64_t hash, int64_t word) {
    return (hash + (uint64_t)word) * UINT64_C(0x2534B4462F70B359);
}

/* Adding zero makes one key of 0.0 and -0.0. The bits that differ most are moved down. */
static inline uint64_t rule_real_hash(uint64_t hash, double a) {
    uint64_t bits;
    a += 0.0;
    memcpy(&bits, &a, sizeof bits);
    return rule_hash(hash, (int64_t)(bits ^ bits >> 32));
}

static inline uint64_t rule_text_hash(uint64_t hash, rule_list a) {
    for (int64_t i = 0; i < a.count; i++) hash = rule_hash(hash, ((const uint32_t *)a.items)[i]);
    return hash;
}

#endif
