// The calls that check_device.py needs, with C linkage. No exception may reach Python, so each
// returns an error's message, or null.
#include <cstddef>
#include <cstdint>
#include <quantmath/tensor.hpp>
#include <string>

namespace qm = quantmath;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* quantize_as_onnx(const float* values, std::int8_t* codes, std::size_t count,
                                        float scale, std::int32_t zero_point) try {
  qm::Quantize(qm::Span(values, count), qm::Span(codes, count), {scale, zero_point}, qm::kOnnx);
  return nullptr;
} catch (const qm::InvalidArgument& error) {
  thread_local std::string message;
  message = error.what();
  return message.c_str();
}
