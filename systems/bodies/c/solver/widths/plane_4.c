#define PLANAR 1
#define SOLVER_NAME plane_solver_4
#include "four_lanes.h"
