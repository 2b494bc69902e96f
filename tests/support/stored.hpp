// Arrays as a model file holds them: bytes at any alignment, with a type known at run time.
#pragma once

#include <cstring>

#include "support/guarded.hpp"
#include "support/random.hpp"

/// Bytes that end at a guard page, or one short of it and so misaligned.
class Stored {
 public:
  template <class T>
  Stored(const std::vector<T>& elements, std::size_t count, qm::DataType type, bool misaligned)
      : bytes_(elements.size() * sizeof(T)),
        count_(count),
        type_(type),
        pages_(bytes_ + 1),
        start_(pages_.End() - bytes_ - (misaligned ? 1 : 0)) {
    if (bytes_ != 0) std::memcpy(start_, elements.data(), bytes_);
  }

  [[nodiscard]] qm::AnySpan Any() const { return {start_, count_, type_}; }
  [[nodiscard]] qm::AnySpan Const() const {
    return {static_cast<const void*>(start_), count_, type_};
  }
  [[nodiscard]] std::vector<std::uint8_t> Bytes() const { return {start_, start_ + bytes_}; }

 private:
  std::size_t bytes_, count_;
  qm::DataType type_;
  GuardedPages pages_;
  unsigned char* start_;
};

inline constexpr qm::DataType kValueTypes[] = {qm::DataType::Float32, qm::DataType::Float16,
                                               qm::DataType::BFloat16};
inline constexpr qm::DataType kCodeTypes[] = {
    qm::DataType::QAsymmU8,  qm::DataType::QAsymmS8, qm::DataType::QSymmS8,  qm::DataType::QSymmS16,
    qm::DataType::QAsymmU16, qm::DataType::Int32,    qm::DataType::QAsymmU4, qm::DataType::QSymmS4,
    qm::DataType::QAsymmU2,  qm::DataType::QSymmS2};

/// The nearest value that the type holds.
inline float RoundedTo(qm::DataType type, float value) {
  if (type == qm::DataType::Float16) return qm::ToFloat(qm::ToFloat16(value));
  return type == qm::DataType::BFloat16 ? qm::ToFloat(qm::ToBFloat16(value)) : value;
}

inline Stored StoreValues(const std::vector<float>& values, qm::DataType type,
                          bool misaligned = false) {
  if (type == qm::DataType::Float32) return {values, values.size(), type, misaligned};
  std::vector<std::uint16_t> bits;
  for (const float value : values)
    bits.push_back(type == qm::DataType::Float16 ? qm::ToFloat16(value).bits
                                                 : qm::ToBFloat16(value).bits);
  return {bits, values.size(), type, misaligned};
}

inline Stored StoreCodes(const std::vector<std::int32_t>& codes, qm::DataType type,
                         bool misaligned = false) {
  const std::int32_t highest = qm::LimitsOf(type).max;
  if (highest <= 3) return {AsCodes<qm::UInt2x4>(codes), codes.size(), type, misaligned};
  if (highest <= 15) return {AsCodes<qm::UInt4x2>(codes), codes.size(), type, misaligned};
  if (highest <= 255) return {AsCodes<std::uint8_t>(codes), codes.size(), type, misaligned};
  if (highest <= 65535) return {AsCodes<std::uint16_t>(codes), codes.size(), type, misaligned};
  return {codes, codes.size(), type, misaligned};
}
