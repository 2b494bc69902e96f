# Usage: quantize_weights.sh PROGRAM [REAL_MODELS_DIR]
program=$1
models=${2:-}
source "$(dirname "$0")/../support/program.sh"

prints '^int4 in blocks of 32 +5.00 '
prints '^ggml Q4_K +4.50 '
prints '^MXFP4 +4.25 '
# Each better choice follows the row that it improves on.
awk '/^  / { gain = $(NF - (/calibrated/ ? 2 : 0)) - snr; if (gain > 0) ++better }
  { snr = $(NF - (/^uint/ ? 2 : 0)) } END { exit better != 3 }' output || fail "no gain in: $(cat output)"
prints '^usage: ' --help
printf '\0\0\x7f\x43\0\0\x80\x3f\0\0\x20\x40' >three.f32 # 255, 1 and 2.5
prints '^uint8 asymmetric +[0-9.]+ +0.5 +54.15 +1 +0$' three.f32
prints '^int8 per channel +40.00 ' three.f32 3
head -c 8 /dev/zero >zeros.f32
prints '^int8 symmetric .* 0 +inf ' zeros.f32

: >empty.f32
head -c 7 three.f32 >short.f32
printf '\0\0\x80\x3f\0\0\xc0\x7f' >nan.f32
refuses 'cannot read missing' missing.f32
mkdir folder.bin
refuses 'cannot read' folder.bin
refuses 'is empty' empty.f32
refuses 'truncated' short.f32
refuses 'NaN at index 1' nan.f32
refuses 'CHANNELS' three.f32 2
refuses 'CHANNELS' three.f32 3x

# Only a name says that bytes are raw, and the formats that are also named so are known.
cp three.f32 Three.RAW
prints '1 x 3 values in \[1, 255\]' Three.RAW
echo 1.0,2.0 >table.csv
refuses 'not named as a file of raw floats' table.csv
printf 'GGUF\3\0\0\0\0\0\0' >model.bin
refuses 'a GGUF file' model.bin
printf '\x08\0\0\0\0\0\0\0{"a":{}}' >model.bin
refuses 'a .safetensors file' model.bin
printf '\x80\2\x8a\n\x6c\xfc\x9c\x46' >model.bin
refuses 'a PyTorch file' model.bin
dd if=/dev/null of=huge.bin bs=1048576 seek=5120 2>/dev/null
refuses 'too large' huge.bin

if [[ -n $models ]]; then
  prints '^uint8 asymmetric .* 0.0260715 +106$' "$models/weights.f32"
fi
