// Quantize and dequantize where the values or the codes are an AnySpan or narrow floats.
//
// Kernels are compiled once for each integer code type, with floats as their values. Other values,
// and whatever is misaligned, pass through strips. Float codes are a scaled Cast, and need no
// kernels of their own.
#pragma once

#include <cstddef>
#include <cstring>

#include "quantmath/arrays/detail/array_types.hpp"
#include "quantmath/quantize/detail/scale_loops.hpp"
#include "quantmath/quantize/detail/walk.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

inline bool IsAligned(const Untyped& codes) noexcept {
  return IsAligned(codes.data(), DivideRoundingUp(codes.bits, 8));
}

/// Where a strip's codes are, and the strip as a kernel sees it: counted from the start of its
/// first byte.
struct CodeStrip {
  CodeStrip(const Untyped& codes, const TensorTile& strip) noexcept : local(strip) {
    const std::size_t per_byte = DivideRoundingUp(8, codes.bits);
    local.begin %= per_byte;
    offset = strip.begin / per_byte * DivideRoundingUp(codes.bits, 8);
    bytes = strip.width * codes.bits / 8;
  }

  TensorTile local;
  std::size_t offset;
  std::size_t bytes;  ///< If they are not packed, and so can be misaligned.
};

/// ONNX adds the zero point to FP4 codes alone, which turns -0 into +0.
template <Step kStep>
bool AddsZero(const Sink& out) noexcept {
  return kStep != Step::Multiply && out.array.bits == 4;
}

template <Step kStep>
QUANTMATH_DETAIL_OWN_FRAME void ScaleStrips(const Source<float>& in, const Sink& out, Layout layout,
                                            TensorParams params) {
  const bool add_zero = AddsZero<kStep>(out);
  for (Walk walk(layout, params, Walk::Tiles::Strips); !walk.IsDone();) {
    const TensorTile strip = walk.Next();
    float room[kStripLength];
    float* scaled = out.direct != nullptr ? out.direct + strip.begin : room;
    kernels::ScaleRow<kStep>(in.Read(strip.begin, strip.width, room), scaled, strip, add_zero);
    if (out.direct == nullptr) out.Write(scaled, strip.begin, strip.width);
  }
}

template <class Convention, class Codes>
QUANTMATH_DETAIL_OWN_FRAME void QuantizeToIntegers(const Source<float>& values, Codes& codes,
                                                   Layout layout, TensorParams params,
                                                   Limits limits) {
  void (*quantize)(const float*, void*, const TensorTile&, Limits) noexcept = nullptr;
  detail::VisitElement(codes, [&](auto code) {
    using Code = decltype(code);
    if constexpr (kIsInteger<Code> && Supports<Convention>(EveryCodeOf<Code>()))
      quantize = QuantizeTile<Convention, float, Code>;
  });
  auto* out = static_cast<char*>(detail::EnforceWritable("codes", codes));
  const Untyped array = detail::UntypedInput(codes);
  if (values.direct != nullptr && IsAligned(array)) {
    for (Walk walk(layout, params); !walk.IsDone();)
      quantize(values.direct, out, walk.Next(), limits);
    return;
  }
  for (Walk walk(layout, params, Walk::Tiles::Strips); !walk.IsDone();) {
    const TensorTile tile = walk.Next();
    const CodeStrip strip(array, tile);
    float floats[kStripLength + kWholeBytes];
    std::int32_t aligned[kStripLength];
    const float* in =
        values.Read(tile.begin, tile.width, floats + strip.local.begin) - strip.local.begin;
    if (IsAligned(array)) {
      quantize(in, out + strip.offset, strip.local, limits);
    } else {
      quantize(in, aligned, strip.local, limits);
      std::memcpy(out + strip.offset, aligned, strip.bytes);
    }
  }
}

template <class Codes>
QUANTMATH_DETAIL_OWN_FRAME void DequantizeIntegers(const Codes& codes, const Sink& values,
                                                   Layout layout, TensorParams params) {
  void (*dequantize)(const void*, float*, const TensorTile&) noexcept = nullptr;
  detail::VisitElement(codes, [&](auto code) {
    if constexpr (kIsInteger<decltype(code)>) dequantize = DequantizeTile<decltype(code), float>;
  });
  const Untyped array = detail::UntypedInput(codes);
  if (values.direct != nullptr && IsAligned(array)) {
    for (Walk walk(layout, params); !walk.IsDone();)
      dequantize(array.data(), values.direct, walk.Next());
    return;
  }
  for (Walk walk(layout, params, Walk::Tiles::Strips); !walk.IsDone();) {
    const TensorTile tile = walk.Next();
    const CodeStrip strip(array, tile);
    float floats[kStripLength + kWholeBytes];
    std::int32_t aligned[kStripLength];
    const void* in = static_cast<const char*>(array.data()) + strip.offset;
    if (!IsAligned(array)) in = std::memcpy(aligned, in, strip.bytes);
    dequantize(in, floats, strip.local);
    values.Write(floats + strip.local.begin, tile.begin, tile.width);
  }
}

