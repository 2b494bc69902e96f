set(triple x86_64-linux-gnu)
set(emulator qemu-x86_64 -cpu max)
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
