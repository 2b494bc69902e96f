#include "support/report.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

namespace {

constexpr std::size_t kMostListed = 600;
constexpr std::size_t kAlwaysListed = 8;

/// The variables of every living Inputs, outermost first.
struct Stack {
  struct Scope {
    const char* names;
    std::size_t first_view;
  };
  std::vector<Scope> scopes;
  std::vector<View> views;
};

Stack& Living() {
  static Stack stack;
  return stack;
}

/// What tests/run reads from the end of a program's output.
struct Summary {
  ~Summary() {
    std::printf("back end: %s\n", qm::BackendName());
    for (const auto& [runtime, count] : answers)
      std::printf("answers compared: %zu of %s\n", count, runtime.c_str());
  }
  std::map<std::string, std::size_t> answers;
} summary;

std::string HexAndDecimal(double value, int digits) {
  char text[64];
  std::snprintf(text, sizeof(text), "%a (%.*g)", value, digits, value);
  return text;
}

std::string Hex(std::uint32_t bits) {
  char text[16];
  std::snprintf(text, sizeof(text), "0x%X", static_cast<unsigned>(bits));
  return text;
}

std::string List(const View& view) {
  if (!view.is_array) return view.show(view.data, 0);
  std::string text = "{";
  for (std::size_t i = 0; i < std::min(view.count, kMostListed); ++i) {
    text += i == 0 ? "" : ", ";
    text += view.show(view.data, i);
  }
  if (view.count > kMostListed) text += ", ... of " + Show(view.count);
  return text + "}";
}

/// Whether two arrays have the same length, but for the nibble that pads packed codes.
bool AreParallel(const View& a, const View& b) {
  const std::size_t parts = (7 + std::min(a.bits, b.bits)) / std::min(a.bits, b.bits);
  return a.is_array && b.is_array && (a.count + parts - 1) / parts == (b.count + parts - 1) / parts;
}

std::string ShowInput(const std::string& name, const View& input, const View& compared,
                      std::size_t index) {
  const bool indexed = index < input.count && AreParallel(input, compared);
  std::string text;
  if (indexed) text += "\n  " + name + "[" + Show(index) + "] = " + input.show(input.data, index);
  if (!indexed || input.count <= kAlwaysListed) text += "\n  " + name + " = " + List(input);
  return text;
}

void Fail(const Site& site, const std::string& finding, const View& compared = {},
          std::size_t index = kNone) {
  std::string text = site.file + (":" + Show(site.line)) + ":\n" + site.text + finding;
  text += "\ninputs:";
  for (const Stack::Scope& scope : Living().scopes) {
    const std::string names = scope.names;
    for (std::size_t begin = 0, v = scope.first_view; begin < names.size(); ++v) {
      const std::size_t end = std::min(names.find(',', begin), names.size());
      text += ShowInput(names.substr(begin, end - begin), Living().views.at(v), compared, index);
      begin = names.find_first_not_of(", ", end);
    }
  }
  FAIL(text);
}

bool SameElement(const View& a, const View& b, std::size_t i) {
  const auto* x = static_cast<const unsigned char*>(a.data) + i * a.bits / 8;
  const auto* y = static_cast<const unsigned char*>(b.data) + i * b.bits / 8;
  if (a.bits < 8) return (((*x ^ *y) >> (i * a.bits % 8)) & ((1 << a.bits) - 1)) == 0;
  return std::memcmp(x, y, a.bits / 8) == 0;
}

}  // namespace

