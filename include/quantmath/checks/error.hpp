// How a bad argument is reported: by exception, by hook and abort, or as an ErrorCode.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "quantmath/checks/message.hpp"

#if defined(QUANTMATH_DETAIL_EXCEPTIONS)
#include <stdexcept>
#endif

namespace quantmath {

/// What a Validate function found first. Later releases may add codes at the end.
enum class ErrorCode {
  Ok,
  BadScale,
  BadZeroPoint,
  BadLimits,
  BadRange,
  BadMultiplier,
  BadBias,
  BadCode,
  BadType,
  BadShape,
  BadAxis,
  BadBlockSize,
  SizeMismatch,
  NullArray,
  Overlap,
};

#if defined(QUANTMATH_DETAIL_EXCEPTIONS)
/// Thrown for a bad argument, before any output is written.
class QUANTMATH_DETAIL_VISIBLE InvalidArgument : public std::invalid_argument {
 public:
  QUANTMATH_DETAIL_MEMBER explicit InvalidArgument(const char* message)
      : std::invalid_argument(message) {}
};
#endif

inline namespace QUANTMATH_DETAIL_TARGET {

/// A fixed description of the code.
constexpr const char* ErrorMessage(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::Ok: return "no error";
    case ErrorCode::BadScale: return "a scale is not finite and positive";
    case ErrorCode::BadZeroPoint: return "a zero point is outside its code type";
    case ErrorCode::BadLimits: return "the limits are reversed or do not suit the type or scheme";
    case ErrorCode::BadRange: return "a range is reversed, not finite, or too wide for a scale";
    case ErrorCode::BadMultiplier: return "a multiplier is negative, or it or its shift is too big";
    case ErrorCode::BadBias: return "a bias is not finite or does not fit its type";
    case ErrorCode::BadCode: return "a code is outside its type";
    case ErrorCode::BadType: return "a type, name or enumerator is unknown or unsupported here";
    case ErrorCode::BadShape:
      return "a shape, stride or count is out of range, or shapes do not broadcast";
    case ErrorCode::BadAxis: return "the axis is outside the shape";
    case ErrorCode::BadBlockSize: return "the block size is not positive";
    case ErrorCode::SizeMismatch: return "the sizes of the arguments disagree";
    case ErrorCode::NullArray: return "an array that is not empty has a null pointer";
    case ErrorCode::Overlap: return "an output overlaps another array";
  }
  return "unknown error code";
}

}  // namespace QUANTMATH_DETAIL_TARGET

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class... Parts>
[[noreturn]] QUANTMATH_DETAIL_COLD void Fail([[maybe_unused]] Parts... parts) {
#if defined(QUANTMATH_DETAIL_EXCEPTIONS) || defined(QUANTMATH_ON_ERROR)
  Message message;
  message.AppendAll("quantmath: ", parts...);
#endif
#if defined(QUANTMATH_DETAIL_EXCEPTIONS)
  throw InvalidArgument(message.Text());
#else
#if defined(QUANTMATH_ON_ERROR)
  QUANTMATH_ON_ERROR(message.Text());
#endif
#if defined(__NEWLIB__) && !defined(__unix__)
  __builtin_trap();  // On bare metal, abort brings in signals and with them the heap.
#else
  std::abort();
#endif
#endif
}

#if defined(__CUDA_ARCH__)
/// Device code can neither throw nor abort. This ends the kernel, and the host gets an error. The
/// comment tells this trap from those that nvcc leaves for what it could not compile.
[[noreturn]] QUANTMATH_DETAIL_ANYWHERE inline void Trap() {
  asm volatile("trap;  // quantmath: a check failed");
  __builtin_unreachable();
}
#endif

// Every check is written once, against a `check(holds, code, name, explanation...)` that returns
// `holds`. The functions that do the work pass Enforce; the Validate functions pass a Verdict.

/// Stops at the first check that does not hold.
struct Enforce {
  template <class... Parts>
  QUANTMATH_DETAIL_FORCED constexpr bool operator()(bool holds, ErrorCode /*code*/, Name name,
                                                    Parts... parts) const {
    if (holds) return true;
#if defined(__CUDA_ARCH__)
    ((void)name, ..., (void)parts);
    Trap();
#elif defined(QUANTMATH_DETAIL_EXCEPTIONS) || defined(QUANTMATH_ON_ERROR)
    Fail(name, parts...);
#else
    ((void)name, ..., (void)parts);  // Nobody would read the text, so keep it out of the program.
    Fail();
#endif
  }
};

inline constexpr Enforce kEnforce{};

/// Remembers the first check that does not hold.
class Verdict {
 public:
  template <class... Parts>
  constexpr bool operator()(bool holds, ErrorCode code, Name name, Parts... /*parts*/) noexcept {
    if (!holds && code_ == ErrorCode::Ok) {
      code_ = code;
      index_ = name.index;
    }
    return holds;
  }

  /// If one element was at fault, also stores its index.
  [[nodiscard]] constexpr ErrorCode Code(std::size_t* bad_index = nullptr) const noexcept {
    if (bad_index != nullptr && index_ != kNoIndex) *bad_index = index_;
    return code_;
  }

 private:
  ErrorCode code_ = ErrorCode::Ok;
  std::size_t index_ = kNoIndex;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail
}  // namespace quantmath
