// scalar.hpp, and the functions between arrays of values and codes: per tensor, axis, block or row.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/scalar.hpp"
#include "quantmath/tensor/axes.hpp"
#include "quantmath/tensor/choose.hpp"
#include "quantmath/tensor/dynamic.hpp"
#include "quantmath/tensor/fake_quantize.hpp"
#include "quantmath/tensor/layout.hpp"
#include "quantmath/tensor/pack.hpp"
#include "quantmath/tensor/quantize.hpp"
#include "quantmath/tensor/ranges.hpp"
#include "quantmath/tensor/values.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