std::string Show(bool value) { return value ? "true" : "false"; }
std::string Show(float value) {
  return IsNaN(value) ? "NaN (bits " + Hex(Bits(value)) + ")"
                      : HexAndDecimal(static_cast<double>(value), 9);
}
std::string Show(double value) { return HexAndDecimal(value, 17); }
std::string Show(const char* text) { return text; }
std::string Show(const std::string& text) { return '"' + text + '"'; }
std::string Show(qm::Float16 half) { return Hex(half.bits) + ": " + Show(qm::ToFloat(half)); }
std::string Show(qm::BFloat16 half) { return Hex(half.bits) + ": " + Show(qm::ToFloat(half)); }
std::string Show(qm::QuantizationParams params) {
  return "{scale " + Show(params.scale) + ", zero point " + Show(params.zero_point) + "}";
}
std::string Show(qm::Limits limits) {
  return "[" + Show(limits.min) + ", " + Show(limits.max) + "]";
}
std::string Show(qm::Range range) { return "[" + Show(range.min) + ", " + Show(range.max) + "]"; }
std::string Show(qm::FixedPointMultiplier pair) {
  return "{multiplier " + Show(pair.multiplier) + ", shift " + Show(pair.shift) + "}";
}
std::string Show(qm::tosa::Scale scale) {
  const auto [multiplier, shift] = scale;
  return "{multiplier " + Show(multiplier) + ", right shift " + Show(shift) + "}";
}
std::string Show(qm::TensorScale scale) {
  const auto [min, max, bits, narrow] = scale;
  return "{" + Show(qm::Range{min, max}) + ", bits " + Show(bits) + ", narrow " + Show(narrow) +
         "}";
}
std::string Show(qm::ErrorCode code) { return qm::ErrorMessage(code); }
std::string Show(qm::ArmNN /*tag*/) { return "kArmNN"; }
std::string Show(qm::TfLite /*tag*/) { return "kTfLite"; }
std::string Show(qm::Onnx /*tag*/) { return "kOnnx"; }
std::string Show(qm::PyTorch /*tag*/) { return "kPyTorch"; }
std::string Show(qm::Xnnpack /*tag*/) { return "kXnnpack"; }
std::string Show(qm::AclQAsymm8 /*tag*/) { return "kAclQAsymm8"; }
std::string Show(qm::SingleRounding /*tag*/) { return "kSingleRounding"; }
std::string Show(qm::DoubleRounding /*tag*/) { return "kDoubleRounding"; }
std::string Show(qm::DoubleRoundingUp /*tag*/) { return "kDoubleRoundingUp"; }
std::string Show(qm::WideAccumulator /*tag*/) { return "kWideAccumulator"; }
std::string Show(qm::FloatMultiplier /*tag*/) { return "kFloatMultiplier"; }
std::string Show(qm::DoubleMultiplier /*tag*/) { return "kDoubleMultiplier"; }
std::string ShowFormula(qm::Scaling scaling, qm::Ties ties, qm::Offset offset) {
  return std::string(scaling == qm::Scaling::Divide ? "Divide, " : "Reciprocal, ") +
         (ties == qm::Ties::Away ? "Away, " : "Even, ") +
         (offset == qm::Offset::AfterRounding ? "AfterRounding" : "BeforeRounding");
}
std::string ShowSigned(std::int64_t number) { return std::to_string(number); }
std::string ShowUnsigned(std::uint64_t number) { return std::to_string(number); }

void Inputs::Push(const char* names, std::initializer_list<View> views) {
  Living().scopes.push_back({names, Living().views.size()});
  Living().views.insert(Living().views.end(), views);
}

Inputs::~Inputs() {
  Living().views.resize(Living().scopes.back().first_view);
  Living().scopes.pop_back();
}

void RequireHolds(const Site& site, bool condition) {
  if (!condition) Fail(site, "");
}

void RequireSameViews(const Site& site, const View& actual, const View& expected) {
  if (actual.show != expected.show) return Fail(site, "\nthe element types differ");
  if (actual.count != expected.count) {
    return Fail(site,
                "\nexpected " + Show(expected.count) + " elements, not " + Show(actual.count));
  }
  if (actual.count == 0 ||
      std::memcmp(actual.data, expected.data, actual.count * actual.bits / 8) == 0) {
    // Single values are checked by the million, and Catch2 is slow to count them.
    if (actual.is_array) SUCCEED();
    return;
  }

  std::size_t first = 0;
  while (SameElement(actual, expected, first)) ++first;
  std::string finding;
  if (actual.is_array) {
    std::size_t wrong = 0;
    for (std::size_t i = first; i < actual.count; ++i) {
      if (!SameElement(actual, expected, i)) ++wrong;
    }
    finding = "\n" + Show(wrong) + " of " + Show(actual.count) + " " + Show(actual.bits) +
              "-bit elements differ, the first at [" + Show(first) + "]:";
  }
  finding += "\n  expected " + expected.show(expected.data, first);
  finding += "\n  actual   " + actual.show(actual.data, first);
  Fail(site, finding, actual, first);
}

void CountAnswers(const std::string& runtime, std::size_t count) {
  summary.answers[runtime] += count;
}
