// The one place that picks an instruction set. Each header is empty unless its set is the target.
#pragma once

#include "quantmath/simd/avx2.hpp"
#include "quantmath/simd/avx512.hpp"
#include "quantmath/simd/helium.hpp"
#include "quantmath/simd/neon_aarch64.hpp"
#include "quantmath/simd/neon_armv7.hpp"
#include "quantmath/simd/sse2.hpp"
#include "quantmath/simd/wasm.hpp"
