// Arrays next to pages that fault when touched.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "support/common.hpp"
#include "support/report.hpp"

/// At least `bytes` bytes between two guard pages.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t bytes);
  ~GuardedPages();
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;

  [[nodiscard]] unsigned char* Begin() const { return begin_; }
  [[nodiscard]] unsigned char* End() const { return begin_ + size_; }

 private:
  std::size_t size_;
  unsigned char* begin_;
};

/// A copy of a vector that ends at a guard page.
template <class T>
class Guarded {
 public:
  explicit Guarded(const std::vector<T>& elements)
      : pages_(elements.size() * sizeof(T)), size_(elements.size()) {
    std::copy(elements.begin(), elements.end(), data());
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(pages_.End()) - size_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::vector<T> Copy() const { return {data(), data() + size_}; }

 private:
  GuardedPages pages_;
  std::size_t size_;
};

inline constexpr std::size_t kLongest = 600;

using RawCall = std::function<void(const void* in, void* out, std::size_t count)>;
void CheckEveryRawLength(const View& input, const View& expected, const RawCall& call);

/// Checks that call(in, out) gives a prefix of `expected` for every prefix of `input`, and writes
/// nothing else: ending at a guard page, at every alignment short of one, and starting after one.
template <class In, class Out, class Call>
void CheckEveryLength(const std::vector<In>& input, const std::vector<Out>& expected, Call call) {
  CheckEveryRawLength(ViewOf(input), ViewOf(expected),
                      [&](const void* in, void* out, std::size_t count) {
                        call(qm::Span(static_cast<const In*>(in), UnitsFor<In>(count)),
                             qm::Span(static_cast<Out*>(out), UnitsFor<Out>(count)));
                      });
}
