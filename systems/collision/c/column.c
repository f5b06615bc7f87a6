/* The gate for callers' numbers: copies a column while it checks every value. */
#include <string.h>

#include "solid.h"

static bool take_whole(const bc_rule *rule, const double *given, size_t rows, uint32_t *out) {
    for (size_t i = 0; i < rows; i++) {
        /* Comparisons with NaN are false, so these also refuse NaN. */
        if (!(given[i] >= rule->low && given[i] <= rule->high)) return false;
        int64_t value = (int64_t)given[i];
        if ((double)value != given[i]) return false;
        out[i * (size_t)rule->stride] = (uint32_t)(value + rule->shift);
    }
    return true;
}

static bool take_real(const bc_rule *rule, const float *singles, const double *doubles,
                      size_t rows, float *out) {
    size_t width = (size_t)rule->width;
    float low = (float)rule->low, high = (float)rule->high;
    int sound = 1;
    for (size_t i = 0; singles && i < rows * width; i++) {
        sound &= (singles[i] >= low) & (singles[i] <= high);
        out[i] = singles[i];
    }
    for (size_t i = 0; doubles && i < rows * width; i++) {
        if (!(doubles[i] >= rule->low && doubles[i] <= rule->high)) return false;
        out[i] = (float)doubles[i];
    }
    for (const float *row = out; rule->nonzero && row < out + rows * width; row += width) {
        size_t zeros = 0;
        while (zeros < width && row[width - 1 - zeros] == 0) zeros++;
        sound &= zeros < width;
    }
    return sound;
}

int bc_take(const bc_rule *rule, const float *singles, const double *doubles, int32_t rows,
            int32_t count, void *out) {
    assert((rows == count || rows == 1) && rule->offset + rule->width <= rule->stride);
    char *first = (char *)out + 4 * rule->offset;
    if (!(rule->whole ? take_whole(rule, doubles, (size_t)rows, (void *)first)
                      : take_real(rule, singles, doubles, (size_t)rows, (void *)first)))
        return false;
    for (size_t row = (size_t)rows; row < (size_t)count; row++)
        for (size_t i = 0; i < (size_t)rule->width; i++)
            memcpy(first + 4 * (row * (size_t)rule->stride + i), first + 4 * i, 4);
    return true;
}
