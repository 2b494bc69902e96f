// The part of quantmath that takes single values: quantize and dequantize, choosing parameters,
// multipliers and rescaling, the 16-bit floats, and types known at run time. It needs no
// intrinsics.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/arrays/any_span.hpp"
#include "quantmath/arrays/data_type.hpp"
#include "quantmath/arrays/quant_type.hpp"
#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/operators/fixed_point.hpp"
#include "quantmath/quantize/by_type.hpp"
#include "quantmath/quantize/choose.hpp"
#include "quantmath/quantize/fake_quantize.hpp"
#include "quantmath/quantize/narrow_floats.hpp"
#include "quantmath/quantize/quantize.hpp"
#include "quantmath/quantize/schemes.hpp"
#include "quantmath/requantize/multiplier.hpp"
#include "quantmath/requantize/rescale.hpp"
#include "quantmath/requantize/rescale_params.hpp"
#include "quantmath/requantize/tosa_scale.hpp"
#include "quantmath/version.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
