#define PLANAR 1
#define SOLVER_NAME plane_solver_1
#include "scalar.h"
