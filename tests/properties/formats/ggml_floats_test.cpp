// GGUF's plain floats, and reading tensors that are too large for the caches.
#include "support/ggml.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"

using Floats = std::vector<float>;

namespace {

template <class T>
void CheckPlainFloats(qm::ggml::Type type) {
  Random random(151);
  for (const std::size_t count : {0U, 1U, 37U, 1301U}) {
    const Floats values = random.Many(
        count, [&] { return random.OneIn(9) ? random.Special() : -random.Scale(-30, 20); });
    std::vector<T> cast(count);
    Floats restored(count);
    qm::Cast(values, cast);
    qm::Cast(cast, restored);
    const auto not_finite =
        std::count_if(restored.begin(), restored.end(), [](float x) { return !std::isfinite(x); });
    for (const std::size_t offset : {0U, 1U}) {
      Bytes room(offset + count * sizeof(T));
      const qm::Span bytes(room.data() + offset, qm::ggml::ByteCount(type, count));
      INPUTS(type, offset, values);
      REQUIRE_SAME(QuantizeGgml(type, values, bytes), static_cast<std::size_t>(not_finite));
      REQUIRE_SAME(bytes,
                   qm::Span(reinterpret_cast<std::uint8_t*>(cast.data()), count * sizeof(T)));
      const Guarded read{Floats(count)};
      DequantizeGgml(type, bytes, read);
      REQUIRE_SAME(read, restored);
    }
  }
}

}  // namespace

TEST_CASE("F32, F16 and BF16 convert as Cast does, at any alignment") {
  CheckPlainFloats<float>(qm::ggml::Type::F32);
  CheckPlainFloats<qm::Float16>(qm::ggml::Type::F16);
  CheckPlainFloats<qm::BFloat16>(qm::ggml::Type::BF16);
}

#if defined(__x86_64__)  // Only there are floats written past the caches.
TEST_CASE("A tensor of over 16 Mi floats is read as its parts are") {
  Random random(152);
  const GgmlFormat& format = GgmlFormatNamed("q8_0");
  const Floats period = random.Many(std::size_t{32} * 1031, [&] { return random.Scale() - 2; });
  const Bytes part = ToGgml(format, period);
  const Floats expected = FromGgml(format, part);
  const Bytes bytes = Times(509, part);
  const std::size_t count = 509 * period.size();
  Floats room(count + 8);
  for (const std::size_t offset : {1U, 4U}) {
    std::fill(room.begin(), room.end(), 7.0f);
    DequantizeGgml(format.Type(), bytes, qm::Span(&room[offset], count));
    CHECK((room[offset - 1] == 7 && room[offset + count] == 7));
    for (std::size_t first = 0; first < count; first += period.size())
      REQUIRE(std::memcmp(&room[offset + first], expected.data(), 4 * expected.size()) == 0);
  }
}
#endif
