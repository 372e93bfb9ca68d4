# The runtime for bare metal. Each file is a member of its own, so firmware links only what it uses,
# and a project's own hook wins over ours. Files for other processors come out empty.
enable_language(C ASM)
option(ARCPROF_OWN_LOCK "Call the firmware's arcprof_lock(), as a second core needs" OFF)
arcprof_drop_instrumentation()

file(GLOB sources CONFIGURE_DEPENDS *.c ports/*.c ports/*.S stacks/*.c transports/*.c)
add_library(arcprof_static STATIC ${sources}
  ../core/arcs.c ../core/bins.c ../classic/profil.c ../../gmon/format/writer.c
  ../arch/aarch64_firmware.S ../arch/cortex_m.S ../arch/riscv_firmware.S ../arch/xtensa.S)
arcprof_target_defaults(arcprof_static)
set_target_properties(arcprof_static PROPERTIES OUTPUT_NAME arcprof
  ARCHIVE_OUTPUT_DIRECTORY ${arcprof_BINARY_DIR})
target_include_directories(arcprof_static INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/../../include>)
# Optimised in every build type, so that the stated sizes and times hold.
target_compile_options(arcprof_static PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:-Os;-ffreestanding;-fno-lto;-ffunction-sections;-fdata-sections>")
# An interrupt on Cortex-A or Cortex-R saves no floating-point registers, so a sample must use none.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|ARM|[Cc]ortex|aarch64)")
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    target_compile_options(arcprof_static PRIVATE $<$<COMPILE_LANGUAGE:C>:-mno-implicit-float>)
  elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 9)
    target_compile_options(arcprof_static PRIVATE $<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only>)
  endif()
endif()
if(ARCPROF_OWN_LOCK)
  target_compile_definitions(arcprof_static PRIVATE ARCPROF_OWN_LOCK)
endif()
