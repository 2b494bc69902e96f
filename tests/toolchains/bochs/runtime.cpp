// As much of the C library as self_check.cpp needs, on Bochs' debugging ports.
#include <cstdarg>
#include <cstddef>

namespace {

constexpr int kConsolePort = 0xE9;
constexpr int kPowerPort = 0x8900;

void Put(char letter, int port = kConsolePort) {
  __asm__ volatile("outb %0, %w1" : : "a"(letter), "d"(port));
}

void PutText(const char* text, int port = kConsolePort) {
  for (; *text != '\0'; ++text) Put(*text, port);
}

void PutNumber(unsigned long number, unsigned base, int least_digits) {
  if (number >= base || least_digits > 1) PutNumber(number / base, base, least_digits - 1);
  Put("0123456789abcdef"[number % base]);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// Knows %s, %d and %08lx.
int printf(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  for (; *format != '\0'; ++format) {
    if (*format != '%') {
      Put(*format);
    } else if (*++format == 's') {
      PutText(va_arg(arguments, const char*));
    } else if (*format == 'd') {
      PutNumber(va_arg(arguments, unsigned), 10, 1);
    } else {
      PutNumber(va_arg(arguments, unsigned long), 16, 8);
      format += 3;
    }
  }
  va_end(arguments);
  return 0;
}

// Volatile, or the compiler would turn these loops into calls of themselves.
void* memset(void* target, int byte, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    static_cast<volatile char*>(target)[i] = static_cast<char>(byte);
  return target;
}

void* memcpy(void* target, const void* source, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    static_cast<volatile char*>(target)[i] = static_cast<const char*>(source)[i];
  return target;
}

int memcmp(const void* a, const void* b, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const int difference =
        static_cast<const volatile unsigned char*>(a)[i] - static_cast<const unsigned char*>(b)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

[[noreturn]] void abort() {
  for (;;) PutText("Shutdown", kPowerPort);
}
}
// NOLINTEND(readability-identifier-naming)
