# Arrays of the compilers' own 16-bit floats work as those of Float16 and BFloat16.
source "$(dirname "$0")/../support/common.sh"

# agrees CPU NATIVE OURS COMPILER...
agrees() {
  "${@:4}" -std=c++17 -I "$include" $WARNINGS -Werror -DNATIVE="$2" -DOURS="$3" -static "$here/native_halves.cpp" -o program
  "qemu-$1" -cpu max ./program || fail "$*"
}
agrees x86_64 _Float16 Float16 x86_64-linux-gnu-g++ -O2
agrees x86_64 __bf16 BFloat16 clang++-19 --target=x86_64-linux-gnu
agrees aarch64 __fp16 Float16 aarch64-linux-gnu-g++
agrees aarch64 _Float16 Float16 clang++-19 --target=aarch64-linux-gnu
aarch64-linux-gnu-g++ -std=c++17 -I "$include" -DNATIVE=__bf16 -DOURS=BFloat16 -fsyntax-only "$here/native_halves.cpp"
