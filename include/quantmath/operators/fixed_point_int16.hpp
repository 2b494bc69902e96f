// gemmlowp's logistic function and tanh on 16-bit fixed-point numbers, which an LSTM's gates use.
// They take the steps of fixed_point.hpp at half the width, and are not ops::Logistic and
// ops::Tanh.
//
// A number with I integer bits means raw / 2^(15 - I). Results have none, so 1 is INT16_MAX.
#pragma once

#include <cstdint>

#include "quantmath/core/rounding.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The arithmetic on one such number. The LSTM's loop has the same on a register of them.
struct OneShort {
  using Number = std::int32_t;
  static constexpr Number Fill(std::int32_t a) noexcept { return a; }
  /// The integer bits add up. Ties go up.
  static constexpr Number Times(Number a, Number b) noexcept { return (a * b + (1 << 14)) >> 15; }
  static constexpr Number SaturatedSum(Number a, Number b) noexcept {
    return Clamp<Number>(a + b, INT16_MIN, INT16_MAX);
  }
};

template <class Arithmetic>
struct ShortFunctions : Arithmetic {
  using Arithmetic::Fill, Arithmetic::Times, Arithmetic::SaturatedSum;
  using Number = typename Arithmetic::Number;

  /// e^-|value|. It is split into a rest in [-1/4, 0), for Taylor's series around -1/8, and whole
  /// quarters, each bit of which is a factor. Takes at most 7 integer bits. For 0 it is wrong,
  /// and the callers have their own result.
  QUANTMATH_DETAIL_FORCED static constexpr Number ExpOfMinus(Number value,
                                                             int integer_bits) noexcept {
    constexpr std::int32_t kThird = 10923;
    constexpr std::int32_t kExpOfMinusEighth = 28918;
    const Number negative = value > 0 ? -Max(value, Fill(0)) : value;
    const int quarter_bits = 13 - integer_bits;
    const Number x = ((negative & Fill((1 << quarter_bits) - 1)) << integer_bits) - 4096;
    const Number square = Times(x, x);
    const Number high_powers = ((Times(square, square) + 2) >> 2) + Times(square, x);
    const Number beyond_x = (Times(high_powers, Fill(kThird)) + square + 1) >> 1;
    Number result =
        SaturatedSum(Fill(kExpOfMinusEighth), Times(x + beyond_x, Fill(kExpOfMinusEighth)));

    const Number quarters = ~(negative >> quarter_bits);
    const auto times_if = [&](int bit, std::int32_t factor) {
      if (bit < integer_bits + 2)
        result = (quarters & Fill(1 << bit)) == 0 ? result : Times(result, Fill(factor));
    };
    times_if(0, 25520);  // e^(-1/4), then e^(-1/2), and so on.
    times_if(1, 19875);
    times_if(2, 12055);
    times_if(3, 4435);
    times_if(4, 600);
    times_if(5, 11);
    return integer_bits < 5 ? result : quarters < 64 ? result : Fill(0);
  }

  /// 2 / (1 + value) with two integer bits, by three of Newton's steps. Requires value >= 0.
  QUANTMATH_DETAIL_FORCED static constexpr Number TwoOverOnePlus(Number value) noexcept {
    const Number divisor = (value >> 1) + 16384;
    Number x = 23130 + Times(divisor, Fill(-15420));  // 48/17 - 32/17 * divisor
    for (int step = 0; step < 3; ++step) x += 4 * Times(x, 8192 - Times(divisor, x));
    return x;
  }

  QUANTMATH_DETAIL_FORCED static constexpr Number Logistic(Number value,
                                                           int integer_bits) noexcept {
    const Number half = TwoOverOnePlus(ExpOfMinus(value, integer_bits));
    const Number upper = SaturatedSum(half, half);
    return value > 0 ? upper : value < 0 ? INT16_MAX - upper : Fill(16384);
  }

  /// tanh |x| = 2 / (1 + e^(-2 |x|)) - 1. One more integer bit doubles x.
  QUANTMATH_DETAIL_FORCED static constexpr Number Tanh(Number value, int integer_bits) noexcept {
    const Number half = 2 * (TwoOverOnePlus(ExpOfMinus(value, integer_bits + 1)) - 8192);
    const Number magnitude = SaturatedSum(half, half);
    return value > 0 ? magnitude : value < 0 ? -magnitude : Fill(0);
  }
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
