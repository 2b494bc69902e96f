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
printf '\0\0\x7f\x43\0\0\x80\x3f\0\0\x20\x40' >three # 255, 1 and 2.5
prints '^uint8 asymmetric +[0-9.]+ +0.5 +54.15 +1 +0$' three
prints '^int8 per channel +40.00 ' three 3
head -c 8 /dev/zero >zeros
prints '^int8 symmetric .* 0 +inf ' zeros

: >empty
head -c 7 three >short
printf '\0\0\x80\x3f\0\0\xc0\x7f' >nan
refuses 'cannot read missing' missing
refuses 'cannot read' .
refuses 'is empty' empty
refuses 'truncated' short
refuses 'NaN at index 1' nan
refuses 'CHANNELS' three 2
refuses 'CHANNELS' three 3x

# npy FILE TYPE ORDER SHAPE, with the values of `three`
npy() {
  printf '\x93NUMPY\1\0\x76\0%-117s\n' "{'descr': '$2', 'fortran_order': $3, 'shape': ($4), }" |
    cat - three >"$1"
}
npy column.npy '<f4' False '3, 1'
prints '3 x 1 values in \[1, 255\]' column.npy
npy unnamed '<f4' False '3,'
prints '1 x 3 values in \[1, 255\]' unnamed
for type in '<f8 float64' '<f2 float16' '|i1 int8' '>f4 big-endian' '|b1 b1'; do
  npy other.npy "${type% *}" False '3,'
  refuses "holds .*${type#* }" other.npy
done
npy fortran.npy '<f4' True '3, 1'
refuses 'Fortran order' fortran.npy
npy long.npy '<f4' False '2, 2'
refuses 'does not match its shape' long.npy
head -c 40 column.npy >cut.npy
refuses 'damaged .npy header' cut.npy
cp three raw.npy
refuses 'no .npy header' raw.npy

printf 'GGUF\3\0\0\0\0\0\0\0' >model
refuses 'is a GGUF file' model
printf '\x08\0\0\0\0\0\0\0{"a":{}}' >model
refuses 'is a .safetensors file' model
cp three Model.SafeTensors
refuses 'is a .safetensors file' Model.SafeTensors
truncate -s 5G huge
refuses 'too large' huge
truncate -s 1G huge
(ulimit -v 500000 && refuses 'too large' huge)

if [[ -n $models ]]; then
  prints '^uint8 asymmetric .* 0.0260715 +106$' "$models/weights.f32"
fi
