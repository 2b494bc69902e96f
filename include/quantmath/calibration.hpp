// tensor.hpp, choosing parameters for the least error, and finding the arithmetic behind given
// codes.
#pragma once

#include "quantmath/core/target.hpp"

QUANTMATH_DETAIL_BEGIN_INCLUDES
#include "quantmath/calibration/calibrate.hpp"
#include "quantmath/calibration/describe.hpp"
#include "quantmath/calibration/explain.hpp"
#include "quantmath/calibration/histogram.hpp"
#include "quantmath/calibration/measure.hpp"
#include "quantmath/calibration/search.hpp"
#include "quantmath/calibration/telling.hpp"
#include "quantmath/tensor.hpp"
QUANTMATH_DETAIL_END_INCLUDES
