/* The solver with one lane, for any compiler. */
#include <math.h>

#include "../solver.h"

enum { LANES = 1 };
typedef float wide;

static inline wide w_all(float value) { return value; }
static inline wide w_sqrt(wide a) { return sqrtf(a); }
static inline wide w_min(wide a, wide b) { return a < b ? a : b; }
static inline wide w_max(wide a, wide b) { return a > b ? a : b; }
static inline wide w_if_greater(wide a, wide b, wide yes, wide no) { return a > b ? yes : no; }
static inline bool w_any_greater(wide a, wide b) { return a > b; }

static inline void w_gather(const float *base, const uint32_t *at, wide quad[4]) {
    for (int k = 0; k < 4; k++) quad[k] = base[at[0] + (uint32_t)k];
}
static inline void w_scatter(float *base, const uint32_t *at, const wide quad[4]) {
    for (int k = 0; k < 4; k++) base[at[0] + (uint32_t)k] = quad[k];
}

#include "../soft_step.h"

const solver *SOLVER_NAME(void) { return &SOLVER; }
