// scalar.hpp, and the functions between arrays of values and codes: per tensor, axis, block or row.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/arrays/cast.hpp"
#include "quantmath/arrays/find_range.hpp"
#include "quantmath/arrays/layout.hpp"
#include "quantmath/arrays/pack.hpp"
#include "quantmath/quantize/choose_per_axis.hpp"
#include "quantmath/quantize/dynamic.hpp"
#include "quantmath/quantize/fake_quantize_arrays.hpp"
#include "quantmath/quantize/per_axis.hpp"
#include "quantmath/quantize/per_tensor.hpp"
#include "quantmath/scalar.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
