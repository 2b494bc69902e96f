// A scope in which float arithmetic is IEEE's own, whatever mode the program runs in.
#pragma once

#include <cstdint>

#include "quantmath/core/target.hpp"

#if defined(QUANTMATH_DETAIL_GNU) && (defined(QUANTMATH_DETAIL_X86_64) || defined(__aarch64__) || \
                                      defined(__arm__) || defined(__wasm__))
#define QUANTMATH_DETAIL_OWN_FLOAT_MODE 1  // These need no C library.
#else
#include <cfenv>
#endif

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

#if !defined(QUANTMATH_DETAIL_OWN_FLOAT_MODE)

using FloatMode = std::fenv_t;
inline FloatMode ReadFloatMode() noexcept {
  FloatMode mode;
  std::fegetenv(&mode);
  return mode;
}
inline void WriteFloatMode(const FloatMode& mode) noexcept { std::fesetenv(&mode); }
inline void ResetFloatMode() noexcept { std::fesetenv(FE_DFL_ENV); }

#else

struct FloatMode {
  std::uintptr_t control, status;
};

inline FloatMode ReadFloatMode() noexcept {
  FloatMode mode{};
#if defined(QUANTMATH_DETAIL_X86_64)
  std::uint32_t mxcsr = 0;
  __asm__ volatile("stmxcsr %0" : "=m"(mxcsr));
  mode.control = mxcsr;
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr" : "=r"(mode.control), "=r"(mode.status));
#elif defined(__ARM_FP)
  __asm__ volatile("vmrs %0, fpscr" : "=r"(mode.control));
#endif
  return mode;
}

/// WebAssembly and soft floats have no modes.
inline void WriteFloatMode([[maybe_unused]] const FloatMode& mode) noexcept {
#if defined(QUANTMATH_DETAIL_X86_64)
  const auto mxcsr = static_cast<std::uint32_t>(mode.control);
  __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
#elif defined(__aarch64__)
  __asm__ volatile("msr fpcr, %0\n msr fpsr, %1"
                   :
                   : "r"(mode.control), "r"(mode.status)
                   : "memory");
#elif defined(__ARM_FP)
  __asm__ volatile("vmsr fpscr, %0" : : "r"(mode.control) : "memory");
#endif
}

inline void ResetFloatMode() noexcept {
#if defined(QUANTMATH_DETAIL_X86_64)
  WriteFloatMode({0x1F80, 0});  // Every exception is masked.
#elif defined(__arm__)
  WriteFloatMode({ReadFloatMode().control & 0x70000, 0});  // Helium keeps its loops' state there.
#else
  WriteFloatMode({});
#endif
}

#endif

/// While it lives, this thread keeps subnormals, rounds to nearest and traps nothing. Afterwards
/// the mode and the exception flags are as before. The arithmetic must be in a function that is not
/// inlined, since a compiler would move it past the change of mode.
class IeeeMode {
 public:
  IeeeMode() noexcept { ResetFloatMode(); }
  ~IeeeMode() { WriteFloatMode(before_); }
  IeeeMode(const IeeeMode&) = delete;
  IeeeMode& operator=(const IeeeMode&) = delete;

 private:
  FloatMode before_ = ReadFloatMode();
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
