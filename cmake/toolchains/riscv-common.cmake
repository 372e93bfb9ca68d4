# What rv32.cmake and rv64.cmake share.
set(gcc_prefix riscv64-unknown-elf-)
set(clang_target ${CMAKE_SYSTEM_PROCESSOR}-unknown-elf)
string(APPEND flags " -mcmodel=medany")
# This version of the ISA includes the CSR instructions. Adding _zicsr to -march would too, but GCC
# would then pick the wrong libraries.
set(gcc_flags -misa-spec=2.2)
set(clang_flags -mno-relax) # lld before version 15 cannot relax
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
