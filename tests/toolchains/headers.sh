# Each header compiles alone, and the whole library compiles cleanly in unfriendly surroundings.
source "$(dirname "$0")/../support/common.sh"

check="-fsyntax-only $WARNINGS -Werror -I $include"
for header in $(cd "$include" && find quantmath -name '*.hpp'); do
  case $header in
    */neon_armv7.hpp) compiler="arm-linux-gnueabihf-g++ -mfpu=neon" ;;
    */neon*) compiler=aarch64-linux-gnu-g++ ;;
    */core/enter.hpp | */core/leave.hpp) continue ;;
    */avx512.hpp) compiler="x86_64-linux-gnu-g++ -march=x86-64-v4" ;;
    */avx2.hpp | */x86_avx.hpp) compiler="x86_64-linux-gnu-g++ -mavx2 -mfma" ;;
    *) compiler=x86_64-linux-gnu-g++ ;;
  esac
  echo "#include <$header>" | $compiler -std=c++17 -fno-exceptions $check -x c++ - || fail "$header alone"
done

# No folder includes one that comes after it, and no two headers in the folders share a name.
folders=(core elements checks simd arrays quantize requantize operators formats calibration diagnosis)
[[ $(printf '%s/\n' "${folders[@]}" | sort) == "$(cd "$include/quantmath" && ls -d */)" ]] || fail "a folder is not listed"
for ((i = 0; i < ${#folders[@]}; ++i)); do
  for later in "${folders[@]:i+1}"; do
    if grep -r "#include \"quantmath/$later/" "$include/quantmath/${folders[i]}"; then fail "it includes $later"; fi
  done
done
twice=$(find "$include"/quantmath/*/ -name '*.hpp' -printf '%f\n' | sort | uniq -d)
[[ -z $twice ]] || fail "two headers are named $twice"

# scalar.hpp is light. With exceptions <stdexcept> brings in <string> by itself.
for compiler in "x86_64-linux-gnu-g++ -mavx2 -mfma" aarch64-linux-gnu-g++; do
  echo '#include <quantmath/scalar.hpp>' |
    $compiler -std=c++17 -fno-exceptions -M -I "$include" -x c++ - >dependencies
  grep -q quantize/quantize.hpp dependencies || fail "no dependencies were listed"
  grep -E 'intrin\.h|arm_neon\.h|/string( |$)' dependencies && fail "scalar.hpp includes the above"
done

# Each stable header has its part.
part() {
  echo "#include <quantmath/$1.hpp>
    namespace qm = quantmath;
    void Use(qm::QuantizationParams params, float (&values)[2], std::int8_t (&codes)[2]) { $2; }" |
    g++ -std=c++17 -fsyntax-only -I "$include" -x c++ - || fail "$1.hpp lacks $2"
}
part scalar 'qm::Rescale(qm::Quantize(1, 1, 0, "int8"), qm::QuantizeMultiplier(0.5))'
part tensor 'qm::Quantize(values, codes, qm::ChooseAsymmetric(qm::FindRange(values), {0, 7}))'
part blocks 'qm::Float8E8M0 scale[1]; (void)qm::QuantizeMx(values, codes, scale)'
part calibration 'static qm::Histogram seen; seen.Add(values); qm::ExplainCodes(values, codes, params)'
part layer  'qm::Add(codes, codes, codes, params, params, params)'

# Globals with the names of our locals, and intrinsics of the user's own.
cat >hostile.cpp <<END
#include "$here/use_everything.hpp"
#if defined(__AVX2__)
#include <immintrin.h>
static_assert(sizeof(__m512i) == 64);
#endif
int params, count, i;
int main() { return UseEverything(1) ? 0 : 1; }
END
x86="--target=x86_64-linux-gnu"
for compiler in "x86_64-linux-gnu-g++ -std=c++20 -mavx2 -mfma" "x86_64-linux-gnu-g++ -std=c++17" \
  "aarch64-linux-gnu-g++ -std=c++20" "clang++-14 $x86 -std=c++17 -mavx2 -mfma" \
  "clang++-19 $x86 -std=c++20 -march=x86-64-v4" "clang++-19 $x86 -std=c++17 -mavx -mf16c" \
  "clang++-19 --target=arm-linux-gnueabihf -mfpu=neon-vfpv4 -std=c++17"; do
  [[ $compiler != clang* ]] || compiler+=" -flax-vector-conversions=none"  # As GCC has by default.
  $compiler $check hostile.cpp || fail "$compiler"
done

# Inline assembly must also assemble in the other dialect.
x86_64-linux-gnu-g++ -std=c++17 -O1 -mavx2 -mfma -masm=intel -I "$include" hostile.cpp -o intel
on_cpu max ./intel || fail "-masm=intel"

if grep -rn __int128 "$include"; then fail "__int128 is not portable"; fi

# The manual's index has every public name, but for those that it gives by their pattern.
echo '#include <quantmath/quantmath.hpp>' |
  clang++-19 -std=c++17 -DQUANTMATH_FORCE_SCALAR -fsyntax-only -I "$include" -Xclang -ast-list -x c++ - |
  sed -nE 's/scalar_on_\w+:://; s/^quantmath::(((ops|tosa|fixed|nbits|checkpoint)::)?[A-Zk]\w+).*/\1/p' | sort -u >names
grep -qx Histogram names || fail "no names were listed"
for name in $(grep -vE 'Validate|Arg$|^(T|Code|Codes|Accumulators)$' names); do
  grep -qE "\`k?$name\`" "$here/../../docs/interface.md" || fail "docs/interface.md lacks $name"
done
