#!/usr/bin/env bash
# Prints the figures for Cortex-M and WebAssembly. Needs the packages that .ci/run installs.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
run_on=$root/tests/toolchains/run_on
mkdir -p "$root/build/other_targets"
cd "$root/build/other_targets"

# instructions ELEMENTS TARGET SOURCE [FLAG...]: per element, from one call of Mark to the next.
# QEMU's log has a line for each instruction, which ends with the name of its function.
instructions() {
  QEMU_FLAGS="-singlestep -d exec,nochain -D trace" "$run_on" "${@:2}"
  awk -v elements="$1" '$NF == "Mark" { if (marks++) print count / elements; count = 0; next }
    { ++count } END { exit marks < 2 }' trace
}

# compare TITLE TARGET: the files `scalar` and `vectors` have the cost of each job.
compare() {
  printf '\n| %s | Scalar back end | With vectors | Speed over scalar | Target |\n|---|---|---|---|---|\n' "$1"
  printf '%s\n' Requantize Add Quantize Dequantize | paste - scalar vectors | awk -v target="$2" '
    { printf "| %s | %.2f | %.2f | %.1f | %s%s |\n", $1, $2, $3, $2 / $3, target, $2 / $3 < target ? ", missed" : "" }'
}

instructions 256 cortex-m4 "$root/benchmarks/cortex_m4.cpp" >tile
printf '| Cortex-M4, a 4 x 64 tile | Instructions an output |\n|---|---|\n'
printf '%s\n' '`Requantizer::Apply` (at most 40)' '`Epilogue::Store`' 'A loop over `Rescale`' |
  paste - tile | awk -F '\t' '{ printf "| %s | %.1f |\n", $1, $2 }'

jobs=$root/benchmarks/four_jobs.cpp
instructions 4096 cortex-m55 "$jobs" -DQUANTMATH_FORCE_SCALAR >scalar
instructions 4096 cortex-m55 "$jobs" >vectors
compare "Cortex-M55, instructions an element" 3

"$run_on" wasm "$jobs" -DQUANTMATH_FORCE_SCALAR >scalar
"$run_on" wasm "$jobs" >vectors
compare "WebAssembly, ns an element" 2.5
