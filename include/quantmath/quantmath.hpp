// quantmath: quantization math with the exact bits of the runtime you name. This is all of it.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/arrays/shape_string.hpp"
#include "quantmath/blocks.hpp"
#include "quantmath/calibration.hpp"
#include "quantmath/dispatch.hpp"
#include "quantmath/layer.hpp"
#include "quantmath/scalar.hpp"
#include "quantmath/tensor.hpp"
#include "quantmath/version.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
