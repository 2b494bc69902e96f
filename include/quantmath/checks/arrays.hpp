// Array arguments: turning them into spans, and checking their sizes and addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "quantmath/checks/counts.hpp"
#include "quantmath/checks/error.hpp"
#include "quantmath/core/span.hpp"
#include "quantmath/elements/floats.hpp"
#include "quantmath/elements/integers.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// An array argument, with what it knows of its own shape. Pass it by reference: a copy of what was
/// just written stalls the CPU for longer than a short row takes.
template <class T>
struct View : Span<T> {
  Storage storage;
};

/// The same memory, as elements of another type of that size.
template <class T, class Stored>
constexpr Span<T> Retyped(Span<Stored> array) noexcept {
  if constexpr (std::is_same_v<T, Stored>) {
    return array;
  } else {
    return {reinterpret_cast<T*>(array.data()), array.size()};
  }
}

// Calls that pass the user's own array are always qualified, or a function of the same name in the
// array's namespace would be taken instead.

template <class Array>
constexpr View<const ElementOf<const Array>> Input([[maybe_unused]] const Array& array) noexcept {
  if constexpr (AssertArrays<ElementOf<const Array>>()) {
    return {detail::Retyped<const ElementOf<const Array>>(Span<const StoredIn<const Array>>(array)),
            detail::StorageOf(array)};
  } else {
    return {};
  }
}

template <class Array>
constexpr View<ElementOf<Array>> Output([[maybe_unused]] Array& array) noexcept {
  if constexpr (!AssertArrays<ElementOf<Array>>()) {
    return {};
  } else if constexpr (std::is_const_v<StoredIn<Array>>) {
    static_assert(!std::is_const_v<StoredIn<Array>>,
                  "quantmath: the output is const; pass the input first, then a writable array");
    return {};
  } else {
    return {detail::Retyped<ElementOf<Array>>(Span<StoredIn<Array>>(array)),
            detail::StorageOf(array)};
  }
}

/// For arguments of type T&& that are viewed after the call has returned.
template <class... T>
constexpr void AssertLasting() noexcept {
  static_assert(
      !((kIsTemporary<T> || std::is_same_v<T, Span<ElementOf<T>, true>> ||
         std::is_same_v<T, Span<const ElementOf<T>, true>>) ||
        ...),
      "quantmath: keep the multipliers and bias in variables; they are viewed, not copied");
}

/// What braces make of such an argument: {}, {pointer, count} or {array}.
template <class T>
struct LastingSpan : Span<const T> {
  constexpr LastingSpan() noexcept = default;
  constexpr LastingSpan(const T* pointer, std::size_t count) noexcept
      : Span<const T>(pointer, count) {}
  template <class Array, std::enable_if_t<kIsArray<Array>, int> = 0>
  constexpr LastingSpan(Array&& array) noexcept : Span<const T>(array) {
    AssertLasting<Array>();
  }
};

/// An array whose element type is no longer part of its C++ type. The checks below take these and
/// spans alike.
struct Untyped {
  [[nodiscard]] const void* data() const noexcept { return start; }
  [[nodiscard]] std::size_t size() const noexcept { return length; }
  [[nodiscard]] bool empty() const noexcept { return length == 0; }

  const void* start;
  std::size_t length;
  std::size_t per_size;  ///< How many elements each one of size() stands for.
  std::size_t bits;      ///< That one element takes in memory.
  Storage storage;
};

template <class T>
Untyped Erased(const Span<T>& array, Storage storage = {}) noexcept {
  constexpr std::size_t kPerUnit = Element<std::remove_const_t<T>>::kPerUnit;
  return {array.data(), array.size(), kPerUnit, 8 * sizeof(T) / kPerUnit, storage};
}
template <class T>
Untyped Erased(const View<T>& array) noexcept {
  return Erased<T>(array, array.storage);
}
inline Untyped Erased(const Untyped& array) noexcept { return array; }

/// Without its storage, a span is passed in registers.
template <class T>
constexpr Span<T> Bare(const Span<T>& array) noexcept {
  return array;
}
inline Untyped Bare(const Untyped& array) noexcept { return array; }

template <class T>
constexpr std::size_t ByteCount(Span<T> array) noexcept {
  return array.size() * sizeof(T);
}
inline std::size_t ByteCount(const Untyped& array) noexcept {
  const std::size_t bits = array.per_size * array.bits;
  return bits < 8 ? DivideRoundingUp(array.size(), 8 / bits) : array.size() * (bits / 8);
}

