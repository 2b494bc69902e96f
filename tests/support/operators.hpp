// What the tests of the operators share.
#pragma once

#include "support/common.hpp"

/// Calls visit with a value of the type that a data file names: one that the operators take.
template <class Visit>
void WithOperatorCode(const std::string& name, Visit visit) {
  if (name == "int8") return visit(std::int8_t{});
  if (name == "uint8") return visit(std::uint8_t{});
  REQUIRE(name == "int16");
  visit(std::int16_t{});
}

template <class Visit>
void WithByteCode(const std::string& name, Visit visit) {
  if (name == "int8") return visit(std::int8_t{});
  REQUIRE(name == "uint8");
  visit(std::uint8_t{});
}

template <class T>
std::vector<T> EveryCode(std::int32_t first = qm::LimitsOf<T>().min) {
  std::vector<T> codes;
  for (std::int32_t code = first; code <= qm::LimitsOf<T>().max; ++code)
    codes.push_back(static_cast<T>(code));
  return codes;
}

/// Every pair of 8-bit codes, from the lowest up, with the second changing fastest.
template <class T>
struct EveryPair {
  EveryPair() {
    const std::vector<T> codes = EveryCode<T>();
    for (const T code : codes) {
      first.insert(first.end(), codes.size(), code);
      second.insert(second.end(), codes.begin(), codes.end());
    }
  }

  std::vector<T> first, second;
};

// An operator's results by its definition, and by Apply.
template <class Operator, class In, class... Others>
auto Called(const Operator& op, const std::vector<In>& input, const Others&... others) {
  std::vector<decltype(op(input[0], others[0]...))> output(input.size());
  for (std::size_t i = 0; i < input.size(); ++i) output[i] = op(input[i], others[i]...);
  return output;
}

template <class Operator, class In, class... Others>
auto Applied(const Operator& op, const std::vector<In>& input, const Others&... others) {
  std::vector<decltype(op(input[0], others[0]...))> output(input.size());
  op.Apply(input, others..., output);
  return output;
}
