set(CMAKE_SYSTEM_PROCESSOR xtensa)
set(gcc_prefix xtensa-lx106-elf-)
set(flags "-mlongcalls -mtext-section-literals")
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
