#define PLANAR 0
#define SOLVER_NAME space_solver_8
#include "avx.h"
