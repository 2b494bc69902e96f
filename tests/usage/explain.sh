# Usage: explain.sh PROGRAM
program=$1
source "$(dirname "$0")/../support/program.sh"

prints '^usage: ' --help
printf '\0\0\x80\x3f\0\0\0\x3f\0\0\x20\x40' >values.f32 # 1, 0.5 and 2.5
printf '\1\0\2' >even.bin
prints '^10 of 18 candidates give' quantize values.f32 even.bin INT8 1 0
prints '^Other inputs might' quantize values.f32 even.bin int8 0x1p0 0
prints '^kArmNN +2 +1 +0.5 +0$' quantize values.f32 even.bin int8 1 0
printf '\1\1\2' >clamped.bin
prints '^  kAclQAsymm8$' quantize values.f32 clamped.bin uint8 1 0 0 2

printf '\1\0\7' >odd.bin
status=0
"$program" quantize values.f32 odd.bin int8 1 0 >output || status=$?
[[ $status == 1 ]] && grep -q '^No candidate' output && grep -Eq '^kOnnx +1 +2 +2.5 +7$' output ||
  fail "status $status and $(cat output)"

# A device that multiplies by a quarter, and rounds once with ties up.
prints '^Wrote 256 raw int32' requantize sums.bin --write-inputs uint8 0.5 0.5 1 100
for sum in $(od -An -v -td4 sums.bin); do
  printf "\\x$(printf %x $((((sum + 2) >> 2) + 100)))"
done >device.raw
prints '^  kSingleRounding, Precision::Double$' requantize sums.bin device.raw uint8 0.5 0.5 1 100
prints '^kDoubleRounding, Precision::Double +[1-9]' requantize sums.bin device.raw uint8 0.5 0.5 1 100
prints '^These are the telling inputs' requantize sums.bin device.raw uint8 0.5 0.5 1 100

refuses 'sums.bin exists' requantize sums.bin --write-inputs uint8 0.5 0.5 1 100
refuses 'not named as a file of raw floats' quantize new.npy --write-inputs uint8 1 0
refuses 'cannot write' quantize missing/new.bin --write-inputs uint8 1 0
refuses 'usage: ' quantize values.f32 even.bin int8 1
refuses 'usage: '
refuses 'values.f32 has 3 inputs, but device.raw has 256 codes' quantize values.f32 device.raw int8 1 0
refuses 'raw integers' quantize values.f32 values.f32 uint8 1 0
refuses 'TYPE is int4' quantize values.f32 even.bin int4 1 0
refuses "'1,5' is not a scale" quantize values.f32 even.bin int8 1,5 0
refuses "'0.5' is not a code" quantize values.f32 even.bin int8 1 0.5
refuses 'zero_point is 200' quantize values.f32 even.bin int8 1 200
