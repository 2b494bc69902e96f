# Every type that a program keeps has one layout and meaning, whatever the flags of a file.
source "$(dirname "$0")/../support/common.sh"

compile="-std=c++17 -O0 $WARNINGS -Werror -I $include -c $here/kept_types.cpp"
plain="-DQUANTMATH_FORCE_SCALAR -fno-exceptions"

x86_64-linux-gnu-g++ $compile -o sse2.o -DWITH_MAIN
x86_64-linux-gnu-g++ $compile -o scalar.o $plain
clang++-19 --target=x86_64-linux-gnu $compile -o avx2.o -mavx2 -mfma
x86_64-linux-gnu-g++ sse2.o scalar.o avx2.o -o program
on_cpu max ./program || fail "x86-64"

# QEMU has no AVX-512. Without such a CPU, compare the sizes of main's engine.
x86_64-linux-gnu-g++ $compile -o avx512.o -DWITH_MAIN -march=x86-64-v4
engine_size() { llvm-nm-19 -SC "$1" | awk '/main::memory/ { print $2 }'; }
[[ $(engine_size avx512.o) && $(engine_size avx512.o) == "$(engine_size sse2.o)" ]] || fail "AVX-512's layout"
if grep -qw avx512vl /proc/cpuinfo; then
  x86_64-linux-gnu-g++ avx512.o scalar.o avx2.o -o program
  ./program || fail "AVX-512"
fi

aarch64-linux-gnu-g++ $compile -o neon.o -DWITH_MAIN
aarch64-linux-gnu-g++ $compile -o scalar.o $plain
aarch64-linux-gnu-g++ -static neon.o scalar.o -o program
qemu-aarch64 program || fail "AArch64"
