// TOSA's RESCALE on arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/arrays/detail/code_loops.hpp"
#include "quantmath/checks/arguments.hpp"
#include "quantmath/requantize/detail/convert_loops.hpp"
#include "quantmath/requantize/detail/requantize_tile.hpp"
#include "quantmath/requantize/tosa_scale.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class In, class Out>
constexpr bool AssertTosaTypes() noexcept {
  constexpr bool kBothSigned = std::is_signed_v<In> && std::is_signed_v<Out>;
  constexpr bool kOneSigned = std::is_signed_v<In> != std::is_signed_v<Out>;
  constexpr bool kSupported = kBothSigned ? kIsCode<In> && kIsCode<Out>
                                          : kOneSigned && kIsShortCode<In> && kIsShortCode<Out>;
  static_assert(!AssertArrays<In, Out>() || kSupported,
                "quantmath: rescale between int8_t, int16_t and int32_t, or between a signed and "
                "an unsigned type of up to 16 bits");
  return kSupported;
}

template <class Scales>
Span<const tosa::Scale> TosaScalesIn(const Scales& scales) noexcept {
  if constexpr (std::is_same_v<Scales, tosa::Scale>) {
    return {&scales, 1};
  } else {
    constexpr bool kSupported = std::is_same_v<ElementOf<const Scales>, tosa::Scale>;
    static_assert(!AssertArrays<ElementOf<const Scales>>() || kSupported,
                  "quantmath: pass one tosa::Scale, or an array of them");
    if constexpr (kSupported) return detail::Input(scales);
    return {};
  }
}

/// Returns the zero point.
template <class Code, class Check>
std::int32_t CheckTosaZeroPoint(Check& check, const char* name, ZeroPointArg given) {
  const std::int32_t zero_point = given.Value(check, name);
  if constexpr (kIsByteCode<Code>) {
    CheckWithin(check, ErrorCode::BadZeroPoint, name, zero_point, LimitsOf<Code>());
  } else {
    constexpr bool kSigned = std::is_signed_v<Code>;
    check(zero_point == 0 || (!kSigned && zero_point == 32768), ErrorCode::BadZeroPoint, name,
          " is ", zero_point,
          kSigned ? "; for int16 and int32 it must be 0" : "; for uint16 it must be 0 or 32768");
  }
  return zero_point;
}

template <class Check>
void CheckTosaScales(Check& check, Span<const tosa::Scale> scales, tosa::Mode mode) {
  check(mode >= tosa::Mode::SingleRound && mode <= tosa::Mode::Scale16, ErrorCode::BadType, "mode",
        " is ", static_cast<int>(mode), "; it must be SingleRound, DoubleRound or Scale16");
  if (!CheckPointer(check, "scales", scales)) return;
  for (std::size_t channel = 0; channel < scales.size(); ++channel) {
    CheckTosaScale(check, scales[channel], mode == tosa::Mode::Scale16 ? INT16_MAX : INT32_MAX,
                   channel);
  }
}

/// Requantizes tiles of a few channels: the codes are the accumulators, and minus their zero point
/// the bias.
template <class Rule, class In, class Out>
QUANTMATH_DETAIL_OWN_FRAME void RescaleTiles(const In* in, Out* out, std::size_t count,
                                             Span<const tosa::Scale> scales,
                                             std::int32_t input_zero_point,
                                             std::int32_t output_zero_point) noexcept {
  constexpr std::size_t kMostChannels = kernels::kLeastRun == 0 ? 16 : 128;
  constexpr std::size_t kMostWidened = 8 * kMostChannels;
  const std::size_t stride = scales.size();
  for (std::size_t first = 0; first < Min(stride, count); first += kMostChannels) {
    const std::size_t width = Min(kMostChannels, Min(stride, count) - first);
    FixedPointMultiplier pairs[kMostChannels];
    std::int32_t bias[kMostChannels];
    LayerFor<Rule> layer{
        width, bias, output_zero_point, LimitsOf<Out>(), {kShifts.min, true}, {}, {}, pairs, {}};
    for (std::size_t c = 0; c < width; ++c) {
      pairs[c] = AsPair(scales[first + c]);
      bias[c] = -input_zero_point;
      layer.sizes.exponent = Max(layer.sizes.exponent, ExponentOf(pairs[c]));
    }
    for (std::size_t start = first; start < count;) {
      const std::size_t columns = Min(width, count - start);
      const std::size_t rows =
          Clamp<std::size_t>((count - start + first) / stride, 1, kMostWidened / width);
      std::int32_t widened[kMostWidened];
      for (std::size_t row = 0; row < rows; ++row)
        kernels::CopyCodes(in + start + row * stride, widened + row * columns, 0, columns);
      const Tile<std::int32_t, Out> tile{widened, columns, out + start, stride, rows, columns, 0};
      kernels::RequantizeTile<Rule>(tile, layer);
      start += rows * stride;
    }
  }
}

