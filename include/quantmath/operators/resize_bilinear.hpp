// ops::ResizeBilinear, as TFLite's reference kernel and XNNPACK compute RESIZE_BILINEAR.
//
// Along each axis, an output lies between two inputs, which get whole weights that add up to a
// power of two. Its code is the exact sum of four raw codes, each times both its weights, rounded
// once. So no scale is needed. The runtimes differ in how they find the weights, and in where ties
// go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/detail/resize_loops.hpp"

namespace quantmath {

/// Where the outputs of a resize lie among its inputs.
enum class Sampling {
  Plain,         ///< The first pixels coincide, and a step is the ratio of the sizes.
  AlignCorners,  ///< The first pixels coincide, and so do the last: `align_corners`.
  HalfPixel,     ///< The outer edges of the images coincide: `half_pixel_centers`.
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The sizes along one axis. One step of the output is `span / steps` of the input's.
struct ResizedAxis {
  std::int32_t inputs, outputs;
  Sampling sampling;
  bool is_aligned = sampling == Sampling::AlignCorners && outputs > 1;
  std::int32_t span = is_aligned ? inputs - 1 : inputs;
  std::int32_t steps = is_aligned ? outputs - 1 : outputs;
};

/// TFLite's. The step is rounded to 1,024ths, so its error grows along the axis. Where that takes a
/// position beyond the last input, TFLite reads on; here it is clamped.
struct TfLiteAxis : ResizedAxis {
  static constexpr int kWeightBits = 10;
  static constexpr bool kTiesGoUp = false;

  [[nodiscard]] Tap At(std::int32_t i) const noexcept {
    const std::int32_t position = Clamp<std::int32_t>(i * step + start, 0, 1024 * (inputs - 1));
    return {position >> 10, Min<std::int32_t>((position >> 10) + 1, inputs - 1), position & 1023};
  }

  std::int32_t step = (1024 * span + steps / 2) / steps;
  std::int32_t start = sampling == Sampling::HalfPixel ? step / 2 - 512 : 0;
};

/// XNNPACK's. The position is a float, and only its fraction is rounded.
struct XnnpackAxis : ResizedAxis {
  static constexpr int kWeightBits = 11;
  static constexpr bool kTiesGoUp = true;

  [[nodiscard]] Tap At(std::int32_t i) const noexcept {
    float position = Product(static_cast<float>(i), step);
    if (sampling == Sampling::HalfPixel) position = Sum(position, start);
    position = Clamp(position, 0.0f, static_cast<float>(inputs - 1));
    const auto lower = static_cast<std::int32_t>(position);
    const float fraction = Difference(position, static_cast<float>(lower));
    return {lower, Min<std::int32_t>(lower + 1, inputs - 1),
            Saturate(Even(Product(fraction, 2048.0f)))};
  }

  float step = Quotient(static_cast<float>(span), static_cast<float>(steps));
  float start = Difference(Product(0.5f, step), 0.5f);
};

template <class Check>
bool CheckImageSize(Check& check, const char* name, const ShapeArg& size) {
  if (!size.CheckReadable(check, name) ||
      !check(size.Rank() == 2, ErrorCode::BadShape, name, " has ", size.Rank(),
             " numbers; it must be {height, width}")) {
    return false;
  }
  const auto is_valid = [&](std::size_t axis) {
    return check(!size[axis].negative && size[axis].magnitude - 1 < 65536, ErrorCode::BadShape,
                 Name(name, axis), " is ", size[axis], "; it must be in ", Limits{1, 65536});
  };
  return is_valid(0) && is_valid(1);
}

/// TFLite's kernel for uint8 works in float. That is exact only if a step has few bits.
constexpr bool IsExactInFloat(const ResizedAxis& axis) noexcept {
  for (int halvings = 0; halvings <= 5; ++halvings) {
    if (axis.span << halvings == axis.steps) return true;
  }
  return axis.span == 0;
}

template <class Axis>
struct Resize {
  template <class T, class Check>
  static Resize Make(Check& check, const ShapeArg& input_size, const ShapeArg& output_size,
                     Sampling sampling) {
    const bool is_valid = CheckImageSize(check, "input_size", input_size) &&
                          CheckImageSize(check, "output_size", output_size) &&
                          check(sampling >= Sampling::Plain && sampling <= Sampling::HalfPixel,
                                ErrorCode::BadType, "sampling", " is ", static_cast<int>(sampling),
                                "; it must be Plain, AlignCorners or HalfPixel");
    const auto along = [&](std::size_t axis) {
      if (!is_valid) return Axis{{1, 1, sampling}};
      return Axis{{static_cast<std::int32_t>(input_size[axis].magnitude),
                   static_cast<std::int32_t>(output_size[axis].magnitude), sampling}};
    };
    const Resize resize{along(0), along(1)};
    if constexpr (std::is_same_v<T, std::uint8_t> && std::is_same_v<Axis, TfLiteAxis>) {
      check((resize.rows.inputs == 1 && resize.columns.inputs == 1) ||
                (IsExactInFloat(resize.rows) && IsExactInFloat(resize.columns)),
            ErrorCode::BadShape, "input_size ", input_size, " and output_size ", output_size,
            " are not provided for uint8_t with TfLite, whose kernel works in float; each step of "
            "the output must be 1, 1/2, and so on to 1/32 of the input's");
    }
    return resize;
  }

