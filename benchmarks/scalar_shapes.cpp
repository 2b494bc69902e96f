#define QUANTMATH_FORCE_SCALAR
#include "shapes.hpp"

void AddScalarShapes() { AddShapesAs("scalar"); }
