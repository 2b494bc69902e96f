// scalar.hpp, and the block formats: MX, NVFP4, ggml's and MatMulNBits.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/blocks/ggml.hpp"
#include "quantmath/blocks/microscaled.hpp"
#include "quantmath/blocks/nbits.hpp"
#include "quantmath/scalar.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
