// Says which arithmetic turned a device's inputs into its outputs.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <quantmath/calibration.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "read_raw.hpp"

namespace qm = quantmath;
using Words = std::vector<std::string>;

constexpr const char* kUsage =
    "usage: docs/examples/run explain quantize INPUTS OUTPUTS TYPE SCALE ZERO_POINT [MIN MAX]\n"
    "       docs/examples/run explain requantize INPUTS OUTPUTS TYPE INPUT_SCALE WEIGHT_SCALE\n"
    "                                            SCALE ZERO_POINT [MIN MAX]\n"
    "Says which convention, or which rule and precision, turns the inputs into the outputs.\n"
    "  INPUTS   float32 values, or int32 accumulators with their bias: a .npy, an .npz of one\n"
    "           array, or raw elements in a .f32, .bin or .raw\n"
    "  OUTPUTS  the device's codes, in such a file; or --write-inputs, to fill INPUTS near ties\n"
    "  TYPE     of the codes: int8, uint8, int16, uint16 or int32\n"
    "  SCALE    a float32 needs nine digits, or hexadecimal\n"
    "  MIN MAX  the limits of the codes, if they are not the type's\n"
    "The exit status is 0 if a candidate gives the outputs, 1 if none does, and 2 for an error.";
constexpr std::size_t kTellingCount = 256;

float ToScale(const std::string& word) {
  char* rest = nullptr;
  const float scale = std::strtof(word.c_str(), &rest);
  if (word.empty() || *rest != '\0') throw std::runtime_error("'" + word + "' is not a scale");
  return scale;
}

std::int32_t ToCode(const std::string& word) {
  std::istringstream stream(word);
  std::int32_t code = 0;
  if (!(stream >> code) || !stream.eof()) throw std::runtime_error("'" + word + "' is not a code");
  return code;
}

template <class Input>
int WriteInputs(const std::string& path, const std::vector<Input>& inputs) {
  // Swapped arguments must not cost somebody their dump.
  if (std::filesystem::exists(path)) throw std::runtime_error(path + " exists; name a new file");
  RequireRawName<Input>(path);
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(inputs.data()),
             static_cast<std::streamsize>(inputs.size() * sizeof(Input)));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
  std::printf("Wrote %zu raw %s inputs to %s. Run the device on them.\n", inputs.size(),
              std::is_same_v<Input, float> ? "float32" : "int32", path.c_str());
  return 0;
}

template <class Code, class Input, class Explain>
int Diagnose(const Words& words, const std::vector<Input>& telling, Explain explain) {
  if (words[2] == "--write-inputs") return WriteInputs(words[1], telling);
  const std::vector<Input> inputs = ReadRaw<Input>(words[1]);
  const std::vector<Code> codes = ReadRaw<Code>(words[2]);
  if (inputs.size() != codes.size()) {
    throw std::runtime_error(words[1] + " has " + std::to_string(inputs.size()) + " inputs, but " +
                             words[2] + " has " + std::to_string(codes.size()) + " codes of " +
                             words[3]);
  }
  const auto matches = explain(inputs, codes);
  std::fputs(qm::DescribeMatches(matches).c_str(), stdout);
  if (matches[1].mismatches == 0) {
    std::puts(inputs == telling && sizeof(Code) == 4
                  ? "These are the telling inputs, and do not tell those apart."
              : inputs == telling
                  ? "These are the telling inputs, so with these parameters those are all the same."
                  : "Other inputs might tell those apart: see --write-inputs.");
  }
  if (matches.back().mismatches != 0)
    std::printf("\n%-46s %10s %12s %16s %12s\n", "ruled out", "mismatches", "first at",
                "input there", "device gave");
  for (const qm::Match& match : matches) {
    if (match.mismatches == 0) continue;
    const std::size_t i = match.first_mismatch;
    std::printf("%-46s %10zu %12zu %16.*g %12d\n", match.name, match.mismatches, i,
                std::is_same_v<Input, float> ? 9 : 10, static_cast<double>(inputs[i]), codes[i]);
  }
  return matches[0].mismatches == 0 ? 0 : 1;
}

/// The scale of the codes is words[at].
template <class Code>
int Run(const Words& words, std::size_t at) {
  const qm::QuantizationParams params{ToScale(words[at]), ToCode(words[at + 1])};
  const qm::Limits limits = words.size() > at + 2
                                ? qm::Limits{ToCode(words[at + 2]), ToCode(words[at + 3])}
                                : qm::LimitsOf<Code>();
  if (words[0] == "quantize") {
    std::vector<float> telling(kTellingCount);
    qm::FillTellingValues<Code>(telling, params, limits);
    return Diagnose<Code>(words, telling, [&](const auto& values, const auto& codes) {
      return qm::ExplainCodes(values, codes, params, limits);
    });
  }
  const float input_scale = ToScale(words[4]);
  const float weight_scale = ToScale(words[5]);
  std::vector<std::int32_t> telling(kTellingCount);
  qm::FillTellingAccumulators<Code>(telling, input_scale, weight_scale, params, limits);
  return Diagnose<Code>(words, telling, [&](const auto& accumulators, const auto& codes) {
    return qm::ExplainRequantized(accumulators, codes, input_scale, weight_scale, params, limits);
  });
}

int main(int argc, char** argv) try {
  const Words words(argv + 1, argv + argc);
  if (std::any_of(words.begin(), words.end(),
                  [](const std::string& word) { return word == "--help" || word == "-h"; })) {
    std::puts(kUsage);
    return 0;
  }
  const std::string job = words.empty() ? "" : words[0];
  const std::size_t at = job == "quantize" ? 4 : job == "requantize" ? 6 : 0;
  if (at == 0 || (words.size() != at + 2 && words.size() != at + 4))
    throw std::runtime_error(kUsage);
  switch (qm::ParseDataType(words[3])) {
    case qm::DataType::QAsymmS8:
    case qm::DataType::QSymmS8: return Run<std::int8_t>(words, at);
    case qm::DataType::QAsymmU8: return Run<std::uint8_t>(words, at);
    case qm::DataType::QSymmS16: return Run<std::int16_t>(words, at);
    case qm::DataType::QAsymmU16: return Run<std::uint16_t>(words, at);
    case qm::DataType::Int32: return Run<std::int32_t>(words, at);
    default:
      throw std::runtime_error("TYPE is " + words[3] +
                               "; it must be int8, uint8, int16, uint16 or int32");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "explain: %s\n", error.what());
  return 2;
}
