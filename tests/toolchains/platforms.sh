# The library in the surroundings that other platforms and build systems give it.
source "$(dirname "$0")/../support/common.sh"

check="-std=c++17 -fsyntax-only $WARNINGS -Werror -I $include"
x86="--target=x86_64-linux-gnu"

echo "== The macros of popular platforms, which must still be theirs afterwards"
cat >macros.cpp <<END
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define check(condition) static_cast<void>(condition)
#define verify(condition) check(condition)
#define require(condition, label) goto label
#define Min(a, b) min(a, b)
#define Max(a, b) max(a, b)
#define Abs(a) max(a, -a)
#define U8 unsigned char
#define I32 int
#define F32 float
#define None 0L
#define Status int
#define Above 0
#define Below 1
#define emit
#define signals public
#define lines terminal->lines
#define bit(b) (1UL << (b))
#define word(...) MakeWord(__VA_ARGS__)
#define round(x) static_cast<long>((x) + 0.5)
#include "$here/use_everything.hpp"
static_assert(Min(1, 2) == 1 && sizeof(U8) == 1 && None == 0);
int main() { return UseEverything(1) ? 0 : 1; }
END
x86_64-linux-gnu-g++ -mavx2 -mfma $check macros.cpp
clang++-19 --target=aarch64-linux-gnu $check -flax-vector-conversions=none macros.cpp

echo "== MSVC's preprocessor would not forward a variable number of arguments"
grep -rn __VA_ARGS__ "$include" && fail "see above"

echo "== clang-cl has GNU extensions without __GNUC__. This stands in for it, with the C++ library read first."
cat >clang_cl.cpp <<END
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#undef __GNUC__
#include "$here/use_everything.hpp"
static_assert(std::string_view(quantmath::BackendName()) == "avx2");
int main() { return UseEverything(1) ? 0 : 1; }
END
clang++-19 $x86 -mavx2 -mfma $check clang_cl.cpp

echo "== An exception from a shared library with hidden symbols"
cat >library.cpp <<END
#include <quantmath/scalar.hpp>
[[gnu::visibility("default")]] void Throw() { quantmath::QuantizeMultiplier(-1); }
END
cat >catcher.cpp <<END
#include <quantmath/scalar.hpp>
void Throw();
int main() try { Throw(); return 1; } catch (const quantmath::InvalidArgument&) { return 0; }
END
hidden="clang++-19 -std=c++17 -stdlib=libc++ -fvisibility=hidden -I $include"
$hidden -shared -fPIC library.cpp -o libhidden.so
$hidden catcher.cpp ./libhidden.so -o catcher
./catcher || fail "InvalidArgument was not caught by its type"

echo "== A freestanding libstdc++, as GCC 13 and later have under -ffreestanding"
printf '%s\n' '#include <cstddef>' '#undef _GLIBCXX_HOSTED' '#define _GLIBCXX_HOSTED 0' \
  '#include <quantmath/quantmath.hpp>' | g++ -std=c++17 -M -I "$include" -x c++ - >dependencies
grep -q diagnosis/explain.hpp dependencies || fail "no dependencies were listed"
grep -E '/(string|stdexcept)( |$)' dependencies && fail "it has not the above"

echo "== A call in a function that is compiled for another CPU"
cat >attribute.cpp <<END
#include <quantmath/quantmath.hpp>
namespace qm = quantmath;
[[gnu::target("arch=haswell")]] bool Call(float* values, std::int32_t* sums, std::int8_t* codes) {
  static qm::Histogram histogram;
  histogram.Add(qm::AnySpan(values, 8, qm::DataType::Float32));
  qm::Quantize(qm::Span(values, 8), qm::Span(codes, 8), {1, 0});
  const qm::Requantizer<std::int8_t> requantizer(qm::QuantizeMultiplier(0.5), {}, 0);
  return requantizer.Apply(sums, 8, codes, 8, 1, 8) == qm::ErrorCode::Ok;
}
END
x86_64-linux-gnu-g++ -std=c++17 -O1 -I "$include" -c attribute.cpp

