// The narrow floats by a list of their values, in double. It shares no code with quantmath.
#pragma once

#include "support/oracle.hpp"

namespace oracle {

class Narrow {
 public:
  enum class Kind { Finite, Fn, Ieee, Fnuz };

  Narrow(int bits, int fraction_bits, int bias, int largest, Kind kind)
      : sign_(1 << (bits - 1)), largest_(largest), kind_(kind) {
    // It goes one beyond the largest, where overflow starts.
    for (int code = 0; code <= largest + 1; ++code) {
      const int exponent = code >> fraction_bits;
      const double fraction = std::ldexp(code % (1 << fraction_bits), -fraction_bits);
      levels_.push_back(exponent == 0 ? std::ldexp(fraction, 1 - bias)
                                      : std::ldexp(1 + fraction, exponent - bias));
    }
  }

  [[nodiscard]] double Largest() const { return levels_[levels_.size() - 2]; }
  [[nodiscard]] const std::vector<double>& Levels() const { return levels_; }

  [[nodiscard]] std::int32_t Encode(double value,
                                    qm::Overflow overflow = qm::Overflow::Saturate) const {
    const int sign = std::signbit(value) ? sign_ : 0;
    if (std::isnan(value))
      return kind_ == Kind::Finite ? 0 : kind_ == Kind::Fnuz ? 0x80 : 0x7F | sign;
    const double size = std::fabs(value);
    const auto above = std::upper_bound(levels_.begin(), levels_.end() - 1, size);
    int code = static_cast<int>(above - levels_.begin());
    const double middle = (above[-1] + above[0]) / 2;
    if (size < middle || (size == middle && code % 2 == 1)) --code;
    if (overflow == qm::Overflow::Saturate || kind_ == Kind::Finite)
      code = std::min(code, largest_);
    return code == 0 && kind_ == Kind::Fnuz ? 0 : code | sign;
  }

  [[nodiscard]] double Decode(int code) const {
    if (kind_ == Kind::Fnuz && code == 0x80) return static_cast<double>(NaN());
    const int size = code % sign_;
    const double value = size <= largest_ ? levels_[static_cast<std::size_t>(size)]
                         : kind_ == Kind::Ieee && size == largest_ + 1 ? HUGE_VAL
                                                                       : static_cast<double>(NaN());
    return std::copysign(value, (code & sign_) != 0 ? -1.0 : 1.0);
  }

 private:
  int sign_, largest_;
  Kind kind_;
  std::vector<double> levels_;
};

inline Narrow NarrowOf(qm::Float8E4M3 /*code*/) { return {8, 3, 7, 0x7E, Narrow::Kind::Fn}; }
inline Narrow NarrowOf(qm::Float8E5M2 /*code*/) { return {8, 2, 15, 0x7B, Narrow::Kind::Ieee}; }
inline Narrow NarrowOf(qm::Float8E4M3Fnuz /*code*/) { return {8, 3, 8, 0x7F, Narrow::Kind::Fnuz}; }
inline Narrow NarrowOf(qm::Float8E5M2Fnuz /*code*/) { return {8, 2, 16, 0x7F, Narrow::Kind::Fnuz}; }
inline Narrow NarrowOf(qm::Float6E2M3 /*code*/) { return {6, 3, 1, 0x1F, Narrow::Kind::Finite}; }
inline Narrow NarrowOf(qm::Float6E3M2 /*code*/) { return {6, 2, 3, 0x1F, Narrow::Kind::Finite}; }
inline Narrow NarrowOf(qm::Float4x2 /*code*/) { return {4, 1, 1, 7, Narrow::Kind::Finite}; }

}  // namespace oracle

#define EVERY_FLOAT_CODE                                                                  \
  qm::Float8E4M3, qm::Float8E5M2, qm::Float8E4M3Fnuz, qm::Float8E5M2Fnuz, qm::Float6E2M3, \
      qm::Float6E3M2, qm::Float4x2

/// Within two floats of a level of the format or of a tie between two, times the scale.
template <class Random>
float NearLevel(Random& random, const oracle::Narrow& format, double scale) {
  const std::vector<double>& levels = format.Levels();
  const std::size_t i = 1 + random.Below(levels.size() - 1);
  const double point = random.OneIn(4) ? levels[i - 1] : (levels[i - 1] + levels[i]) / 2;
  const auto value = static_cast<float>(oracle::Single(point * scale * random.Pick({1.0, -1.0})));
  return std::isnormal(value) && std::fabs(value) < 3e38f ? Nudged(value, random.In({-2, 2}))
                                                          : value;
}
