/* The native system `move`. The build hands this file to cffi, less its preprocessor lines. */
#ifndef SYSTEMS_H
#define SYSTEMS_H
#include "run.h"

/* A native system. Its links are the queries (Position, Velocity) and (Velocity, Gravity), and the
 * step on each axis. */
int systems_move(rule_run *run);

/* The component Local. */
typedef struct { float xyz[3], xyzw[4]; } systems_local;

/* A native system. Its links are the queries (ChildOf, Local) and (Entity), and the kinds Position and
 * Rotation. */
int systems_propagate(rule_run *run);

#endif
