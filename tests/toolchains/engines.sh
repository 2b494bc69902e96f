# What an engine's author relies on, with each back end: the GEMM example, and the limits on stack.
source "$(dirname "$0")/../support/common.sh"

# Binding symbols at start-up keeps the dynamic linker off the measured stack.
flags="-std=c++17 -O2 $WARNINGS -Werror -Wl,-z,now -I $include"
for program in "$here/../../docs/examples/gemm.cpp" "$here/stack.cpp"; do
  x86_64-linux-gnu-g++ $flags -mavx2 -mfma "$program" -o avx2
  on_cpu max ./avx2 || fail "$program on AVX2"
  aarch64-linux-gnu-g++ $flags "$program" -o neon
  qemu-aarch64 -L /usr/aarch64-linux-gnu ./neon || fail "$program on NEON"
  g++ $flags -DQUANTMATH_FORCE_SCALAR "$program" -o scalar
  ./scalar || fail "$program without vectors"
done
