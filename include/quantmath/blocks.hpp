// scalar.hpp, and the block formats: MX, NVFP4, ggml's and MatMulNBits.
#pragma once

#include "quantmath/core/target.hpp"

QUANTMATH_DETAIL_BEGIN_INCLUDES
#include "quantmath/blocks/ggml.hpp"
#include "quantmath/blocks/microscaled.hpp"
#include "quantmath/blocks/nbits.hpp"
#include "quantmath/scalar.hpp"
QUANTMATH_DETAIL_END_INCLUDES
