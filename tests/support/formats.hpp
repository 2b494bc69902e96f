// The narrow floats and block formats by the names that the data files give them.
#pragma once

#include <algorithm>
#include <map>

#include "support/common.hpp"

using Bytes = std::vector<std::uint8_t>;

/// Views bytes as narrow floats or codes.
template <class T, class Array>
auto ViewAs(Array& bytes) {
  return qm::Span(
      reinterpret_cast<std::conditional_t<std::is_const_v<Array>, const T, T>*>(bytes.data()),
      bytes.size());
}

template <class T>
std::vector<T> Times(std::size_t copies, const std::vector<T>& elements) {
  std::vector<T> all;
  while (copies-- > 0) all.insert(all.end(), elements.begin(), elements.end());
  return all;
}

inline std::vector<float> Padded(std::vector<float> values, std::size_t count) {
  values.resize(count);
  return values;
}

template <class T>
std::vector<T> Transposed(const std::vector<T>& matrix, std::size_t rows) {
  const std::size_t columns = matrix.size() / rows;
  std::vector<T> transposed(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i)
    transposed[i % columns * rows + i / columns] = matrix[i];
  return transposed;
}

/// The data files have one NaN for all.
inline std::vector<std::uint32_t> BitsWithOneNaN(const std::vector<float>& values) {
  std::vector<std::uint32_t> bits;
  for (const float value : values) bits.push_back(IsNaN(value) ? 0x7FC00000 : Bits(value));
  return bits;
}

/// Calls visit with a value of the named type, which for e2m1 is an Fp4.
template <class Fp4, class Visit>
void WithNarrowType(const std::string& name, Visit visit) {
  if (name == "e4m3fn") return visit(qm::Float8E4M3{});
  if (name == "e5m2") return visit(qm::Float8E5M2{});
  if (name == "e4m3fnuz") return visit(qm::Float8E4M3Fnuz{});
  if (name == "e5m2fnuz") return visit(qm::Float8E5M2Fnuz{});
  if (name == "e2m3") return visit(qm::Float6E2M3{});
  if (name == "e3m2") return visit(qm::Float6E3M2{});
  REQUIRE(name == "e2m1");
  visit(Fp4{});
}

/// QuantizeMx and DequantizeMx for one code type, on bytes.
struct MxFormat {
  std::size_t per_byte;
  std::size_t (*quantize)(const std::vector<float>& values, Bytes& codes, Bytes& scales,
                          qm::MxScale rule);
  void (*dequantize)(const Bytes& codes, const Bytes& scales, std::vector<float>& values);
};

template <class Code>
MxFormat MxFormatOf() {
  return {kPerUnit<Code>,
          [](const std::vector<float>& values, Bytes& codes, Bytes& scales, qm::MxScale rule) {
            return qm::QuantizeMx(values, ViewAs<Code>(codes), ViewAs<qm::Float8E8M0>(scales),
                                  rule);
          },
          [](const Bytes& codes, const Bytes& scales, std::vector<float>& values) {
            qm::DequantizeMx(ViewAs<Code>(codes), ViewAs<qm::Float8E8M0>(scales), values);
          }};
}

template <int = 0>
MxFormat MxFormatNamed(const std::string& name) {
  const std::map<std::string, MxFormat> formats{
      {"e4m3fn", MxFormatOf<qm::Float8E4M3>()}, {"e5m2", MxFormatOf<qm::Float8E5M2>()},
      {"e2m3", MxFormatOf<qm::Float6E2M3>()},   {"e3m2", MxFormatOf<qm::Float6E3M2>()},
      {"e2m1", MxFormatOf<qm::Float4x2>()},     {"int8", MxFormatOf<std::int8_t>()}};
  return formats.at(name);
}
