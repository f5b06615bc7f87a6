/* The native system `move`. The build hands this file to cffi, less its preprocessor lines. */
#ifndef SYSTEMS_H
#define SYSTEMS_H
#include "run.h"

/* A native system. Its links are the queries (Position, Velocity) and (Velocity, Gravity), and the
 * step on each axis. */
int systems_move(rule_run *run);

#endif
