// scalar.hpp, and what an integer network needs around its dot products and sums.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/layer/activation.hpp"
#include "quantmath/layer/arithmetic.hpp"
#include "quantmath/layer/bias.hpp"
#include "quantmath/layer/binary_operators.hpp"
#include "quantmath/layer/dequantize.hpp"
#include "quantmath/layer/epilogue.hpp"
#include "quantmath/layer/fold.hpp"
#include "quantmath/layer/lookup_table.hpp"
#include "quantmath/layer/multipliers.hpp"
#include "quantmath/layer/requantize.hpp"
#include "quantmath/layer/requantizer.hpp"
#include "quantmath/layer/softmax.hpp"
#include "quantmath/layer/tosa_rescale.hpp"
#include "quantmath/layer/unary_operators.hpp"
#include "quantmath/scalar.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