template <class Rule, class In, class Out>
void RescaleCodes(const In* in, Out* out, std::size_t count, Span<const tosa::Scale> scales,
                  std::int32_t input_zero_point, std::int32_t output_zero_point) noexcept {
  if (scales.size() != 1)
    return RescaleTiles<Rule>(in, out, count, scales, input_zero_point, output_zero_point);
  const OutputStage<> stage{AsPair(scales[0]), output_zero_point, LimitsOf<Out>()};
  if constexpr (kIsInt32<In>) {  // Its zero point is 0.
    kernels::Requantize<Rule>(in, out, count, stage);
  } else {
    kernels::Convert(in, out, count, Conversion<Rule>{input_zero_point, stage});
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace tosa {
inline namespace QUANTMATH_DETAIL_TARGET {

/// TOSA's RESCALE: codes_out[i] = clamp(apply_scale(codes_in[i] - input_zero_point) +
/// output_zero_point). `scales` is one Scale, or an array with one for each index of the last axis.
///
/// The types are int8_t, int16_t or int32_t; or one is uint8_t or uint16_t, and the other is int8_t
/// or int16_t. A zero point is any code of an 8-bit type, 0 or 32768 for uint16_t, and otherwise 0.
template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray,
          class Scales = Scale>
void Rescale(const CodesIn& codes_in, CodesOut&& codes_out, ZeroPointArg input_zero_point,
             ZeroPointArg output_zero_point, const Scales& scales, Mode mode) {
  using In = detail::ElementOf<const CodesIn>;
  using Out = detail::ElementOf<CodesOut>;
  if constexpr (detail::AssertTosaTypes<In, Out>()) {
    const auto in = detail::Input(codes_in);
    const auto out = detail::Output(codes_out);
    const Span<const Scale> each = detail::TosaScalesIn(scales);
    const std::int32_t from =
        detail::CheckTosaZeroPoint<In>(detail::kEnforce, "input_zero_point", input_zero_point);
    const std::int32_t to =
        detail::CheckTosaZeroPoint<Out>(detail::kEnforce, "output_zero_point", output_zero_point);
    detail::CheckTosaScales(detail::kEnforce, each, mode);
    const std::size_t count = detail::EnforceElementwise("codes_in", in, "codes_out", out);
    detail::kEnforce(count == 0 || (!each.empty() && count % each.size() == 0),
                     ErrorCode::SizeMismatch, "codes_in", " has size ", count,
                     "; it must be a multiple of the ", each.size(), " scales");
    detail::CheckRowMajor(detail::kEnforce, "codes_in", in, each.size());
    detail::CheckRowMajor(detail::kEnforce, "codes_out", out, each.size());
    detail::EnforceApart("scales", each, "codes_out", out);
    if (mode == Mode::DoubleRound)
      return detail::RescaleCodes<DoubleRounding>(in.data(), out.data(), count, each, from, to);
    // With a short multiplier, apply_scale_16 is a single rounding too.
    detail::RescaleCodes<SingleRounding>(in.data(), out.data(), count, each, from, to);
  }
}

/// Whether Rescale from In to Out takes these parameters. If one scale is at fault, `bad_channel`
/// receives its index.
template <class In, class Out, class Scales = Scale>
[[nodiscard]] ErrorCode ValidateRescale(ZeroPointArg input_zero_point,
                                        ZeroPointArg output_zero_point, const Scales& scales,
                                        Mode mode, std::size_t* bad_channel = nullptr) noexcept {
  detail::Verdict verdict;
  if constexpr (detail::AssertTosaTypes<In, Out>()) {
    detail::CheckTosaZeroPoint<In>(verdict, "input_zero_point", input_zero_point);
    detail::CheckTosaZeroPoint<Out>(verdict, "output_zero_point", output_zero_point);
    detail::CheckTosaScales(verdict, detail::TosaScalesIn(scales), mode);
  }
  return verdict.Code(bad_channel);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace tosa
}  // namespace quantmath
