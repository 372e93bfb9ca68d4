set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(gcc_prefix riscv64-unknown-elf-)
set(clang_target riscv32-unknown-elf)
set(flags "-march=rv32imac -mabi=ilp32 -mcmodel=medany")
# Has the CSR instructions, and unlike _zicsr still selects the right libraries.
set(gcc_flags -misa-spec=2.2)
set(clang_flags -mno-relax) # lld before version 15 cannot relax
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
