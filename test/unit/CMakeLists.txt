# Each NAME_test.c is one program. It defines add_tests() (see unit.h).
file(GLOB helpers CONFIGURE_DEPENDS *.c)
list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
add_library(arcprof_unit STATIC ${helpers})
arcprof_host_defaults(arcprof_unit)
target_link_libraries(arcprof_unit PUBLIC arcprof_analyzer PkgConfig::CHECK)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${tests})
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  arcprof_host_defaults(${program})
  # Check's macros use GNU extensions and pass spare arguments to a format.
  target_compile_options(${program} PRIVATE -Wno-pedantic -Wno-format-extra-args)
  target_link_libraries(${program} PRIVATE arcprof_unit)
  string(REGEX REPLACE "(.*)_test$" "unit.\\1" name ${program})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()

# Sources of the runtime that a test compiles for itself are listed in NAME_test.cmake.
file(GLOB additions CONFIGURE_DEPENDS *_test.cmake)
foreach(addition ${additions})
  include(${addition})
endforeach()
