// Names the array loops of this target `kernels`. The vector loops and the plain ones have the same
// signatures and results. All take valid arguments.
#pragma once

#include "quantmath/kernels/codes.hpp"
#include "quantmath/kernels/convert.hpp"
#include "quantmath/kernels/dequantize.hpp"
#include "quantmath/kernels/epilogue.hpp"
#include "quantmath/kernels/operators.hpp"
#include "quantmath/kernels/plain.hpp"
#include "quantmath/kernels/plain_operators.hpp"
#include "quantmath/kernels/plain_requantize.hpp"
#include "quantmath/kernels/quantize.hpp"
#include "quantmath/kernels/quantize_rows.hpp"
#include "quantmath/kernels/range.hpp"
#include "quantmath/kernels/reaches.hpp"
#include "quantmath/kernels/requantize.hpp"
#include "quantmath/kernels/requantize_runs.hpp"
#include "quantmath/kernels/requantize_tile.hpp"
#include "quantmath/kernels/softmax.hpp"
#include "quantmath/kernels/values.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if defined(QUANTMATH_DETAIL_VECTOR_BYTES)
namespace kernels = vectors;
#else
namespace kernels = plain;
#endif

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
