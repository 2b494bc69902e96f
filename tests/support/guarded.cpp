#include "support/guarded.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace {

std::size_t PageSize() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

/// Fails with the first element of a call's output that is not as it should be. Both are filled up
/// to the length of `whole`, so that they line up with the test's inputs.
void ReportElement(const View& whole, const unsigned char* written, const unsigned char* right,
                   std::size_t bytes) {
  std::vector<unsigned char> written_bytes(whole.count * whole.bits / 8);
  std::vector<unsigned char> right_bytes(written_bytes.size());
  std::copy_n(written, bytes, written_bytes.begin());
  std::copy_n(right, bytes, right_bytes.begin());
  View output = whole;
  View expected = whole;
  output.data = written_bytes.data();
  expected.data = right_bytes.data();
  REQUIRE_SAME(output, expected);
}

}  // namespace

GuardedPages::GuardedPages(std::size_t bytes) : size_((bytes / PageSize() + 1) * PageSize()) {
  void* pages =
      mmap(nullptr, size_ + 2 * PageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  begin_ = static_cast<unsigned char*>(pages) + PageSize();
  REQUIRE(mprotect(begin_, size_, PROT_READ | PROT_WRITE) == 0);
}

GuardedPages::~GuardedPages() { munmap(begin_ - PageSize(), size_ + 2 * PageSize()); }

void CheckEveryRawLength(const View& input, const View& expected, const RawCall& call) {
  REQUIRE(input.count == kLongest);
  REQUIRE(expected.count == kLongest);
  constexpr std::size_t kRegister = 32;
  constexpr unsigned char kUntouched = 0xA5;
  const GuardedPages in_pages(8 * kLongest + 2 * kRegister);
  const GuardedPages out_pages(8 * kLongest + 2 * kRegister);
  const std::size_t in_unit = (input.bits + 7) / 8;
  const std::size_t out_unit = (expected.bits + 7) / 8;
  const std::size_t alignments = kRegister / std::min(in_unit, out_unit);

  for (std::size_t count = 0; count <= kLongest; ++count) {
    CAPTURE(count);
    const std::size_t in_bytes = (count * input.bits + 7) / 8;
    const std::size_t out_bytes = (count * expected.bits + 7) / 8;
    std::vector<unsigned char> image(out_bytes + 2 * kRegister, kUntouched);
    std::memcpy(&image[kRegister], expected.data, out_bytes);
    if (const std::size_t used = count * expected.bits % 8; used != 0)
      image[kRegister + out_bytes - 1] &= static_cast<unsigned char>((1U << used) - 1);

    for (std::size_t slack = 0; slack <= alignments; ++slack) {
      const bool at_start = slack == alignments;
      unsigned char* in =
          at_start ? in_pages.Begin() : in_pages.End() - in_bytes - slack * in_unit % kRegister;
      unsigned char* out =
          at_start ? out_pages.Begin() : out_pages.End() - out_bytes - slack * out_unit % kRegister;
      const std::size_t before = at_start ? 0 : kRegister;
      const std::size_t watched =
          before + out_bytes + (at_start ? kRegister : slack * out_unit % kRegister);
      std::memcpy(in, input.data, in_bytes);
      std::memset(out - before, kUntouched, watched);
      call(in, out, count);
      const std::size_t byte = FirstDifference(out - before, &image[kRegister - before], watched);
      if (byte == kNone) continue;

      const std::string placement =
          at_start ? "just after a guard page" : Show(slack) + " elements before a guard page";
      INPUTS(placement, input);
      ReportElement(expected, out, &image[kRegister], out_bytes);
      const std::ptrdiff_t stray_offset =
          static_cast<std::ptrdiff_t>(byte) - static_cast<std::ptrdiff_t>(before);
      FAIL("wrote " << Show(out[stray_offset]) << " to byte " << stray_offset << " of an output of "
                    << out_bytes << " bytes, placed " << placement);
    }
  }
  SUCCEED();
}
