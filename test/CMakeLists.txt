pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
# The distribution's interpreter is the one that sees the packages test/run installs.
find_program(ARCPROF_PYTHON python3 HINTS /usr/bin REQUIRED)

# Adds a ctest test that runs pytest with the remaining arguments.
function(arcprof_add_pytest name label)
  add_test(NAME ${name} COMMAND ${ARCPROF_PYTHON} -B -m pytest -q ${ARGN})
  set_tests_properties(${name} PROPERTIES
    LABELS ${label} TIMEOUT 900 ENVIRONMENT ARCPROF_BUILD=${PROJECT_BINARY_DIR})
endfunction()

add_subdirectory(unit)
add_subdirectory(firmware)
add_subdirectory(fuzz)

# The label is the folder. Only cli/ is worth repeating under the sanitizers.
foreach(folder cli page runtime project)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(module ${modules})
    get_filename_component(name ${module} NAME_WE)
    string(REGEX REPLACE "^test_" "${folder}." name ${name})
    arcprof_add_pytest(${name} ${folder} ${module})
  endforeach()
endforeach()

# Its loops have priority and wake in step with the tick, so they would hide a neighbour's ticks.
set_tests_properties(runtime.lockstep PROPERTIES RUN_SERIAL ON)

# These check the shares of programs that time themselves by their CPU clocks. Such a program misses
# ticks when it must share a CPU, and the report rightly shows that time as unsampled. So they do not
# run beside browsers and parallel builds; their tests of a busy machine make their own load.
set_tests_properties(runtime.blame runtime.cases runtime.classic runtime.record_unsampled
  runtime.sampling runtime.sandbox runtime.signals PROPERTIES RUN_SERIAL ON)
