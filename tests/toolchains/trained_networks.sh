# The trained networks give TFLite's codes after every operator on an emulated Cortex-M4.
source "$(dirname "$0")/../support/common.sh"

# The parsed files need the board's 16 MB of slower memory.
arm-none-eabi-g++ -std=c++17 -O2 -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Wno-psabi \
  -I "$include" -I "$here/.." -DDATA_DIR='""' -DREAL_MODELS_DIR="\"$REAL_MODELS_DIR\"" \
  "$here/trained_networks.cpp" "$here/../support/records.cpp" "$here/cortex_m/start.cpp" --specs=rdimon.specs \
  -Wl,--gc-sections,--section-start=.vectors=0,-Tdata=0x21000000,--defsym=__stack=0x22000000 \
  -u kVectors -o firmware
timeout 300 qemu-system-arm -M mps2-an386 -nographic -monitor none -serial none -semihosting \
  -kernel firmware >log 2>&1 || fail "$(cat log)"
[[ $(grep -c ': equal$' log) == 4 ]] || fail "$(cat log)"
