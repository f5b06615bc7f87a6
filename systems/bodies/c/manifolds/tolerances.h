/* The tolerances that all manifolds share. They are in slops: see find_manifold in manifold.h. */
#ifndef BODIES_TOLERANCES_H
#define BODIES_TOLERANCES_H

/* The gap by which a face of b must beat a's best face. */
#define FACE_BIAS 0.125f
/* How far inside a face's rim a polygon is clipped. */
#define CLIP_INSET 0.25f
/* Conservative advancement aims for TARGET_DEPTH deep, and stops from ACCEPTED_DEPTH. */
#define TARGET_DEPTH 0.75f
#define ACCEPTED_DEPTH 0.5f
/* Solids that close by less than this in a tick are taken as they stand. */
#define LEAST_CLOSING (1.0f / 64)

enum { MOST_ADVANCES = 8 };

#endif
