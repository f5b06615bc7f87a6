/* Copies a caller's column of numbers, and checks every value on the way. */
#include <string.h>

#include "solid.h"

static bool copy_integers(const bc_column_spec *spec, const double *given, size_t rows, uint32_t *out) {
    for (size_t i = 0; i < rows; i++) {
        /* Comparisons with NaN are false, so the range check also refuses NaN. */
        if (!(given[i] >= spec->low && given[i] <= spec->high)) return false;
        int64_t value = (int64_t)given[i];
        if ((double)value != given[i]) return false;
        out[i * (size_t)spec->stride] = (uint32_t)(value + spec->shift);
    }
    return true;
}

static bool copy_floats(const bc_column_spec *spec, const float *singles, const double *doubles,
                      size_t rows, float *out) {
    size_t width = (size_t)spec->width;
    float low = (float)spec->low, high = (float)spec->high;
    int valid = 1;
    for (size_t i = 0; singles && i < rows * width; i++) {
        valid &= (singles[i] >= low) & (singles[i] <= high);
        out[i] = singles[i];
    }
    for (size_t i = 0; doubles && i < rows * width; i++) {
        if (!(doubles[i] >= spec->low && doubles[i] <= spec->high)) return false;
        out[i] = (float)doubles[i];
    }
    for (const float *row = out; spec->nonzero && row < out + rows * width; row += width) {
        size_t zeros = 0;
        while (zeros < width && row[width - 1 - zeros] == 0) zeros++;
        valid &= zeros < width;
    }
    return valid;
}

int bc_copy_column(const bc_column_spec *spec, const float *singles, const double *doubles, int32_t rows,
            int32_t count, void *out) {
    assert((rows == count || rows == 1) && spec->offset + spec->width <= spec->stride);
    char *first = (char *)out + 4 * spec->offset;
    if (!(spec->whole ? copy_integers(spec, doubles, (size_t)rows, (void *)first)
                      : copy_floats(spec, singles, doubles, (size_t)rows, (void *)first)))
        return false;
    for (size_t row = (size_t)rows; row < (size_t)count; row++)
        for (size_t i = 0; i < (size_t)spec->width; i++)
            memcpy(first + 4 * (row * (size_t)spec->stride + i), first + 4 * i, 4);
    return true;
}
