# Usage: explain.sh PROGRAM
program=$1
source "$(dirname "$0")/../support/program.sh"

prints '^usage: ' --help
printf '\0\0\x80\x3f\0\0\0\x3f\0\0\x20\x40' >values # 1, 0.5 and 2.5
printf '\1\0\2' >even
prints '^10 of 18 candidates give' quantize values even INT8 1 0
prints '^Other inputs might' quantize values even int8 0x1p0 0
prints '^kArmNN +2 +1 +0.5 +0$' quantize values even int8 1 0
printf '\1\1\2' >clamped
prints '^  kAclQAsymm8$' quantize values clamped uint8 1 0 0 2
printf '\x93NUMPY\1\0\x76\0%-117s\n' "{'descr': '|i1', 'fortran_order': False, 'shape': (3,), }" |
  cat - even >even.npy
prints '^  kOnnx$' quantize values even.npy int8 1 0

printf '\1\0\7' >odd
status=0
"$program" quantize values odd int8 1 0 >output || status=$?
[[ $status == 1 ]] && grep -q '^No candidate' output && grep -Eq '^kOnnx +1 +2 +2.5 +7$' output ||
  fail "status $status and $(cat output)"

# A device that multiplies by a quarter, and rounds once with ties up.
prints '^Wrote 256 raw int32' requantize sums --write-inputs uint8 0.5 0.5 1 100
od -An -v -td4 -w4 sums | while read -r sum; do
  printf "\\x$(printf %x $((((sum + 2) >> 2) + 100)))"
done >device
prints '^  kSingleRounding, Precision::Double$' requantize sums device uint8 0.5 0.5 1 100
prints '^kDoubleRounding, Precision::Double +[1-9]' requantize sums device uint8 0.5 0.5 1 100
prints '^These are the telling inputs' requantize sums device uint8 0.5 0.5 1 100

refuses 'sums exists' requantize sums --write-inputs uint8 0.5 0.5 1 100
refuses 'written raw' quantize new.npy --write-inputs uint8 1 0
refuses 'cannot write' quantize missing/new --write-inputs uint8 1 0
refuses 'usage: ' quantize values even int8 1
refuses 'usage: '
refuses 'values has 3 inputs, but device has 256 codes' quantize values device int8 1 0
refuses 'holds int8 elements; they must be uint8' quantize values even.npy uint8 1 0
refuses 'TYPE is int4' quantize values even int4 1 0
refuses "'1,5' is not a scale" quantize values even int8 1,5 0
refuses "'0.5' is not a code" quantize values even int8 1 0.5
refuses 'zero_point is 200' quantize values even int8 1 200
