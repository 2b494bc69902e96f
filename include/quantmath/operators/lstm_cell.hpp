// ops::LstmCell: one step of TFLite's integer UNIDIRECTIONAL_SEQUENCE_LSTM, after its dot products.
//
//     cell   = forget_gate * cell + input_gate * cell_gate
//     hidden = output_gate * tanh(cell)
//
// The cell gate is the tanh of its sum, and the other gates are the logistic function of theirs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "quantmath/operators/detail/lstm_loops.hpp"
#include "quantmath/operators/detail/operator_bases.hpp"
#include "quantmath/operators/fixed_point_int16.hpp"

namespace quantmath {
namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

struct LstmDefinition {
  static constexpr int kGateIntegerBits = 3;

  template <class Check>
  static constexpr LstmDefinition Make(Check& check, float cell_scale, float cell_clip,
                                       QuantizationParams output) {
    constexpr Limits kType = LimitsOf<std::int8_t>();
    const Decomposed scale = Decompose(cell_scale);
    const int fraction_bits = -scale.exponent - Format<float>::kFractionBits;
    if (!check(!HasSignBit(cell_scale) && scale.significand == Format<float>::kLeadingOne &&
                   Contains({9, 15}, fraction_bits),
               ErrorCode::BadScale, "cell_scale", " is ", cell_scale,
               "; it must be a power of two from 2^-15 to 2^-9") ||
        !check(IsFiniteAndNotNegative(cell_clip), ErrorCode::BadLimits, "cell_clip", " is ",
               cell_clip, "; it must be finite and not negative, or 0 for none") ||
        !CheckParams(check, output, kType, kOutputNames)) {
      return {};
    }
    const auto clip = static_cast<std::int32_t>(
        Min<double>(Quotient(ToDouble(cell_clip), ToDouble(cell_scale)), INT16_MAX));
    return {fraction_bits,
            clip > 0 ? Limits{-clip, clip} : LimitsOf<std::int16_t>(),
            {MakeRatio(check, 0x1p-30f, 1, output.scale, Precision::Float, "2^-30 / output.scale"),
             output.zero_point, kType}};
  }

  /// The next cell before its limits, from gates with 15 fraction bits; also lane by lane.
  template <class Int>
  [[nodiscard]] QUANTMATH_DETAIL_FORCED constexpr Int NextCell(Int cell, Int input_gate,
                                                               Int forget_gate,
                                                               Int cell_gate) const noexcept {
    return DivideByPOTTiesAway(forget_gate * cell, 15) +
           DivideByPOTTiesAway(input_gate * cell_gate, 30 - fraction_bits);
  }

  /// Updates one unit.
  void Step(const LstmArrays& arrays, std::size_t unit) const noexcept {
    using Functions = ShortFunctions<OneShort>;
    constexpr Limits kShort = LimitsOf<std::int16_t>();
    const auto sum = [&](std::size_t gate) {
      const std::size_t i = gate * arrays.units + unit;
      return Saturate(std::int64_t{Saturate(arrays.from_input[i], kShort)} + arrays.from_hidden[i],
                      kShort);
    };
    const auto logistic = [](std::int32_t x) { return Functions::Logistic(x, kGateIntegerBits); };
    const std::int32_t cell =
        Saturate(NextCell<std::int32_t>(arrays.cell[unit], logistic(sum(0)), logistic(sum(1)),
                                        Functions::Tanh(sum(2), kGateIntegerBits)),
                 cell_limits);
    const std::int32_t hidden = logistic(sum(3)) * Functions::Tanh(cell, 15 - fraction_bits);
    arrays.cell[unit] = static_cast<std::int16_t>(cell);
    arrays.hidden[unit] = static_cast<std::int8_t>(Requantized(hidden, output, kDoubleRounding));
  }

  int fraction_bits;  ///< Of the cell.
  Limits cell_limits;
  OutputStage<> output;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

namespace ops {
inline namespace QUANTMATH_DETAIL_TARGET {

/// For an LSTM with int8_t input and output, and no peepholes, projection or layer normalization.
class LstmCell {
 public:
  /// `cell_scale` is a power of two from 2^-15 to 2^-9. A `cell_clip` of 0 clips nothing.
  constexpr LstmCell(float cell_scale, float cell_clip, QuantizationParams output)
      : definition_(detail::LstmDefinition::Make(detail::kEnforce, cell_scale, cell_clip, output)) {
  }

  [[nodiscard]] static constexpr ErrorCode Validate(float cell_scale, float cell_clip,
                                                    QuantizationParams output) noexcept {
    detail::Verdict verdict;
    detail::LstmDefinition::Make(verdict, cell_scale, cell_clip, output);
    return verdict.Code();
  }

  /// Takes one step for one row of the batch: it updates `cell`, and writes `hidden`.
  ///
  /// `from_input` and `from_hidden` are the two dot products of each gate, requantized to int32_t
  /// with the scale 2^-12. They hold all units of the input gate, then of the forget, cell and
  /// output gates, so they are four times as long as the other two.
  template <int = 0>  // A template, so that its kernels are compiled only if it is called.
  void Apply(ArrayArg<const std::int32_t> from_input, ArrayArg<const std::int32_t> from_hidden,
             ArrayArg<std::int16_t> cell, ArrayArg<std::int8_t> hidden) const {
    using detail::CheckSize, detail::EnforceApart, detail::kEnforce;
    detail::CheckPointer(kEnforce, "cell", cell);
    CheckSize(kEnforce, "hidden", hidden, cell.size(), ", like cell");
    CheckSize(kEnforce, "from_input", from_input, 4 * cell.size(), ", four times that of cell");
    CheckSize(kEnforce, "from_hidden", from_hidden, 4 * cell.size(), ", four times that of cell");
    detail::CheckRowMajor(kEnforce, "from_input", from_input, cell.size());
    detail::CheckRowMajor(kEnforce, "from_hidden", from_hidden, cell.size());
    EnforceApart("cell", cell, "hidden", hidden);
    EnforceApart("from_input", from_input, "cell", cell);
    EnforceApart("from_input", from_input, "hidden", hidden);
    EnforceApart("from_hidden", from_hidden, "cell", cell);
    EnforceApart("from_hidden", from_hidden, "hidden", hidden);
    detail::kernels::StepLstm(
        {from_input.data(), from_hidden.data(), cell.data(), hidden.data(), cell.size()},
        definition_);
  }

 private:
  detail::LstmDefinition definition_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace ops
}  // namespace quantmath
