// The vector table for newlib's semihosting start-up code, on QEMU's Cortex-M boards.
#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void _start();
extern "C" char __stack[];
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

void Reset() {
  constexpr std::uintptr_t kCoprocessorAccess = 0xE000ED88;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  *reinterpret_cast<volatile std::uint32_t*>(kCoprocessorAccess) = 0xFU << 20;
  __asm__ volatile("dsb; isb");  // The floating-point unit is now on.
  _start();
}

void Fault() { std::_Exit(EXIT_FAILURE); }

}  // namespace

struct Vectors {
  char* stack;
  void (*handlers[6])();
};

// Link with -u kVectors, so that it is not collected as garbage.
extern "C" [[gnu::section(".vectors")]] const Vectors kVectors{
    __stack, {Reset, Fault, Fault, Fault, Fault, Fault}};
