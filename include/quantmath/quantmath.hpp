// quantmath: quantization math with the exact bits of the runtime you name. This is all of it.
#pragma once

// GCC reports the parameters of generic lambdas as shadowing the includer's later globals.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#endif

#include "quantmath/elements/floats.hpp"
#include "quantmath/layer/activation.hpp"
#include "quantmath/layer/arithmetic.hpp"
#include "quantmath/layer/bias.hpp"
#include "quantmath/layer/lookup_table.hpp"
#include "quantmath/layer/multipliers.hpp"
#include "quantmath/layer/requantize.hpp"
#include "quantmath/layer/requantizer.hpp"
#include "quantmath/runtime/by_type.hpp"
#include "quantmath/runtime/data_type.hpp"
#include "quantmath/runtime/quant_type.hpp"
#include "quantmath/runtime/schemes.hpp"
#include "quantmath/scalar/choose.hpp"
#include "quantmath/scalar/fake_quantize.hpp"
#include "quantmath/scalar/multiplier.hpp"
#include "quantmath/scalar/quantize.hpp"
#include "quantmath/scalar/rescale.hpp"
#include "quantmath/scalar/tosa.hpp"
#include "quantmath/tensor/axes.hpp"
#include "quantmath/tensor/choose.hpp"
#include "quantmath/tensor/dynamic.hpp"
#include "quantmath/tensor/fake_quantize.hpp"
#include "quantmath/tensor/layout.hpp"
#include "quantmath/tensor/pack.hpp"
#include "quantmath/tensor/quantize.hpp"
#include "quantmath/tensor/ranges.hpp"

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif
