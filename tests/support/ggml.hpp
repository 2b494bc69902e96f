// ggml's types by the names that the data files give them, and the library's calls on them. Those
// calls hold every type's loops, so they are compiled once, in ggml.cpp.
#pragma once

#include <algorithm>

#include "support/formats.hpp"

struct GgmlFormat {
  enum Writing { Never, Plain, ByImportance };

  const char* name;
  int number;
  std::size_t count, bytes;
  Writing writing;

  [[nodiscard]] qm::ggml::Type Type() const { return static_cast<qm::ggml::Type>(number); }
  [[nodiscard]] bool IsWritten() const { return writing != Never; }
};

// clang-format off
inline constexpr GgmlFormat kGgmlFormats[] = {
  {"q4_0", 2, 32, 18, GgmlFormat::ByImportance},     {"q4_1", 3, 32, 20, GgmlFormat::ByImportance},
  {"q5_0", 6, 32, 22, GgmlFormat::ByImportance},     {"q5_1", 7, 32, 24, GgmlFormat::ByImportance},
  {"q8_0", 8, 32, 34, GgmlFormat::Plain},            {"q8_1", 9, 32, 36, GgmlFormat::Plain},
  {"q2_K", 10, 256, 84, GgmlFormat::ByImportance},   {"q3_K", 11, 256, 110, GgmlFormat::ByImportance},
  {"q4_K", 12, 256, 144, GgmlFormat::ByImportance},  {"q5_K", 13, 256, 176, GgmlFormat::ByImportance},
  {"q6_K", 14, 256, 210, GgmlFormat::ByImportance},  {"q8_K", 15, 256, 292, GgmlFormat::Plain},
  {"iq2_xxs", 16, 256, 66, GgmlFormat::Never},       {"iq2_xs", 17, 256, 74, GgmlFormat::Never},
  {"iq3_xxs", 18, 256, 98, GgmlFormat::Never},       {"iq1_s", 19, 256, 50, GgmlFormat::Never},
  {"iq4_nl", 20, 32, 18, GgmlFormat::ByImportance},  {"iq3_s", 21, 256, 110, GgmlFormat::Never},
  {"iq2_s", 22, 256, 82, GgmlFormat::Never},         {"iq4_xs", 23, 256, 136, GgmlFormat::ByImportance},
  {"iq1_m", 29, 256, 56, GgmlFormat::Never},         {"tq1_0", 34, 256, 54, GgmlFormat::Plain},
  {"tq2_0", 35, 256, 66, GgmlFormat::Plain},         {"mxfp4", 39, 32, 17, GgmlFormat::Plain},
  {"nvfp4", 40, 64, 36, GgmlFormat::Plain},          {"q1_0", 41, 128, 18, GgmlFormat::Plain},
  {"q2_0", 42, 64, 18, GgmlFormat::Plain}};
// clang-format on

inline const GgmlFormat& GgmlFormatNamed(const std::string& name) {
  const auto* found = std::find_if(std::begin(kGgmlFormats), std::end(kGgmlFormats),
                                   [&](const GgmlFormat& format) { return name == format.name; });
  REQUIRE(found != std::end(kGgmlFormats));
  return *found;
}

/// ggml::Quantize and ggml::Dequantize.
std::size_t QuantizeGgml(qm::ggml::Type type, qm::Span<const float> values,
                         qm::Span<std::uint8_t> bytes, qm::Span<const float> importance = {});
void DequantizeGgml(qm::ggml::Type type, qm::Span<const std::uint8_t> bytes,
                    qm::Span<float> values);

inline Bytes ToGgml(const GgmlFormat& format, const std::vector<float>& values,
                    const std::vector<float>& importance = {}) {
  Bytes bytes(values.size() / format.count * format.bytes, 0xFF);
  QuantizeGgml(format.Type(), values, bytes, importance);
  return bytes;
}

inline std::vector<float> FromGgml(const GgmlFormat& format, const Bytes& bytes) {
  std::vector<float> values(bytes.size() / format.bytes * format.count);
  DequantizeGgml(format.Type(), bytes, values);
  return values;
}
