# arcprof_profile(TARGET) compiles an executable or a library with -pg and links the runtime, for
# Linux or bare metal. -pg itself never reaches the link line, where it would ask for start files
# and libraries that musl and newlib do not have.
#
# For firmware, STACKS also fills in the executable's unwind table at each link, and NO_CALLS leaves
# out -pg. On Linux, stacks are always measured.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/ArcprofProgram.cmake)

function(_arcprof_compile_flags language result)
  set(flags -pg)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "riscv")
    list(APPEND flags -fasynchronous-unwind-tables) # which stacks need, and GCC 12 omits
  endif()
  if(CMAKE_${language}_COMPILER_ID MATCHES "Clang")
    set(machine "${CMAKE_${language}_COMPILER_TARGET} ${CMAKE_SYSTEM_PROCESSOR}")
    string(TOLOWER "${machine}" machine)
    if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
      set(flags "SHELL:-Xclang -pg") # the driver drops -pg for bare metal
    endif()
    if(machine MATCHES "(^| )(arm|thumb|cortex)" AND NOT machine MATCHES "arm64")
      list(APPEND flags "SHELL:-meabi gnu") # for the hook that GCC calls
    elseif(machine MATCHES "riscv|rv32|rv64|aarch64|arm64")
      list(APPEND flags -fno-omit-frame-pointer) # where the hook finds the caller
    endif()
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Links the runtime into an executable or a shared library. An executable takes the archive, and so
# needs no file of ours to run. If a shared library brings a second copy, that copy stays inactive.
function(_arcprof_runtime type result)
  if(NOT TARGET arcprof::shared OR type STREQUAL "EXECUTABLE")
    set(runtime arcprof::static)
  elseif(type MATCHES "SHARED_LIBRARY|MODULE_LIBRARY")
    # The library must be loaded even if the program calls none of it. Otherwise the C library's
    # hook would be found first.
    set(runtime -Wl,--push-state,--no-as-needed arcprof::shared -Wl,--pop-state)
  else()
    set(in_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    set(runtime "$<IF:${in_executable},arcprof::static,arcprof::shared>")
  endif()
  set(${result} "${runtime}" PARENT_SCOPE)
endfunction()

function(_arcprof_add_unwind_table target type)
  target_compile_options(${target} PRIVATE -g) # for .debug_frame, which takes no flash
  if(NOT type STREQUAL "EXECUTABLE")
    return()
  endif()
  _arcprof_find_program("arcprof_profile(${target} STACKS)")
  foreach(language C CXX)
    get_property(launcher TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER
                 ${CMAKE_COMMAND} -DARCPROF_PROGRAM=${ARCPROF_PROGRAM}
                 -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ArcprofLink.cmake -- ${launcher})
  endforeach()
endfunction()

function(arcprof_profile target)
  cmake_parse_arguments(PARSE_ARGV 1 with "STACKS;NO_CALLS" "" "")
  if(with_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "arcprof_profile() takes STACKS and NO_CALLS, not ${with_UNPARSED_ARGUMENTS}")
  endif()
  get_target_property(type ${target} TYPE)
  if(with_STACKS AND NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    _arcprof_add_unwind_table(${target} ${type})
  endif()
  set(languages)
  if(NOT with_NO_CALLS)
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    list(FILTER languages INCLUDE REGEX "^(C|CXX|Fortran)$")
  endif()
  set(link_options)
  foreach(language ${languages})
    _arcprof_compile_flags(${language} flags)
    foreach(flag ${flags})
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
    endforeach()
    # With LTO, GCC inserts the hooks at link time. This flag does that, without making the driver
    # ask for profiling libraries as -pg would.
    if(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      list(APPEND link_options "$<$<LINK_LANGUAGE:${language}>:-fprofile>")
    endif()
  endforeach()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Under LTO nothing calls the hook yet when the linker searches the archive, so we force it in.
    # Plug-ins must also be able to find the executable's copy.
    list(APPEND link_options "LINKER:--undefined=__monstartup"
         "LINKER:--export-dynamic-symbol=arcprof_*")
  endif()

  # We set properties directly, because target_link_libraries() must be called with the same
  # signature, plain or keyword, as the project uses.
  _arcprof_runtime(${type} runtime)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime})
  target_link_options(${target} PRIVATE ${link_options})
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    list(TRANSFORM link_options REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
    target_link_options(${target} INTERFACE ${link_options})
  endif()
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY|SHARED_LIBRARY")
    list(TRANSFORM runtime REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime})
  endif()
endfunction()
