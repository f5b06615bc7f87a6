#define PLANAR 0
#define SOLVER_NAME space_solver_4
#include "four_lanes.h"
