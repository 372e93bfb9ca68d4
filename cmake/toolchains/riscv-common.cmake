# What rv32.cmake and rv64.cmake share.
set(gcc_prefix riscv64-unknown-elf-)
set(clang_target ${CMAKE_SYSTEM_PROCESSOR}-unknown-elf)
string(APPEND flags " -mcmodel=medany")
# Has the CSR instructions, and unlike _zicsr still selects the right libraries.
set(gcc_flags -misa-spec=2.2)
set(clang_flags -mno-relax) # lld before version 15 cannot relax
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
