file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS base/*.c symbols/*.c unwind/*.c resolve/*.c graph/*.c report/*.c plan/*.c record/*.c)
# The recorder walks other processes' stacks with the runtime's unwinder; see other_process.h there.
file(GLOB unwinder_sources CONFIGURE_DEPENDS ${arcprof_SOURCE_DIR}/runtime/linux/unwind/*.c)
list(FILTER unwinder_sources EXCLUDE REGEX "/(table|riscv_caller)\\.c$")
add_library(arcprof_analyzer STATIC ${library_sources} ${unwinder_sources})
target_compile_definitions(arcprof_analyzer PRIVATE ARCPROF_UNWINDS_OTHER_PROCESSES)
arcprof_host_defaults(arcprof_analyzer)
target_compile_definitions(arcprof_analyzer PUBLIC ARCPROF_VERSION="${PROJECT_VERSION}")
target_include_directories(arcprof_analyzer SYSTEM PUBLIC ${IBERTY_INCLUDE_DIR} ${ZYDIS_INCLUDE_DIR})
target_link_libraries(arcprof_analyzer
  PUBLIC arcprof_gmon PkgConfig::ELFUTILS ${IBERTY_LIBRARY} ${ZYDIS_LIBRARY} ${CMAKE_DL_LIBS})
add_subdirectory(report/page)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(arcprof_program ${program_sources})
arcprof_host_defaults(arcprof_program)
target_link_libraries(arcprof_program PRIVATE arcprof_analyzer)
set_target_properties(arcprof_program PROPERTIES
  OUTPUT_NAME arcprof RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# An installed `arcprof record` finds the runtime from its own place, so the tree can be moved.
set(library_folder ../lib)
if(PROJECT_IS_TOP_LEVEL)
  file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
target_compile_definitions(arcprof_analyzer PRIVATE
  ARCPROF_LIBRARY_FROM_PROGRAM="${library_folder}/libarcprof.so.${PROJECT_VERSION_MAJOR}"
  ARCPROF_CALLS_LIBRARY_FROM_PROGRAM="${library_folder}/arcprof/libarcprof-calls.so")
