# Usage: quantize_weights.sh PROGRAM [REAL_MODELS_DIR]
program=$1
models=${2:-}
source "$(dirname "$0")/../support/common.sh"

prints() {
  "$program" "${@:2}" >output || fail "refused: ${*:2}"
  grep -Eq "$1" output || fail "no '$1' in: $(cat output)"
}
refuses() {
  "$program" "${@:2}" >output 2>errors && fail "accepted: ${*:2}"
  grep -q "$1" errors || fail "no '$1' in: $(cat errors)"
}

prints '^int4 in blocks of 32 +512 '
printf '\0\0\x7f\x43\0\0\x80\x3f\0\0\x20\x40' >three # 255, 1 and 2.5
prints '^uint8 asymmetric +1 +1 +0 +0.5 +54.15$' three
prints '^int8 per channel +3 ' three 3
head -c 8 /dev/zero >zeros
prints '^int8 symmetric .* 0 +inf$' zeros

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

if [[ -n $models ]]; then
  prints '^uint8 asymmetric +1 +0.0260715 +106 ' "$models/weights.f32"
fi
