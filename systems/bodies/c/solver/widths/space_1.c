#define PLANAR 0
#define SOLVER_NAME space_solver_1
#include "scalar.h"
