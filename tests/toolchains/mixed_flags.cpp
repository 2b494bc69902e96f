// Compiled twice for one program: as its baseline main, and with FAST_PART and more CPU features.
#include <cstring>

#include "use_everything.hpp"

namespace qm = quantmath;

// The types in this signature must be the same in both files, or the program does not link.
bool FastPart(qm::Span<const std::int32_t> sums, const qm::Requantizer<std::int8_t>& requantizer,
              const qm::IQuantizationScheme& scheme);

static bool UseSharedTypes(qm::Span<const std::int32_t> sums,
                           const qm::Requantizer<std::int8_t>& requantizer,
                           const qm::IQuantizationScheme& scheme) {
  std::int8_t code = 0;
  if (requantizer.Apply(sums.data(), 1, &code, 1, 1, 1) != qm::ErrorCode::Ok) return false;
  try {
    static_cast<void>(scheme.ComputeScheme(1, 0));
    return false;
  } catch (const qm::InvalidArgument&) {
    const auto& own = qm::SchemeFor(qm::DataType::QSymmS8);
    return code == 3 && own.ComputeScheme(0, 127).scale == 1 && UseEverything(1) &&
           qm::ShapeString({2}, *qm::WeightType(qm::QuantType::AllI8)) == "2_qi8";
  }
}

#if defined(FAST_PART)
bool FastPart(qm::Span<const std::int32_t> sums, const qm::Requantizer<std::int8_t>& requantizer,
              const qm::IQuantizationScheme& scheme) {
  return UseSharedTypes(sums, requantizer, scheme) && std::strcmp(qm::BackendName(), "avx2") == 0;
}
#else
int main(int argc, char** /*argv*/) {  // NOLINT(bugprone-exception-escape): that fails the test.
  const std::int32_t sums[] = {12};
  const qm::Requantizer<std::int8_t> requantizer(qm::QuantizeMultiplier(0.25), {}, 0);
  const auto use = argc > 1 ? FastPart : UseSharedTypes;
  return use(qm::Span(sums), requantizer, qm::QAsymmU8QuantizationScheme()) &&
                 std::strcmp(qm::BackendName(), "sse2") == 0
             ? 0
             : 1;
}
#endif