echo "== Each extension that a compiler may use by itself changes the namespace"
touch cstddef
printf '%s\n' '#include <quantmath/core/target.hpp>' QUANTMATH_DETAIL_TARGET >target.cpp
# distinct COMMAND FLAG...: no two of the flags give one namespace.
distinct() {
  for flag in "${@:2}"; do
    echo "$($1 $flag -std=c++17 -DQUANTMATH_FORCE_SCALAR -E -P -nostdinc -I . -I "$include" target.cpp | tail -n 1) $flag"
  done | sort >namespaces
  [[ $(cut -d ' ' -f 1 namespaces | uniq | grep -cE '^scalar_on_\w+$') == $(($# - 1)) ]] || fail "$(cat namespaces)"
}
distinct x86_64-linux-gnu-g++ -m{sse2,sse3,ssse3,sse4.1,sse4.2,sse4a,popcnt,lzcnt,bmi,bmi2,tbm,movbe,gfni} \
  -m{avx,avx2,fma,f16c,fma4,xop,avxvnni} -mavx512{f,cd,bw,dq,vl,vbmi,vbmi2,vnni,bitalg,vpopcntdq,ifma,bf16,fp16}
distinct "clang++-19 $x86" -march={haswell,alderlake,sierraforest,arrowlake-s,sapphirerapids} -m{apxf,avx10.1-{256,512}}
distinct aarch64-linux-gnu-g++ -march=armv8-a{,+lse,+rdma,+dotprod,+fp16,+fp16fml,+i8mm,+bf16,+sha3,+sve,+sve2} \
  "-march=armv8-a+sve -msve-vector-bits=256" "-march=armv8-a -D__ARM_FEATURE_CSSC"
distinct "clang++-19 --target=aarch64" -march=armv9-a{,+mops,+sme,+sme2}
distinct "arm-none-eabi-g++ -mfloat-abi=softfp" -mcpu=cortex-m{0,3,4,4+nofp,7,33,33+nodsp,55,55+nomve.fp,55+nomve}
distinct "clang++-19 --target=riscv64" -march=rv64gc{,v,v_zvl256b,v_zvbb,_zba,_zbb,_zbs,_zfa,_zicond}
distinct "clang++-19 --target=wasm32" -m{no-simd128,simd128,relaxed-simd,nontrapping-fptoint,bulk-memory}
distinct "clang++-19 --target=x86_64-windows-msvc" -m{sse2,gfni}
distinct "x86_64-linux-gnu-g++ -U__GNUC__" -m{sse2,avx,avx2,avx512f}

echo "== An old compiler or standard gets one error that says so, and the one that stops it"
too_old() {
  echo '#include <quantmath/quantmath.hpp>' | $1 -fsyntax-only -I "$include" -x c++ - 2>log && fail "$1 is accepted"
  grep -m 1 error: log | grep -qF "$2" && [[ $(grep -c error: log) == 2 ]] || fail "$1: $(head log)"
}
too_old "g++ -std=c++14" "needs C++17"
too_old "clang++-19 -std=c++11" "needs C++17"
too_old "g++ -std=c++17 -U__GNUC__ -D__GNUC__=10" "needs GCC 11"
printf '%s\n' "#include \"$here/use_everything.hpp\"" 'int main() { return UseEverything(1) ? 0 : 1; }' >everything.cpp
g++-11 $check everything.cpp

echo "== Arm64EC, which poses as x86-64. Newlib stands in for Microsoft's library."
newlib=$(echo /usr/include/newlib/c++/*)
newlib="-fno-exceptions -nostdinc++ -isystem $newlib -isystem $newlib/arm-none-eabi -isystem /usr/include/newlib"
cat >arm64ec.cpp <<END
#include <quantmath/tensor.hpp>
static_assert(quantmath::BackendName()[0] == 'n');
void Use(const float (&values)[99], std::int8_t (&codes)[99], float scale) { quantmath::Quantize(values, codes, {scale, 0}); }
END
clang++-19 --target=arm64ec-windows-gnu $newlib -std=c++17 -I "$include" -c arm64ec.cpp

echo "== GCC stays scalar on Helium"
printf '%s\n' '#include <quantmath/core/target.hpp>' "static_assert(quantmath::BackendName()[0] == 's');" |
  arm-none-eabi-g++ -mcpu=cortex-m55 -mfloat-abi=hard $check -x c++ -
