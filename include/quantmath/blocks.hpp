// scalar.hpp, and the block formats: MX, NVFP4, MatMulNBits, ggml's and other checkpoints'.
#pragma once

#include "quantmath/core/enter.hpp"
// The parts, in any order.
#include "quantmath/formats/checkpoint/checkpoint.hpp"
#include "quantmath/formats/ggml/ggml.hpp"
#include "quantmath/formats/matmul_nbits.hpp"
#include "quantmath/formats/mx.hpp"
#include "quantmath/formats/nvfp4.hpp"
#include "quantmath/scalar.hpp"
// This one last.
#include "quantmath/core/leave.hpp"
