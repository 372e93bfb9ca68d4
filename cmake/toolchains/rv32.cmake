set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(flags "-march=rv32imac -mabi=ilp32")
include(${CMAKE_CURRENT_LIST_DIR}/riscv-common.cmake)
