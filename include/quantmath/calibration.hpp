// tensor.hpp, choosing parameters for the least error, and finding the arithmetic behind given
// codes.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/calibration/calibrate.hpp"
#include "quantmath/calibration/histogram.hpp"
#include "quantmath/calibration/measure.hpp"
#include "quantmath/calibration/search.hpp"
#include "quantmath/diagnosis/describe.hpp"
#include "quantmath/diagnosis/explain.hpp"
#include "quantmath/diagnosis/telling_inputs.hpp"
#include "quantmath/tensor.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
