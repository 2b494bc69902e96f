# Each target runs self_check.cpp with the right back end, and prints the digests that this machine's
# scalar back end does. The reference tests hold that one to the runtimes' answers.
source "$(dirname "$0")/../support/common.sh"

"$here/run_on" host "$here/self_check.cpp" -O0 -DQUANTMATH_FORCE_SCALAR | tail -n +2 >digests
[[ $(grep -c ': 0 wrong' digests) == 7 ]] || fail "$(cat digests)"

# agrees BACK_END TARGET [FLAG...]
agrees() {
  "$here/run_on" "$2" "$here/self_check.cpp" $WARNINGS -Werror "${@:3}" >output || fail "${*:2}: $(cat output)"
  diff ${IGNORED:+-I "$IGNORED"} <(echo "back end $1" && cat digests) output || fail "${*:2}"
}

# Bochs 2.7 converts a tie to Float16 away from zero, where a real CPU goes to even.
IGNORED='^halves' agrees avx512 avx512 -O1
agrees helium cortex-m55 -ffast-math -flax-vector-conversions=none
agrees wasm wasm -ffast-math -flax-vector-conversions=none
agrees neon aarch64 -O3 -ffast-math
agrees neon aarch64 -O0
agrees avx2 clang-avx2 -O3 -ffast-math
agrees scalar cortex-m4 -Os -fsingle-precision-constant
agrees neon cortex-a7 -O0
agrees scalar s390x -O0
agrees scalar i686 -O1
# Wine runs only the host's own instructions.
if [[ $(uname -m) == x86_64 ]]; then agrees sse2 windows -O1; fi
