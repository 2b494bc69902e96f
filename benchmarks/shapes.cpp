#include "shapes.hpp"

void AddShapes() { AddShapesAs("quantmath"); }
