#define PLANAR 1
#define SOLVER_NAME plane_solver_8
#include "avx.h"
