// Requantizing accumulators that are still in the registers of a matrix multiplication.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/requantize/detail/panel.hpp"
#include "quantmath/requantize/requantizer.hpp"

namespace quantmath {

/// kChannels neighbouring channels of a Requantizer to int8_t or uint8_t, prepared once. Make one
/// for each panel of a layer, and keep them where you like: it is trivially copyable, views
/// nothing, and is the same type in every file. Store gives the bits of Requantizer::Apply, inlined
/// and unchecked, on the back end of the file that calls it.
template <class Code, std::size_t kChannels, class Rule = DoubleRounding>
class Epilogue {
  static_assert(detail::kIsByteCode<Code> && kChannels > 0,
                "quantmath: use int8_t or uint8_t codes and at least one channel for an Epilogue");

 public:
  /// Room for one that is assigned later. It must not be used before.
  Epilogue() = default;

  /// `first_channel` must be one of the layer's. Channels beyond the last give the zero point.
  QUANTMATH_DETAIL_MEMBER explicit Epilogue(const Requantizer<Code, Rule>& requantizer,
                                            std::size_t first_channel = 0)
      : panel_{} {
    detail::FillPanel(panel_, detail::LayerAccess::Of(requantizer), first_channel);
  }

  /// Writes kRows rows of kChannels codes, which start `stride` apart. A row of `sums` is that many
  /// int32 accumulators, in any type that holds them: int32_t, int32x4_t, __m128i or __m256i.
  template <class Register, std::size_t kRows, std::size_t kColumns>
  QUANTMATH_DETAIL_FORCED void Store(const Register (&sums)[kRows][kColumns], Code* codes,
                                     std::size_t stride) const noexcept {
    static_assert(
        sizeof(sums[0]) == kChannels * sizeof(std::int32_t) && !std::is_floating_point_v<Register>,
        "quantmath: give each row an int32 accumulator for each channel of the Epilogue");
    using Registers = detail::kernels::PanelRegisters<Code, kChannels, Rule>;
    if constexpr (Registers::kSupports) {
      if (Registers::Accepts(panel_)) return Registers::Store(panel_, sums, codes, stride);
    }
    Register copies[kRows][kColumns];  // Only these have their address taken.
    QUANTMATH_DETAIL_UNROLL_TILE
    for (std::size_t i = 0; i < kRows * kColumns; ++i)
      copies[i / kColumns][i % kColumns] = sums[i / kColumns][i % kColumns];
    detail::StoreFromMemory<kRows>(panel_, copies, codes, stride);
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
  detail::Panel<Code, kChannels, Rule> panel_;
};

}  // namespace quantmath
