// Arrays of any element type and alignment, read or written a strip at a time as float or int32_t.
// Kernels then need not be compiled again for each type of scale, zero point or AnySpan value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "quantmath/arrays/any_span.hpp"
#include "quantmath/arrays/detail/cast_loops.hpp"
#include "quantmath/arrays/detail/code_loops.hpp"

namespace quantmath::detail {
inline namespace QUANTMATH_DETAIL_TARGET {

/// The most elements of a strip. Targets without vectors have small stacks, and gain nothing by
/// more.
inline constexpr std::size_t kStripLength = kernels::kLeastRun == 0 ? 64 : 1024;

inline bool IsAligned(const void* address, std::size_t alignment) noexcept {
  return reinterpret_cast<std::uintptr_t>(address) % alignment == 0;
}

/// Whether a Source<Wide> can read T. A narrow float can be a zero point, as in ONNX's files.
template <class Wide, class T>
inline constexpr bool kWidensTo =
    std::is_same_v<Wide, float> ? kIsValue<T> || kIsNarrow<T>
                                : kIsInteger<T> || kIsInt64<T> || kIsFloatCode<T>;

template <class T, class Wide>
void WidenStrip(const T* in, std::size_t count, Wide* out) noexcept {
  if constexpr (kIsInt64<T>) {
    for (std::size_t i = 0; i < count; ++i) out[i] = Saturate(in[i]);
  } else if constexpr (kIsInteger<T>) {
    kernels::CopyCodes(in, out, 0, count);
  } else {
    kernels::Cast(in, out, 0, count);
  }
}

template <class T, class Wide>
QUANTMATH_DETAIL_OWN_FRAME void WidenMisaligned(const void* start, std::size_t count,
                                                Wide* out) noexcept {
  T aligned[kStripLength];
  std::memcpy(aligned, start, count * sizeof(T));
  WidenStrip(aligned, count, out);
}

/// A float that is read as a zero point gives 0 if it is one, and else its bits.
template <class T, class Wide>
void ReadStrip(const void* data, std::size_t first, std::size_t count, Wide* out) noexcept {
  constexpr std::size_t kPerUnit = Element<T>::kPerUnit;
  if constexpr (kIsNarrow<T> && !std::is_same_v<Wide, float>) {
    for (std::size_t i = 0; i < count; ++i) {
      const float value = Element<T>::Read(static_cast<const T*>(data), first + i);
      out[i] = IsZero(value) ? 0 : BitCast<std::int32_t>(BitsOf(value));
    }
  } else {
    if constexpr (kIsPacked<T>) {
      for (; first % kPerUnit != 0 && count != 0; ++first, --count)
        *out++ = Element<T>::Read(static_cast<const T*>(data), first);
    }
    const void* start = static_cast<const char*>(data) + first / kPerUnit * sizeof(T);
    if constexpr (alignof(T) != 1) {
      if (!IsAligned(start, alignof(T))) return WidenMisaligned<T>(start, count, out);
    }
    WidenStrip(static_cast<const T*>(start), count, out);
  }
}

template <class T>
QUANTMATH_DETAIL_OWN_FRAME void WriteMisaligned(const float* in, void* start, std::size_t count,
                                                Overflow overflow) noexcept {
  T aligned[kStripLength];
  kernels::Cast(in, aligned, 0, count, overflow);
  std::memcpy(start, aligned, count * sizeof(T));
}

template <class T>
void WriteStrip(const float* in, void* data, std::size_t first, std::size_t count,
                Overflow overflow) noexcept {
  if constexpr (kIsPacked<T>) {
    for (; first % Element<T>::kPerUnit != 0 && count != 0; ++first, --count)
      Element<T>::Write(static_cast<T*>(data), first, LoadNumber(in++));
  }
  void* start = static_cast<char*>(data) + UnitsFor<T>(first) * sizeof(T);
  if constexpr (alignof(T) != 1) {
    if (!IsAligned(start, alignof(T))) return WriteMisaligned<T>(in, start, count, overflow);
  }
  kernels::Cast(in, static_cast<T*>(start), 0, count, overflow);
}

/// An array that is read as Wide.
template <class Wide>
struct Source {
  /// `count` elements from `first` on: in place, or else in `room`, and then at most kStripLength.
  const Wide* Read(std::size_t first, std::size_t count, Wide* room) const noexcept {
    if (direct != nullptr) return direct + first;
    read_strip(array.data(), first, count, room);
    return room;
  }

  Untyped array;
  const char* unfit_type;  ///< The name of a type that cannot be read so, or null.
  bool is_narrow;
  const Wide* direct;  ///< The array, if it is of aligned Wide.
  void (*read_strip)(const void* data, std::size_t first, std::size_t count, Wide* out) noexcept;
};

template <class Wide, class Array>
Source<Wide> SourceOf(const Array& array) noexcept {
  Source<Wide> source{detail::UntypedInput(array), detail::TypeNameOf(array), false, nullptr,
                      nullptr};
  detail::VisitElement(array, [&](auto element) {
    using T = decltype(element);
    if constexpr (kWidensTo<Wide, T>) {
      source.unfit_type = nullptr;
      source.is_narrow = kIsNarrow<T>;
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

template <class Array>
Source<float> EnforceSource(const Array& values, const char* name = "values") {
  const Source<float> source = detail::SourceOf<float>(values);
  kEnforce(source.unfit_type == nullptr, ErrorCode::BadType, name, " has type ", source.unfit_type,
           "; it must be Float32, Float16, BFloat16 or a narrow float");
  return source;
}

/// An array of any float type that is written from floats.
struct Sink {
  /// Takes at most kStripLength values. Packed ones must come in rising order.
  void Write(const float* values, std::size_t first, std::size_t count) const noexcept {
    write_strip(values, data, first, count, overflow);
  }

  Untyped array;
  void* data;
  Overflow overflow;
  float* direct;  ///< The array, if it is of aligned floats.
  void (*write_strip)(const float* in, void* data, std::size_t first, std::size_t count,
                      Overflow overflow) noexcept;
};

template <class Array>
Sink EnforceSink(const char* name, Array& array, AnyBounds bounds = {}) {
  Sink sink{
      detail::UntypedInput(array), detail::EnforceWritable(name, array), {}, nullptr, nullptr};
  detail::VisitElement(array, [&](auto element) {
    using T = decltype(element);
    sink.overflow = bounds.OverflowFor<T>();
    if constexpr (kIsValue<T> || kHasFormat<T>) sink.write_strip = WriteStrip<T>;
    if (std::is_same_v<T, float> && IsAligned(sink.data, alignof(T)))
      sink.direct = static_cast<float*>(sink.data);
  });
  kEnforce(sink.write_strip != nullptr, ErrorCode::BadType, name, " has type ",
           detail::TypeNameOf(array),
           "; it must be Float32, Float16, BFloat16 or a narrow float other than Float8E8M0");
  return sink;
}

/// Calls visit(first, elements, count) for each strip of the first `total` elements.
template <class Wide, class Visit>
void ForEachStrip(const Source<Wide>& source, std::size_t total, Visit visit) {
  constexpr std::size_t kRoom = Min<std::size_t>(kStripLength, 768);  // FindRange stays under 4 KB.
  Wide room[kRoom];
  const std::size_t step = source.direct != nullptr ? total : kRoom;
  for (std::size_t first = 0; first < total; first += step) {
    const std::size_t count = Min(step, total - first);
    visit(first, source.Read(first, count, room), count);
  }
}

}  // namespace QUANTMATH_DETAIL_TARGET
}  // namespace quantmath::detail