template <class Check, class Array>
constexpr bool CheckPointer(Check& check, Name name, const Array& array) {
  return check(array.data() != nullptr || array.empty(), ErrorCode::NullArray, name,
               " is a null pointer, or a view that is not contiguous, with ", array.size(),
               " elements; copy such a view into a plain array first") &&
         check(array.size() <= PTRDIFF_MAX, ErrorCode::BadShape, name, " has size -",
               0 - array.size(), "; it must not be negative");
}

/// Checks that the array holds `count` codes or values; `reason` says where that number is from.
template <class Check, class Array>
inline bool CheckSize(Check& check, Name name, const Array& array, std::size_t count,
                      const char* reason) {
  const std::size_t expected = DivideRoundingUp(count, Erased(array).per_size);
  return check(array.size() == expected, ErrorCode::SizeMismatch, name, " has size ", array.size(),
               "; it must have size ", expected, reason) &&
         CheckPointer(check, name, array);
}

template <class A, class B>
bool Overlap(const A& a, const B& b) noexcept {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data());
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data());
  return !a.empty() && !b.empty() &&
         (b_start - a_start < ByteCount(a) || a_start - b_start < ByteCount(b));
}

template <class A, class B>
inline void EnforceApart(const char* a_name, const A& a, const char* b_name, const B& b) {
  kEnforce(!Overlap(a, b), ErrorCode::Overlap, a_name, " and ", b_name,
           " overlap; they must be apart");
}

/// For an array that is taken as rows of this length. If those are the rows of a column-major
/// matrix, the caller meant another order than its memory has. Of a square one, that cannot be
/// told.
template <class Check, class Array>
bool CheckRowMajor(Check& check, const char* name, const Array& array, std::size_t row_length) {
  const Storage storage = Erased(array).storage;
  return check(
      !storage.is_column_major || storage.columns != row_length || storage.rows == row_length,
      ErrorCode::BadShape, name,
      " is column-major, but is taken row by row; make it row-major, or give the shape of its "
      "transpose");
}

/// For an array that is a layer's weight itself, and so is not reshaped. Frameworks differ in which
/// way round they keep a weight, so this also refuses a matrix with the shape of its transpose.
template <class Array>
void EnforceWeightRows(const char* name, const Array& array, std::size_t row_length) {
  CheckRowMajor(kEnforce, name, array, row_length);
  const Storage storage = Erased(array).storage;
  const bool is_matrix = storage.rows != 0 && storage.rows * storage.columns == array.size();
  kEnforce(!is_matrix || storage.is_column_major || storage.rows != row_length ||
               storage.columns == row_length,
           ErrorCode::BadShape, name, " has rows of ", storage.columns,
           ", but the layout's are of ", row_length,
           "; transpose it, or swap the layout's two sizes");
}

/// For two arrays whose elements go together in the order of memory.
template <class A, class B>
QUANTMATH_DETAIL_FORCED inline void EnforceSameOrder(const char* a_name, const A& a,
                                                     const char* b_name, const B& b) {
  const Storage first = Erased(a).storage;
  const Storage second = Erased(b).storage;
  kEnforce(first.is_column_major == second.is_column_major || first.columns != second.columns,
           ErrorCode::BadShape, a_name, " and ", b_name,
           " must be stored in the same order; one is row-major and the other column-major");
}

template <class In, class Out>
std::size_t EnforceSizesAndOverlap(const char* in_name, In in, const char* out_name, Out out) {
  // A packed input does not know its count, unless the output is as vague.
  const bool input_counts = Erased(in).per_size == 1 || Erased(out).per_size > 1;
  const std::size_t count = input_counts ? in.size() * Erased(in).per_size : out.size();
  if (input_counts) {
    CheckPointer(kEnforce, in_name, in);
    CheckSize(kEnforce, out_name, out, count, " to match the input");
  } else {
    CheckPointer(kEnforce, out_name, out);
    CheckSize(kEnforce, in_name, in, count, " to match the output");
  }
  const bool in_place = Erased(in).bits == Erased(out).bits && Erased(in).bits >= 8 &&
                        static_cast<const void*>(in.data()) == out.data();
  kEnforce(in_place || !Overlap(in, out), ErrorCode::Overlap, in_name, " and ", out_name,
           " overlap; they must be apart, or start together with elements of one size");
  return count;
}

/// Enforces that `out` can take one result for each element of `in`, and returns their number.
/// Inlined, the check of the order costs plain arrays nothing.
template <class In, class Out>
QUANTMATH_DETAIL_FORCED inline std::size_t EnforceElementwise(const char* in_name, const In& in,
                                                              const char* out_name,
                                                              const Out& out) {
  EnforceSameOrder(in_name, in, out_name, out);
  return EnforceSizesAndOverlap(in_name, Bare(in), out_name, Bare(out));
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
