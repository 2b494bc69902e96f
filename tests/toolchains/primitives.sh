# Each instruction set's primitives keep their contracts.
source "$(dirname "$0")/../support/common.sh"

program="$here/primitives.cpp $WARNINGS -Werror -O1"

# The targets that run_on has not.
x86() {
  x86_64-linux-gnu-g++ -std=c++17 -I "$include" $program "$@" -o program && on_cpu max ./program
}
aarch64() {
  aarch64-linux-gnu-g++ -std=c++17 -I "$include" $program -static -o program && qemu-aarch64 ./program
}

# holds BACK_END GROUPS COMMAND...: it prints that back end, and as many groups with nothing wrong.
holds() {
  "${@:3}" >output || fail "$1: $(cat output)"
  [[ $(head -n 1 output) == "back end $1" && $(grep -c ': 0 wrong of [1-9]' output) == "$2" ]] ||
    fail "$1: $(cat output)"
}

# Bochs 2.7 converts a tie to Float16 away from zero, where a real CPU goes to even. GCC 12's
# own intrinsics set off the two warnings.
avx512() {
  "$here/run_on" avx512 $program -Wno-uninitialized -Wno-maybe-uninitialized | grep -v '^ties'
}

# Two of the eleven groups are for the sets that convert halves.
holds sse2 11 x86 -mf16c
holds avx2 11 x86 -mavx2 -mfma -mf16c
holds avx512 10 avx512
holds neon 11 aarch64
holds neon 11 "$here/run_on" cortex-a7 $program -mfp16-format=ieee
holds helium 9 "$here/run_on" cortex-m55 $program -flax-vector-conversions=none
holds wasm 9 "$here/run_on" wasm $program -flax-vector-conversions=none
