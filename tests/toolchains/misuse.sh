# A call with the wrong types fails with exactly one error, which says what to do.
source "$(dirname "$0")/../support/common.sh"

cat >prelude.hpp <<'END'
#include <quantmath/quantmath.hpp>
#include <vector>
namespace qm = quantmath;
extern std::vector<float> floats;
extern std::vector<double> doubles;
extern std::vector<std::int8_t> codes;
extern const std::vector<std::int8_t> const_codes;
extern std::vector<std::int32_t> sums;
extern std::vector<std::int64_t> wide;
extern std::vector<qm::FixedPointMultiplier> pairs;
END
g++ -std=c++17 -I "$include" prelude.hpp
clang++-19 -std=c++17 -I "$include" -x c++-header prelude.hpp -o prelude.hpp.pch

refused() {
  for compiler in g++ clang++-19; do
    echo "void Misuse() { $2; }" |
      $compiler -std=c++17 -fsyntax-only -I "$include" -include prelude.hpp -x c++ - 2>log &&
      fail "$compiler accepts $2"
    [[ $(grep -c 'error:' log) == 1 ]] && grep -q "$1" log || fail "$compiler on $2: $(cat log)"
  done
}

refused 'use float, Float16 or BFloat16' 'qm::Quantize(doubles, codes, {1, 0})'
refused 'use float, Float16 or BFloat16' 'qm::FindRange(doubles)'
refused 'use float, Float16 or BFloat16' 'qm::Quantize(codes, floats, {1, 0})'
refused 'Int4x2 or UInt4x2 codes' 'qm::Quantize(floats, wide, {1, 0})'
refused 'int32_t codes' 'qm::Quantize<float>(1, 1, 0)'
refused 'the output is const' 'qm::Quantize(floats, const_codes, {1, 0})'
refused 'uint8_t codes with kAclQAsymm8' 'qm::Quantize(floats, codes, {1, 0}, qm::kAclQAsymm8)'
refused 'pass the scale first' 'qm::Quantize<std::int8_t>(1.0f, 3, 0.5f)'
refused 'choose symmetric with' 'qm::ChooseSymmetric(-1, 1, {-7, 7}, qm::kOnnx)'
refused 'use float scales' 'qm::QuantizePerAxis(floats, codes, {2}, 0, doubles, {})'
refused 'integers for a shape' 'qm::QuantizePerAxis(floats, codes, floats, 0, floats, {})'
refused 'a float with kFloatMultiplier' 'qm::Requantize(sums, codes, 0.5f, 0)'
refused 'a float with kFloatMultiplier' 'qm::Rescale(1, pairs[0], qm::kFloatMultiplier)'
refused 'a float with kFloatMultiplier' 'qm::RequantizePerChannel(sums, codes, floats, {}, 0)'
refused 'int64_t with kWideAccumulator' 'qm::Requantize(wide, codes, pairs[0], 0)'
refused 'in variables' 'qm::Requantizer<std::int8_t>(pairs, std::vector<std::int32_t>(3), 0)'
refused 'in variables' 'qm::SplitMultipliers(std::vector<std::int32_t>(3), sums)'
refused 'in a variable' 'qm::Requantizer<std::int8_t>(pairs, {0, 8}, 0)'
refused '16-bit codes only' 'qm::ConvertQuantized(sums, codes, {1, 0}, {1, 0})'
refused 'three arrays of int8_t' 'qm::Add(codes, sums, codes, {1, 0}, {1, 0}, {1, 0})'
refused 'pack int8_t as Int4x2' 'qm::Pack(codes, sums)'
