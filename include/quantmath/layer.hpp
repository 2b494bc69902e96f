// scalar.hpp, and what an integer network needs around its dot products and sums.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/operators/add.hpp"
#include "quantmath/operators/hard_swish.hpp"
#include "quantmath/operators/leaky_relu.hpp"
#include "quantmath/operators/logistic_tanh.hpp"
#include "quantmath/operators/lookup_table.hpp"
#include "quantmath/operators/mean.hpp"
#include "quantmath/operators/multiply.hpp"
#include "quantmath/operators/rsqrt.hpp"
#include "quantmath/operators/softmax.hpp"
#include "quantmath/requantize/activation.hpp"
#include "quantmath/requantize/bias.hpp"
#include "quantmath/requantize/convert_quantized.hpp"
#include "quantmath/requantize/dequantize_accumulators.hpp"
#include "quantmath/requantize/epilogue.hpp"
#include "quantmath/requantize/fold_zero_point.hpp"
#include "quantmath/requantize/layer_multipliers.hpp"
#include "quantmath/requantize/requantize.hpp"
#include "quantmath/requantize/requantize_per_axis.hpp"
#include "quantmath/requantize/requantizer.hpp"
#include "quantmath/requantize/tosa_rescale.hpp"
#include "quantmath/scalar.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
