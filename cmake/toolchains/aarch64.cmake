set(triple aarch64-linux-gnu)
set(emulator qemu-aarch64 -cpu cortex-a72)
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
