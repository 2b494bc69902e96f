set(triple arm-linux-gnueabihf)
set(emulator qemu-arm -cpu cortex-a9)
set(CMAKE_CXX_FLAGS_INIT "-mfpu=neon -Wno-psabi")
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
