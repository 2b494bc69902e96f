// An explanation as text.
#pragma once

#include <cstddef>

#include "quantmath/diagnosis/explain.hpp"

#if defined(QUANTMATH_DETAIL_STRINGS)

#include <string>

namespace quantmath {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The verdict of ExplainCodes or ExplainRequantized: whether one candidate, several, all or none
/// give the codes. Those that do, or else the nearest, follow on a line each.
template <std::size_t kCount>
std::string DescribeMatches(const std::array<Match, kCount>& matches) {
  const std::size_t fewest = matches[0].mismatches;
  std::size_t best = 0;
  while (best < kCount && matches[best].mismatches == fewest) ++best;

  detail::Message verdict;
  if (fewest != 0) {
    verdict.AppendAll("No candidate gives these codes. The nearest ", best == 1 ? "gets " : "get ",
                      fewest, " wrong:\n");
  } else if (best == kCount) {
    return "Every candidate gives these codes: the inputs do not tell them apart.\n";
  } else {
    verdict.AppendAll(best, " of ", kCount, " candidates ", best == 1 ? "gives" : "give",
                      " these codes:\n");
  }
  std::string text;
  text.append(verdict.Text());
  for (std::size_t k = 0; k < best; ++k) {
    detail::Message line;
    line.AppendAll("  ", matches[k].name);
    if (fewest != 0) line.AppendAll(", first at index ", matches[k].first_mismatch);
    text.append(line.Text()).append("\n");
  }
  return text;
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath

#endif
