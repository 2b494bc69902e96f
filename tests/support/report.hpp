// Checks whose failures print the inputs, the expected and the actual value.
//
//   INPUTS(params, limits, values);
//   REQUIRE_SAME(codes, expected);
//
// Nothing is formatted until a check fails, so these suit inner loops. What must also be seen after
// a crash, such as the name of a case, belongs in Catch2's CAPTURE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "support/common.hpp"

// How one element reads. A test may add an overload beside a type of its own.
std::string Show(bool value);
std::string Show(float value);
std::string Show(double value);
std::string Show(const char* text);
std::string Show(const std::string& text);
std::string Show(qm::Float16 half);
std::string Show(qm::BFloat16 half);
std::string Show(qm::QuantizationParams params);
std::string Show(qm::Limits limits);
std::string Show(qm::Range range);
std::string Show(qm::FixedPointMultiplier pair);
std::string Show(qm::tosa::Scale scale);
std::string Show(qm::TensorScale scale);
std::string Show(qm::ErrorCode code);
std::string Show(qm::ArmNN tag);
std::string Show(qm::TfLite tag);
std::string Show(qm::Onnx tag);
std::string Show(qm::PyTorch tag);
std::string Show(qm::Xnnpack tag);
std::string Show(qm::AclQAsymm8 tag);
std::string Show(qm::DoubleMultiplier tag);
std::string ShowFormula(qm::Scaling scaling, qm::Ties ties, qm::Offset offset);
template <qm::Scaling kScaling, qm::Ties kTies, qm::Offset kOffset>
std::string Show(qm::Formula<kScaling, kTies, kOffset> /*tag*/) {
  return ShowFormula(kScaling, kTies, kOffset);
}
std::string Show(qm::SingleRounding tag);
std::string Show(qm::DoubleRounding tag);
std::string Show(qm::DoubleRoundingUp tag);
std::string Show(qm::WideAccumulator tag);
std::string Show(qm::FloatMultiplier tag);
std::string ShowSigned(std::int64_t number);
std::string ShowUnsigned(std::uint64_t number);

template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
std::string Show(T number) {
  if constexpr (std::is_unsigned_v<T>) {
    return ShowUnsigned(number);
  } else {
    return ShowSigned(static_cast<std::int64_t>(number));
  }
}

/// Packed codes are shown by their bits, one element at a time; so are narrow floats.
template <class T>
std::string ShowElement(const void* data, std::size_t i) {
  if constexpr (std::is_class_v<T> && sizeof(T) == 1 && !std::is_empty_v<T>) {
    constexpr std::size_t kWidth = 8 / kPerUnit<T>;
    return "bits " + ShowSigned((static_cast<const T*>(data)[i / kPerUnit<T>].bits >>
                                 (i % kPerUnit<T> * kWidth)) &
                                ((1 << kWidth) - 1));
  } else {
    return Show(static_cast<const T*>(data)[i]);
  }
}

/// One value or a contiguous array that somebody else owns, with its type erased.
struct View {
  const void* data;
  std::size_t count;
  std::size_t bits;  ///< Of one element.
  std::string (*show)(const void* data, std::size_t i);
  bool is_array;
};

template <class T, class = void>
inline constexpr bool kIsArray = false;
template <class T>
inline constexpr bool kIsArray<T, std::void_t<decltype(std::declval<T&>().data())>> =
    !std::is_same_v<T, std::string>;

inline View ViewOf(const View& view) { return view; }

template <class T>
View ViewOf(const T& viewed) {
  if constexpr (kIsArray<T>) {
    using Element = std::decay_t<decltype(*viewed.data())>;
    constexpr std::size_t kParts = kPerUnit<Element>;
    return {viewed.data(), viewed.size() * kParts, 8 * sizeof(Element) / kParts,
            ShowElement<Element>, true};
  } else {
    return {static_cast<const void*>(&viewed), 1, 8 * sizeof(T), ShowElement<T>, false};
  }
}

/// While it lives, the checks below print these variables when they fail. It views them, so an
/// array must keep its storage.
class Inputs {
 public:
  template <class... T>
  explicit Inputs(const char* names, T&... variables) {
    Push(names, {ViewOf(variables)...});
  }
  ~Inputs();
  Inputs(const Inputs&) = delete;
  Inputs& operator=(const Inputs&) = delete;

 private:
  static void Push(const char* names, std::initializer_list<View> views);
};

/// A check as it is written in a test.
struct Site {
  const char* text;
  const char* file;
  int line;
};

void RequireHolds(const Site& site, bool condition);
void RequireSameViews(const Site& site, const View& actual, const View& expected);

template <class Actual, class Expected>
void RequireSame(const Site& site, const Actual& actual, const Expected& expected) {
  RequireSameViews(site, ViewOf(actual), ViewOf(expected));
}

/// Notes that lines or records of a data file are being compared with quantmath's results. When the
/// program ends it prints the totals, which tests/run reports if no test has failed.
void CountAnswers(const std::string& runtime, std::size_t count = 1);

#define REPORT_PASTE(a, b) a##b
#define REPORT_NAME(line) REPORT_PASTE(inputs_of_line_, line)

/// Names variables for the failures of the rest of the scope. Of an array as long as the one that
/// is compared, a failure prints the element at the first difference; other arrays are listed.
#define INPUTS(...) const Inputs REPORT_NAME(__LINE__)(#__VA_ARGS__, __VA_ARGS__)

/// REQUIRE_SAME(actual, expected): two values or arrays of one element type have the same bits.
#define REQUIRE_SAME(...) \
  RequireSame({"REQUIRE_SAME(" #__VA_ARGS__ ")", __FILE__, __LINE__}, __VA_ARGS__)

/// For a property that is not an equality. Name the results that it is about in INPUTS too.
#define REQUIRE_HOLDS(...) \
  RequireHolds({"REQUIRE_HOLDS(" #__VA_ARGS__ ")", __FILE__, __LINE__}, __VA_ARGS__)
