/* The solver with eight lanes, for the x86-64 processors that turn out to have AVX. */
#include "../solver.h"

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx")
#endif

enum { LANES = 8 };
typedef float wide __attribute__((vector_size(32)));

static inline wide w_all(float value) { return _mm256_set1_ps(value); }
static inline wide w_sqrt(wide a) { return _mm256_sqrt_ps(a); }
static inline wide w_min(wide a, wide b) { return _mm256_min_ps(a, b); }
static inline wide w_max(wide a, wide b) { return _mm256_max_ps(a, b); }
static inline wide w_if_greater(wide a, wide b, wide yes, wide no) {
    wide mask = _mm256_cmp_ps(a, b, _CMP_GT_OQ);
    return _mm256_or_ps(_mm256_and_ps(mask, yes), _mm256_andnot_ps(mask, no));
}
static inline bool w_any_greater(wide a, wide b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ)); }

/* Each half of the vectors is transposed by itself. */
static inline void transpose(const wide in[4], wide out[4]) {
    wide a = _mm256_unpacklo_ps(in[0], in[1]), b = _mm256_unpacklo_ps(in[2], in[3]);
    wide c = _mm256_unpackhi_ps(in[0], in[1]), d = _mm256_unpackhi_ps(in[2], in[3]);
    out[0] = _mm256_shuffle_ps(a, b, 0x44);
    out[1] = _mm256_shuffle_ps(a, b, 0xee);
    out[2] = _mm256_shuffle_ps(c, d, 0x44);
    out[3] = _mm256_shuffle_ps(c, d, 0xee);
}

static inline void w_gather(const float *base, const uint32_t *at, wide quad[4]) {
    wide rows[4];
    for (int i = 0; i < 4; i++) rows[i] = _mm256_loadu2_m128(base + at[i + 4], base + at[i]);
    transpose(rows, quad);
}
static inline void w_scatter(float *base, const uint32_t *at, const wide quad[4]) {
    wide rows[4];
    transpose(quad, rows);
    for (int i = 0; i < 4; i++) _mm256_storeu2_m128(base + at[i + 4], base + at[i], rows[i]);
}

#include "../soft_step.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const solver *SOLVER_NAME(void) { return __builtin_cpu_supports("avx") ? &SOLVER : NULL; }
#else
const solver *SOLVER_NAME(void) { return NULL; }
#endif
