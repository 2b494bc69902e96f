# A file with more CPU features, linked first, must give none of its code to a baseline file.
source "$(dirname "$0")/../support/common.sh"

shared_functions() {
  comm -12 <(llvm-nm-19 -Ugj "$1" | sort) <(llvm-nm-19 -Ugj "$2" | sort)
}

for compiler in x86_64-linux-gnu-g++ "clang++-19 --target=x86_64-linux-gnu"; do
  compile="$compiler -std=c++17 -O0 $WARNINGS -Werror -I $include -c $here/mixed_flags.cpp"
  $compile -o baseline.o
  $compile -o avx2.o -DFAST_PART -mavx2 -mfma
  $compile -o avx512.o -DFAST_PART -mavx2 -mfma -mavx512f
  $compiler avx2.o baseline.o -o program
  on_cpu Nehalem ./program || fail "$compiler: the baseline file does not run without AVX"
  on_cpu max ./program fast || fail "$compiler: the AVX2 file is wrong"

  # Running shows only what is called; the symbols show all that could be.
  shared=$(shared_functions avx2.o baseline.o | paste -sd,)
  llvm-objdump-19 --no-show-raw-insn --disassemble-symbols="$shared" avx2.o >shared.s 2>/dev/null
  grep -q ret shared.s || fail "$compiler: nothing was disassembled"
  grep -P '\tv[a-z]+' shared.s && fail "$compiler: a shared function has AVX instructions"
  shared_functions avx512.o avx2.o | grep -E '^_ZN.*_on_' && fail "$compiler: AVX-512 is no tier"
done
true
