set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(flags "-march=rv64imac -mabi=lp64")
include(${CMAKE_CURRENT_LIST_DIR}/riscv-common.cmake)
