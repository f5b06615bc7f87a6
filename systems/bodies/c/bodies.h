/* What runs beside rules. The build hands this file to cffi, less its preprocessor lines.
 *
 * Each has collision's scene links first, and then the kinds of entities.h. Each checks all that it
 * reads before it writes anything, and refuses with the entity and the cause in `run->message`. */
#ifndef BODIES_H
#define BODIES_H
/* gcc 12's SLP vectoriser drops the rounding from doubles that become floats and doubles again. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-slp-vectorize", "fp-contract=off", "no-math-errno")
#endif
#include "run.h"

/* The `move_characters` system. Its further links are dt and the three numbers of gravity. */
int bodies_move_characters(rule_run *run);
/* The native behind `move_and_slide`. */
int bodies_move_and_slide(rule_run *, const rule_word *links, const rule_word *in, rule_word *out);
/* The `simulate` system. After dt and gravity, its links are the number of substeps, whether bodies
 * sleep, the most lanes to use, and the kinds WarmStart and Impact. */
int bodies_simulate(rule_run *run);

#endif
