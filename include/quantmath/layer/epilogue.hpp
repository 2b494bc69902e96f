// Requantizing accumulators that are still in the registers of a matrix multiplication.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/kernels/plain_epilogue.hpp"
#include "quantmath/lanes/epilogue.hpp"
#include "quantmath/layer/requantizer.hpp"

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// kChannels neighbouring channels of a Requantizer to int8_t or uint8_t, prepared for this file's
/// back end. Make one for each panel of a layer, and keep them where you like: it is trivially
/// copyable, and views nothing. Store gives the bits of Requantizer::Apply, inlined and unchecked.
template <class Code, std::size_t kChannels, class Rule = DoubleRounding>
class Epilogue {
  static_assert(detail::kIsByteCode<Code> && kChannels > 0,
                "quantmath: use int8_t or uint8_t codes and at least one channel for an Epilogue");
  using Registers = detail::kernels::ChannelRegisters<Rule, Code, kChannels>;

 public:
  /// Room for one that is assigned later. It must not be used before.
  Epilogue() = default;

  /// `first_channel` must be one of the layer's. Channels beyond the last give the zero point.
  explicit Epilogue(const Requantizer<Code, Rule>& requantizer, std::size_t first_channel = 0)
      : multipliers_{}, bias_{}, registers_{} {
    const auto& layer = detail::LayerAccess::Of(requantizer);
    const std::size_t count = detail::IsUniform(layer.channels) ? SIZE_MAX : layer.channels.count;
    detail::kEnforce(first_channel < count, ErrorCode::SizeMismatch, "first_channel", " is ",
                     first_channel, "; it must be below the ", count, " channels");
    zero_point_ = layer.zero_point;
    limits_ = layer.limits;
    for (std::size_t c = 0; c < detail::Min(kChannels, count - first_channel); ++c) {
      multipliers_[c] = detail::MultiplierOf(layer.channels, first_channel + c);
      bias_[c] = detail::BiasOf(layer.channels, first_channel + c);
    }
    stays_in_registers_ = Registers::kServes;
    if constexpr (Registers::kServes) {
      for (const auto multiplier : multipliers_)
        stays_in_registers_ = stays_in_registers_ && Registers::Covers(multiplier);
      registers_ = Registers(multipliers_, bias_, zero_point_, limits_);
    }
  }

  /// Writes kRows rows of kChannels codes, which start `stride` apart. A row of `sums` is that many
  /// int32 accumulators, in any type that holds them: int32_t, int32x4_t, __m128i or __m256i.
  template <class Register, std::size_t kRows, std::size_t kColumns>
  QUANTMATH_DETAIL_FORCED void Store(const Register (&sums)[kRows][kColumns], Code* codes,
                                     std::size_t stride) const noexcept {
    static_assert(
        sizeof(sums[0]) == kChannels * sizeof(std::int32_t) && !std::is_floating_point_v<Register>,
        "quantmath: give each row an int32 accumulator for each channel of the Epilogue");
    if constexpr (Registers::kServes) {
      if (stays_in_registers_) return registers_.Store(sums, codes, stride);
    }
    Register copies[kRows][kColumns];  // Only these have their address taken.
    QUANTMATH_DETAIL_UNROLL_TILE
    for (std::size_t i = 0; i < kRows * kColumns; ++i)
      copies[i / kColumns][i % kColumns] = sums[i / kColumns][i % kColumns];
    StoreFromMemory<kRows>(copies, codes, stride);
  }

  /// The same at the edge of a matrix: writes at most `rows` rows and `columns` columns.
  template <class Register, std::size_t kRows, std::size_t kColumns>
  QUANTMATH_DETAIL_FORCED void Store(const Register (&sums)[kRows][kColumns], Code* codes,
                                     std::size_t stride, std::size_t rows,
                                     std::size_t columns) const noexcept {
    const bool is_whole = rows >= kRows && columns >= kChannels;
    Code tile[kRows * kChannels];
    Store(sums, is_whole ? codes : tile, is_whole ? stride : kChannels);
    for (std::size_t row = 0; !is_whole && columns != 0 && row < detail::Min(rows, kRows); ++row)
      std::memcpy(codes + row * stride, tile + row * kChannels, detail::Min(columns, kChannels));
  }

 private:
  template <std::size_t kRows>
  QUANTMATH_DETAIL_KERNEL void StoreFromMemory(const void* sums, Code* codes,
                                               std::size_t stride) const noexcept {
    std::int32_t words[kRows * kChannels];
    std::memcpy(words, sums, sizeof(words));
    const detail::Channels<detail::MultiplierFor<Rule>, std::int32_t> channels{
        kChannels, multipliers_, nullptr, nullptr, {}, bias_, false};
    detail::kernels::RequantizeTile<Rule>(
        detail::Tile<std::int32_t, Code>{words, kChannels, codes, stride, kRows, kChannels, 0},
        channels, zero_point_, limits_);
  }

  detail::MultiplierFor<Rule> multipliers_[Registers::kPadded];
  std::int32_t bias_[Registers::kPadded];
  std::int32_t zero_point_;
  Limits limits_;
  bool stays_in_registers_;
  Registers registers_;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
