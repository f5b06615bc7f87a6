/* The solver in the vectors of gcc and clang, which become SSE2 or NEON. */
#include "../solver.h"

#if defined(__clang__) || __GNUC__ >= 12
#include <math.h>
#include <string.h>

enum { LANES = 4 };
typedef float wide __attribute__((vector_size(16)));
typedef int32_t wide_bits __attribute__((vector_size(16)));

static inline wide w_all(float value) { return (wide){value, value, value, value}; }
static inline wide w_sqrt(wide a) {
    return (wide){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}
static inline wide w_if_greater(wide a, wide b, wide yes, wide no) {
    wide_bits mask = a > b;
    return (wide)((mask & (wide_bits)yes) | (~mask & (wide_bits)no));
}
static inline bool w_any_greater(wide a, wide b) {
    wide_bits mask = a > b;
    return mask[0] | mask[1] | mask[2] | mask[3];
}
static inline wide w_min(wide a, wide b) { return w_if_greater(b, a, a, b); }
static inline wide w_max(wide a, wide b) { return w_if_greater(a, b, a, b); }

static inline void transpose(const wide in[4], wide out[4]) {
    for (int half = 0; half < 2; half++) {
        wide low = half ? __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7)
                        : __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
        wide high = half ? __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7)
                         : __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
        out[2 * half] = __builtin_shufflevector(low, high, 0, 1, 4, 5);
        out[2 * half + 1] = __builtin_shufflevector(low, high, 2, 3, 6, 7);
    }
}

static inline void w_gather(const float *base, const uint32_t *at, wide quad[4]) {
    wide rows[4];
    for (int i = 0; i < 4; i++) memcpy(rows + i, base + at[i], sizeof *rows);
    transpose(rows, quad);
}
static inline void w_scatter(float *base, const uint32_t *at, const wide quad[4]) {
    wide rows[4];
    transpose(quad, rows);
    for (int i = 0; i < 4; i++) memcpy(base + at[i], rows + i, sizeof *rows);
}

#include "../soft_step.h"

const solver *SOLVER_NAME(void) { return &SOLVER; }
#else
const solver *SOLVER_NAME(void) { return NULL; }
#endif
