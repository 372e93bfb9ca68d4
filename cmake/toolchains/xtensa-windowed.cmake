# Windowed code from Debian's lx106 compiler. Its libgcc is call0 only, so there is no division or
# floating point. For a real chip, use the vendor's toolchain file.
set(CMAKE_SYSTEM_PROCESSOR xtensa)
set(gcc_prefix xtensa-lx106-elf-)
set(flags "-mabi=windowed -mlongcalls -mtext-section-literals")
set(gcc_flags "\"-Wa,${CMAKE_CURRENT_LIST_DIR}/xtensa-windowed.s\"")
include(${CMAKE_CURRENT_LIST_DIR}/bare-metal.cmake)
