set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(gcc_prefix riscv64-unknown-elf-)
set(clang_target riscv64-unknown-elf)
set(flags "-march=rv64imac -mabi=lp64 -mcmodel=medany")
# Has the CSR instructions, and unlike _zicsr still selects the right libraries.
set(gcc_flags -misa-spec=2.2)
set(clang_flags -mno-relax) # lld before version 15 cannot relax
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
