# The scalar functions in CUDA kernels. Nothing is run: this reads the PTX, from Clang and, where it is
# installed, from nvcc, each with its least exact flags.
source "$(dirname "$0")/../support/common.sh"

cat >array.cu <<END
#include <quantmath/tensor.hpp>
__attribute__((global)) void Kernel(const float* values, std::int8_t* codes) {
  quantmath::Quantize(quantmath::Span(values, 8), quantmath::Span(codes, 8), {1, 0});
}
END

kernel() { awk "/\\.entry /{ inside = /\\.entry $1\\(/ } inside" kernels.ptx; }

check() {
  $1 -std=c++17 -I "$include" "$here/kernels.cu" -o kernels.ptx
  for name in $(sed -nE 's/^KERNEL\((\w+),.*/\1/p' "$here/kernels.cu"); do
    kernel "$name" >kernel.ptx
    grep -q ld.global kernel.ptx && grep -q st.global kernel.ptx || fail "$1: $name computes nothing"
  done
  grep -E '\b(fma|mad|rcp)\.\S*f(32|64)|\.approx|\bdiv\.full|\b(sub|div|min|max)\S*\.ftz' kernels.ptx &&
    fail "$1: the above are not exact"
  grep -E '^\s*trap;\s*$' kernels.ptx && fail "$1: some code was replaced by a trap"
  kernel quantize | grep -c 'trap;.*a check failed' >/dev/null || fail "$1: a failed check does not trap"
  # The assembler would still fuse a product that does not name its rounding.
  kernel dequantize | grep -cF mul.rn.f32 >/dev/null || fail "$1: a product can be fused"

  $1 -std=c++17 -I "$include" array.cu -o array.ptx 2>log && fail "$1: a kernel may call an array function"
  grep -qE 'error.*(__host__ function|no matching function)' log || fail "$1: $(cat log)"
}

check "clang++-19 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=$scratch --cuda-gpu-arch=sm_75 -S -O1
  -ffast-math -fgpu-flush-denormals-to-zero $WARNINGS -Werror"

PATH=$PATH:/usr/local/cuda/bin
if command -v nvcc; then
  check "nvcc -ptx --expt-relaxed-constexpr --use_fast_math -Werror all-warnings"
else
  echo "nvcc is not installed, so only Clang was checked"
fi
