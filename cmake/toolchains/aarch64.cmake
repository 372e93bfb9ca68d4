set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(clang_target aarch64-none-elf)
set(flags -mstrict-align) # Memory needs it until the MMU is on.
# Debian's only GCC for AArch64 is for Linux, whose defaults these flags undo.
set(gcc_prefix aarch64-linux-gnu-)
set(gcc_flags "-U__linux__ -fno-pie -no-pie -fno-asynchronous-unwind-tables -fno-unwind-tables")
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
