# Builds the firmware runtime as a library of Zephyr's, with Zephyr's flags.
if(NOT CONFIG_ARCPROF)
  return()
endif()
# Kconfig cannot state these, since they would make its dependencies circular.
foreach(setting SMP USERSPACE LTO ISR_TABLES_LOCAL_DECLARATION ARM_CUSTOM_INTERRUPT_CONTROLLER)
  if(CONFIG_${setting})
    message(FATAL_ERROR "CONFIG_ARCPROF does not work with CONFIG_${setting}. Turn one of them off.")
  endif()
endforeach()

get_filename_component(top ${CMAKE_CURRENT_LIST_DIR}/../../../.. ABSOLUTE)
include(${top}/cmake/ArcprofProgram.cmake)
_arcprof_find_program(CONFIG_ARCPROF)

set(firmware ${top}/runtime/firmware)
file(GLOB sources *.c ${top}/runtime/core/*.c ${firmware}/*.c ${firmware}/stacks/*.c
  ${firmware}/transports/*.c ${top}/gmon/format/writer.c)
zephyr_library_named(arcprof)
zephyr_library_sources(${sources} ${firmware}/ports/sample_cortex_m.S)
zephyr_library_include_directories(${top})
# Only the options of a source file override Zephyr's own. The stated costs hold at -Os.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-Os;-ffreestanding")
zephyr_include_directories(${top}/include)

if(CONFIG_ARCPROF_CALLS)
  zephyr_library_sources(${top}/runtime/arch/cortex_m.S)
  target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-pg>)
endif()

# sampler.c puts itself in front of the kernel's entry for interrupts.
zephyr_link_libraries(-Wl,--wrap=_isr_wrapper -Wl,--build-id)
zephyr_linker_sources(ROM_SECTIONS build_id.ld)

# These commands run before the executable is converted to other formats.
set_property(GLOBAL APPEND PROPERTY post_build_patch_elf_commands
  COMMAND ${ARCPROF_PROGRAM} unwind-table ${KERNEL_ELF_NAME})