/// With one scale there is no Walk, and strips are this short, so that a call stays under 4 KB of
/// stack.
inline constexpr std::size_t kShortStrip = Min<std::size_t>(kStripLength, 512);

/// Requires parameters that are uniform.
inline QuantizationParams OnlyParams(TensorParams params) noexcept {
  QuantizationParams only{0.0f, 0};
  only.scale = LoadNumber(params.scales.Read(0, 1, &only.scale));
  if (!params.zero_points.array.empty())
    only.zero_point = LoadNumber(params.zero_points.Read(0, 1, &only.zero_point));
  return only;
}

template <Step kStep>
void ScaleFloats(const Source<float>& in, const Sink& out, Layout layout, TensorParams params) {
  if (!params.IsUniform()) return ScaleStrips<kStep>(in, out, layout, params);
  const float scale = OnlyParams(params).scale;
  const std::size_t step = out.direct != nullptr ? kStripLength : kShortStrip;
  for (std::size_t first = 0, count = layout.Count(); first < count; first += step) {
    const TensorTile strip{first, 1, Min(step, count - first), 0, step, {&scale, nullptr}};
    float room[kShortStrip];
    float* scaled = out.direct != nullptr ? out.direct + first : room;
    kernels::ScaleRow<kStep>(in.Read(first, strip.width, scaled), scaled, strip,
                             AddsZero<kStep>(out));
    if (out.direct == nullptr) out.Write(scaled, first, strip.width);
  }
}

template <class Convention, class Code>
QUANTMATH_DETAIL_OWN_FRAME void QuantizeShortStrips(const Source<float>& values, Code* codes,
                                                    std::size_t count, QuantizationParams params,
                                                    Limits limits) noexcept {
  for (std::size_t first = 0; first < count; first += kShortStrip) {
    const std::size_t size = Min(kShortStrip, count - first);
    float room[kShortStrip];
    kernels::Quantize<Convention>(values.Read(first, size, room), codes + UnitsFor<Code>(first), 0,
                                  size, params, limits);
  }
}

template <class Code>
QUANTMATH_DETAIL_OWN_FRAME void DequantizeShortStrips(const Code* codes, const Sink& values,
                                                      std::size_t count,
                                                      QuantizationParams params) noexcept {
  for (std::size_t first = 0; first < count; first += kShortStrip) {
    const std::size_t size = Min(kShortStrip, count - first);
    float room[kShortStrip];
    kernels::Dequantize(codes + UnitsFor<Code>(first), room, 0, size, params);
    values.Write(room, first, size);
  }
}

// These two require valid arguments, but for an output that is const.

template <class Convention, class Codes>
void QuantizeUntyped(const Source<float>& values, Codes& codes, Layout layout, TensorParams params,
                     AnyBounds bounds) {
  if constexpr (kTakesStrips<Codes>) {
    if (detail::HoldsFloatCodes(codes))
      return ScaleFloats<kStepOf<Convention>>(
          values, detail::EnforceSink("codes", codes, bounds.overflow), layout, params);
  } else if (values.is_narrow && params.IsUniform()) {
    return QuantizeShortStrips<Convention>(values, detail::Output(codes).data(), layout.Count(),
                                           OnlyParams(params), bounds.limits);
  }
  if constexpr (!kIsNarrow<ElementOf<Codes>>)
    detail::QuantizeToIntegers<Convention>(values, codes, layout, params, bounds.limits);
}

template <class Codes>
void DequantizeUntyped(const Codes& codes, const Sink& values, Layout layout, TensorParams params) {
  if constexpr (kTakesStrips<const Codes>) {
    if (detail::HoldsFloatCodes(codes))
      return ScaleFloats<Step::Multiply>(detail::SourceOf<float>(codes), values, layout, params);
  } else if (values.array.bits <= 8 && params.IsUniform()) {
    return DequantizeShortStrips(detail::Input(codes).data(), values, layout.Count(),
                                 OnlyParams(params));
  }
  if constexpr (!kIsNarrow<ElementOf<const Codes>>)
    detail::DequantizeIntegers(codes, values, layout, params);
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
