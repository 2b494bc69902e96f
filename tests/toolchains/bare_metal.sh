# Links for a Cortex-M4 with no heap, streams or exception support, and prints the code size.
source "$(dirname "$0")/../support/common.sh"

compile="arm-none-eabi-g++ -std=c++17 -mcpu=cortex-m4 -mthumb -fno-exceptions -fno-rtti $WARNINGS
  -Werror -ffunction-sections -fdata-sections -Wl,--gc-sections --specs=nosys.specs
  -I $include"
hard_float="-mfloat-abi=hard -mfpu=fpv4-sp-d16"

for flags in "-Os $hard_float" "-O0 -DWITH_HOOK"; do
  # Without the C start-up code, whatever is linked in is there because of this library.
  $compile "$here/bare_metal.cpp" $flags -nostartfiles -Wl,-e,main -o firmware 2>log || fail "$(cat log)"
  arm-none-eabi-nm -C firmware >symbols
  grep -q quantmath symbols || fail "the library is not in the firmware"
  grep -E 'alloc|sbrk|_free|operator (new|delete)|printf|ios_base|__cxa_throw' symbols &&
    fail "$flags pulls in the symbols above"
done

# With no floating-point unit, any such arithmetic would be a call.
$compile "$here/integer_only.cpp" -Os -mfloat-abi=soft -nostartfiles -Wl,-e,main -o firmware
arm-none-eabi-nm -C firmware >symbols
grep -q SoftmaxRow symbols || fail "the operators are not in the firmware"
grep -E '__aeabi_([fd]|u?[il]2[fd])|alloc|exp' symbols && fail "applying an operator pulls in the symbols above"

$compile "$here/bare_metal.cpp" -Os $hard_float -DSMALL -c -o small.o
arm-none-eabi-size small.o
