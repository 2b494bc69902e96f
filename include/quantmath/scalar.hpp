// The part of quantmath that takes single values: quantize and dequantize, choosing parameters,
// multipliers and rescaling, the 16-bit floats, and types known at run time. It needs no
// intrinsics.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"
#include "quantmath/operators/mean.hpp"
#include "quantmath/runtime/any_span.hpp"
#include "quantmath/runtime/by_type.hpp"
#include "quantmath/runtime/data_type.hpp"
#include "quantmath/runtime/quant_type.hpp"
#include "quantmath/runtime/schemes.hpp"
#include "quantmath/scalar/choose.hpp"
#include "quantmath/scalar/fake_quantize.hpp"
#include "quantmath/scalar/fixed.hpp"
#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/scalar/narrow.hpp"
#include "quantmath/scalar/quantize.hpp"
#include "quantmath/scalar/rescale.hpp"
#include "quantmath/scalar/tosa.hpp"
#include "quantmath/version.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
