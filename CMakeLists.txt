cmake_minimum_required(VERSION 3.21)
project(arcprof VERSION 0.1.0 DESCRIPTION "A call-graph profiler that replaces gprof" LANGUAGES C ASM)

set(native_top_level OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  set(native_top_level ON)
endif()
option(ARCPROF_ANALYZER "Build the arcprof program" ${native_top_level})
option(ARCPROF_TESTS "Build the tests (test/run installs what they need)" OFF)
option(ARCPROF_SANITIZE "Build the analyzer and the unit tests with ASan and UBSan" OFF)
option(ARCPROF_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/TargetDefaults.cmake)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(runtime)
else()
  add_subdirectory(runtime/firmware)
endif()

if(ARCPROF_ANALYZER)
  include(cmake/Dependencies.cmake)
  add_subdirectory(gmon)
  add_subdirectory(analyzer)
endif()

if(ARCPROF_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
