#!/usr/bin/env bash
# Prints a Cortex-M4's instructions per output for a 4 x 64 tile, as QEMU counts them. Needs Debian's
# gcc-arm-none-eabi, libstdc++-arm-none-eabi-newlib and qemu-system-arm.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
mkdir -p "$root/build/cortex_m4"
cd "$root/build/cortex_m4"

arm-none-eabi-g++ -std=c++17 -O2 -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -fno-exceptions \
  -I "$root/include" "$root/benchmarks/cortex_m4.cpp" "$root/tests/toolchains/cortex_m/start.cpp" \
  --specs=rdimon.specs -Wl,--section-start=.vectors=0,--defsym=__stack=0x20400000 -o firmware
# The log has a line for each instruction, which ends with the name of its function.
timeout 60 qemu-system-arm -M mps2-an386 -nographic -monitor none -serial none -semihosting \
  -singlestep -d exec,nochain -D trace -kernel firmware
awk 'BEGIN { split("Requantizer::Apply (target 40),Epilogue::Store,A loop over Rescale", jobs, ",") }
  $NF == "Mark" { if (marks++) printf "%s: %.1f\n", jobs[marks - 1], count / 256; count = 0; next }
  { ++count }
  END { exit marks != 4 }' trace