  /// The code between the four: `above` and `below` each have the left one and then the right.
  static std::int32_t Blend(const std::int32_t (&above)[2], const std::int32_t (&below)[2],
                            std::int32_t down, std::int32_t right) noexcept {
    constexpr std::int64_t kOne = 1 << Axis::kWeightBits;
    const auto across = [=](const std::int32_t* pair) {
      return pair[0] * (kOne - right) + std::int64_t{pair[1]} * right;
    };
    const std::int64_t total = across(above) * (kOne - down) + across(below) * down;
    return static_cast<std::int32_t>(Axis::kTiesGoUp
                                         ? DivideByPOTTiesUp(total, 2 * Axis::kWeightBits)
                                         : DivideByPOTTiesAway(total, 2 * Axis::kWeightBits));
  }

  Axis rows, columns;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// Resizes images of int8_t or uint8_t codes, or with TfLite also int16_t. For uint8_t with TfLite,
/// it refuses the sizes at which that kernel's bits depend on its float arithmetic.
template <class T, class Runtime = TfLite>
class ResizeBilinear {
  static_assert(detail::kIsOperatorCode<T>,
                "quantmath: use int8_t, uint8_t or int16_t for ResizeBilinear");
  static_assert(!detail::AssertRuntimeFor<Runtime, T>() || !std::is_same_v<Runtime, Onnx>,
                "quantmath: ONNX Runtime's Resize is not provided; name TfLite or Xnnpack");
  using Definition = detail::Resize<std::conditional_t<std::is_same_v<Runtime, Xnnpack>,
                                                       detail::XnnpackAxis, detail::TfLiteAxis>>;

 public:
  /// Each size is {height, width}, from 1 to 65,536.
  ResizeBilinear(ShapeArg input_size, ShapeArg output_size, Sampling sampling)
      : definition_(
            Definition::template Make<T>(detail::kEnforce, input_size, output_size, sampling)) {}

  [[nodiscard]] static ErrorCode Validate(ShapeArg input_size, ShapeArg output_size,
                                          Sampling sampling) noexcept {
    detail::Verdict verdict;
    Definition::template Make<T>(verdict, input_size, output_size, sampling);
    return verdict.Code();
  }

  /// `in` holds any number of whole images of height x width x channels codes, and `out` as many.
  /// They must be apart.
  template <class CodesIn = detail::NotAnArray, class CodesOut = detail::NotAnArray>
  void Apply(const CodesIn& in, CodesOut&& out, SizeArg channels) const {
    if constexpr (detail::AssertUnaryArrays<T, T, CodesIn, CodesOut>())
      ApplyTo(detail::Input(in), detail::Output(out), channels);
  }

 private:
  void ApplyTo(detail::View<const T> in, detail::View<T> out, SizeArg channels) const {
    using detail::kEnforce;
    const auto& [rows, columns] = definition_;
    detail::CheckPointer(kEnforce, "in", in);
    detail::CheckPointer(kEnforce, "out", out);
    kEnforce(!channels.negative && channels.magnitude != 0, ErrorCode::BadShape, "channels", " is ",
             channels, "; it must be positive");
    const auto images_in = [&](const char* name, std::uint64_t size, std::int64_t height,
                               std::int64_t width) {
      const auto pixels = static_cast<std::uint64_t>(height * width);
      kEnforce(size % channels.magnitude == 0 && size / channels.magnitude % pixels == 0,
               ErrorCode::SizeMismatch, name, " has size ", size, "; it must hold whole images of ",
               height, " x ", width, " x ", channels);
      return static_cast<std::size_t>(size / channels.magnitude / pixels);
    };
    const std::size_t images = images_in("in", in.size(), rows.inputs, columns.inputs);
    const std::size_t room = images_in("out", out.size(), rows.outputs, columns.outputs);
    kEnforce(room == images, ErrorCode::SizeMismatch, "out", " has room for ", room,
             " images; it must have room for ", images, ", like in");
    const auto depth = static_cast<std::size_t>(channels.magnitude);
    for (const std::size_t row_length : {depth, depth * static_cast<std::size_t>(columns.inputs)})
      detail::CheckRowMajor(kEnforce, "in", in, row_length);
    for (const std::size_t row_length : {depth, depth * static_cast<std::size_t>(columns.outputs)})
      detail::CheckRowMajor(kEnforce, "out", out, row_length);
    detail::EnforceApart("in", in, "out", out);
    detail::ResizeImages(in.data(), out.data(), images, depth, definition_);
  }

  Definition definition_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
