// Arrays whose element type is known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/arrays/data_type.hpp"
#include "quantmath/checks/arrays.hpp"

namespace quantmath {

/// `count` elements of a DataType that somebody else owns. Packed elements count singly. They are
/// read and written as bytes, so the memory may have any alignment and any C++ type.
class AnySpan {
 public:
  QUANTMATH_DETAIL_MEMBER constexpr AnySpan(void* pointer, std::size_t count,
                                            DataType type) noexcept
      : data_(pointer), size_(count), type_(type), is_const_(false) {}
  /// Such a span is refused as an output.
  QUANTMATH_DETAIL_MEMBER constexpr AnySpan(const void* pointer, std::size_t count,
                                            DataType type) noexcept
      : data_(pointer), size_(count), type_(type), is_const_(true) {}
  QUANTMATH_DETAIL_MEMBER constexpr AnySpan(std::nullptr_t, std::size_t count,
                                            DataType type) noexcept
      : data_(nullptr), size_(count), type_(type), is_const_(false) {}
  /// No floats; it also stands for no zero points.
  QUANTMATH_DETAIL_MEMBER constexpr AnySpan() noexcept : AnySpan(nullptr, 0, DataType::Float32) {}

  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr const void* data() const noexcept {
    return data_;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr std::size_t size() const noexcept {
    return size_;
  }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr DataType Type() const noexcept { return type_; }
  [[nodiscard]] QUANTMATH_DETAIL_MEMBER constexpr bool IsConst() const noexcept {
    return is_const_;
  }

 private:
  const void* data_;
  std::size_t size_;
  DataType type_;
  bool is_const_;
};

namespace detail {
inline namespace QUANTMATH_DETAIL_TARGET {

template <class Array>
inline constexpr bool kIsAny = std::is_same_v<std::decay_t<Array>, AnySpan>;

/// Calls visit(T{}) for the type T of an array's elements. For a DataType that has none, it does
/// nothing.
template <class Array, class Visit>
void VisitElement([[maybe_unused]] const Array& array, Visit visit) {
  if constexpr (kIsAny<Array>) {
    VisitType(array.Type(), visit);
  } else {
    visit(ElementOf<const Array>{});
  }
}

/// An array, or an AnySpan, for the checks.
template <class Array>
Untyped UntypedInput(const Array& array) noexcept {
  if constexpr (kIsAny<Array>) {
    Untyped untyped{array.data(), array.size(), 1, 8, {}};
    detail::VisitElement(
        array, [&](auto element) { untyped.bits = Erased(Span<decltype(element)>()).bits; });
    return untyped;
  } else {
    return Erased(detail::Input(array));
  }
}

/// Where an output starts.
template <class Array>
void* EnforceWritable([[maybe_unused]] const char* name, Array& array) {
  if constexpr (kIsAny<Array>) {
    kEnforce(!array.IsConst(), ErrorCode::BadType, name,
             " is an AnySpan of const void*; an output must be writable");
    return const_cast<void*>(array.data());
  } else {
    return detail::Output(array).data();
  }
}

/// For messages about a type that does not fit, which only an AnySpan's can fail to do at run time.
template <class Array>
const char* TypeNameOf([[maybe_unused]] const Array& array) noexcept {
  if constexpr (kIsAny<Array>) {
    const auto index = static_cast<int>(array.Type());
    if (index >= 0 && index < kTypeCount) return kTypes[index].name;
  }
  return "unknown";
}

/// The bounds of codes whose type is known only at run time.
struct AnyBounds {
  enum class Given { Nothing, Limits, Overflow };

  constexpr AnyBounds() noexcept = default;
  constexpr AnyBounds(Limits codes) noexcept : given(Given::Limits), limits(codes) {}
  constexpr AnyBounds(std::int32_t low, std::int32_t high) noexcept
      : AnyBounds(Limits{low, high}) {}
  template <class Code>
  constexpr AnyBounds(LimitsOrWholeType<Code> codes) noexcept : AnyBounds(codes.min, codes.max) {}
  constexpr AnyBounds(Overflow rule) noexcept : given(Given::Overflow), overflow(rule) {}

  template <class T>
  [[nodiscard]] constexpr Overflow OverflowFor() const noexcept {
    return given == Given::Overflow ? overflow : kUsualOverflow<T>;
  }

  Given given = Given::Nothing;
  Limits limits{};
  Overflow overflow = Overflow::Saturate;
};

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace detail

inline namespace QUANTMATH_DETAIL_TARGET {

/// As BoundsArg, for an array of codes. For an AnySpan it takes whichever suits its type.
template <class Codes>
using LimitsArg = std::conditional_t<detail::kIsAny<Codes>, detail::AnyBounds,
                                     BoundsArg<detail::ElementOf<Codes>>>;

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath
