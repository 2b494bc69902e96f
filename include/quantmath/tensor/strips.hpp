// Arrays of any element type and alignment, read or written a strip at a time as float or int32_t.
// Kernels then need not be compiled again for each type of scale, zero point or AnySpan value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/kernels/kernels.hpp"
#include "quantmath/runtime/any_span.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The most elements of a strip. Targets without vectors have small stacks, and gain nothing by
/// more.
inline constexpr std::size_t kStrip = kernels::kLeastRun == 0 ? 64 : 1024;

/// A multiple of this many elements starts on a whole byte, however they are packed.
inline constexpr std::size_t kWholeBytes = 8;

inline bool IsAligned(const void* address, std::size_t alignment) noexcept {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

template <class T, class Wide>
void ReadStrip(const void* data, std::size_t first, std::size_t count, Wide* out) noexcept {
  const void* start = static_cast<const char*>(data) + UnitsFor<T>(first) * sizeof(T);
  T aligned[kStrip + kWholeBytes];
  if (!IsAligned(start, alignof(T))) start = std::memcpy(aligned, start, count * sizeof(T));
  const auto* in = static_cast<const T*>(start);
  if constexpr (kIsInt64<T>) {
    for (std::size_t i = 0; i < count; ++i) out[i] = Saturate(in[i]);
  } else if constexpr (kIsInteger<T>) {
    kernels::CopyCodes(in, out, 0, count);
  } else {
    kernels::Cast(in, out, 0, count);
  }
}

template <class T>
void WriteStrip(const float* in, void* data, std::size_t first, std::size_t count) noexcept {
  void* start = static_cast<char*>(data) + first * sizeof(T);
  if (IsAligned(start, alignof(T))) return kernels::Cast(in, static_cast<T*>(start), 0, count);
  T aligned[kStrip];
  kernels::Cast(in, aligned, 0, count);
  std::memcpy(start, aligned, count * sizeof(T));
}

/// An array that is read as Wide.
template <class Wide>
struct Source {
  /// The elements from `first` on, which starts a byte: in place, or else in `room`, and then fewer
  /// than kStrip + kWholeBytes.
  const Wide* Read(std::size_t first, std::size_t count, Wide* room) const noexcept {
    if (direct != nullptr) return direct + first;
    read_strip(array.data(), first, count, room);
    return room;
  }

  Untyped array;
  const char* type_name;  ///< Null if the type fits.
  const Wide* direct;     ///< The array, if it is of aligned Wide.
  void (*read_strip)(const void* data, std::size_t first, std::size_t count, Wide* out) noexcept;
};

/// Whether a Source<Wide> can read T.
template <class Wide, class T>
inline constexpr bool kWidensTo =
    std::is_same_v<Wide, float> ? kIsValue<T> : kIsInteger<T> || kIsInt64<T>;

template <class Wide, class Array>
Source<Wide> SourceOf(const Array& array) noexcept {
  Source<Wide> source{detail::UntypedInput(array), detail::TypeNameOf(array), nullptr, nullptr};
  detail::VisitElement(array, [&](auto element) {
    using T = decltype(element);
    if constexpr (kWidensTo<Wide, T>) {
      source.type_name = nullptr;
      if constexpr (kIsAny<Array> || !std::is_same_v<T, Wide>)
        source.read_strip = ReadStrip<T, Wide>;
      if (std::is_same_v<T, Wide> &&
          (!kIsAny<Array> || IsAligned(source.array.data(), alignof(T)))) {
        source.direct = static_cast<const Wide*>(source.array.data());
      }
    }
  });
  return source;
}

template <class Check>
bool CheckHoldsFloats(Check& check, const char* name, const char* unfit_type) {
  return check(unfit_type == nullptr, ErrorCode::BadType, name, " has type ", unfit_type,
               "; it must be Float32, Float16 or BFloat16");
}

/// An array of values that is written from floats.
struct Sink {
  Untyped array;
  void* data;
  float* direct;  ///< The array, if it is of aligned floats.
  void (*write_strip)(const float* in, void* data, std::size_t first, std::size_t count) noexcept;
};

template <class Array>
Sink EnforceSink(const char* name, Array& array) {
  Sink sink{detail::UntypedInput(array), detail::EnforceWritable(name, array), nullptr, nullptr};
  detail::VisitElement(array, [&](auto element) {
    using T = decltype(element);
    if constexpr (kIsValue<T>) sink.write_strip = WriteStrip<T>;
    if (std::is_same_v<T, float> && IsAligned(sink.data, alignof(T)))
      sink.direct = static_cast<float*>(sink.data);
  });
  CheckHoldsFloats(kEnforce, name,
                   sink.write_strip != nullptr ? nullptr : detail::TypeNameOf(array));
  return sink;
}

/// Calls visit(first, elements, count) for each strip of the first `total` elements.
template <class Wide, class Visit>
void ForEachStrip(const Source<Wide>& source, std::size_t total, Visit visit) {
  Wide room[kStrip];
  const std::size_t step = source.direct != nullptr ? total : kStrip;
  for (std::size_t first = 0; first < total; first += step) {
    const std::size_t count = Min(step, total - first);
    visit(first, source.Read(first, count, room), count);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
