// quantmath: quantization math with the exact bits of the runtime you name. This is all of it.
#pragma once

#include "quantmath/core/target.hpp"

QUANTMATH_DETAIL_BEGIN_INCLUDES
#include "quantmath/blocks.hpp"
#include "quantmath/calibration.hpp"
#include "quantmath/layer.hpp"
#include "quantmath/runtime/shape_string.hpp"
#include "quantmath/scalar.hpp"
#include "quantmath/tensor.hpp"
#include "quantmath/version.hpp"
QUANTMATH_DETAIL_END_INCLUDES
