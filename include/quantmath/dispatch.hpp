// Choosing the instruction set at run time, on x86-64. CMake's quantmath_add_tiers compiles one of
// your source files once for each tier, and CallBestTier calls the copy that suits the CPU.
//
//   template <qm::Tier> void Work(Job job);                // In a header.
//   template <> void Work<qm::kThisTier>(Job job) { ... }  // In that source file.
//   qm::CallBestTier([&](auto tier) { Work<tier>(job); });  // In any file.
#pragma once

#include <type_traits>

#include "quantmath/core/target.hpp"

namespace quantmath {

/// `Baseline` is whatever the target's own flags give. `Avx2` adds AVX2, FMA and F16C to them.
enum class Tier { Baseline, Avx2 };

/// The tier that this copy of a source file is compiled for.
#if defined(QUANTMATH_DETAIL_IS_AVX2_TIER)
constexpr Tier kThisTier = Tier::Avx2;
#else
constexpr Tier kThisTier = Tier::Baseline;
#endif

inline namespace QUANTMATH_DETAIL_TARGET {

/// Returns call(tier), for the best tier that was built and that this CPU can run. The argument
/// converts to a constant Tier, so it can be a template argument.
template <class Call>
decltype(auto) CallBestTier(Call&& call) {
#if defined(QUANTMATH_DETAIL_HAS_AVX2_TIER)
  // The first call may come from a static constructor, before the CPU has been examined.
  static const bool has_avx2 = [] {
    __builtin_cpu_init();
    // Every CPU with these two has F16C, which older compilers cannot ask for.
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  }();
  if (has_avx2) return call(std::integral_constant<Tier, Tier::Avx2>{});
#endif
  return call(std::integral_constant<Tier, Tier::Baseline>{});
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
