# arcprof_profile(TARGET) compiles an executable or a library with -pg and links the runtime, for
# Linux or bare metal. -pg itself never reaches the link line, where it would ask for start files
# and libraries that musl and newlib do not have.
include_guard(GLOBAL)

function(_arcprof_compile_flags language result)
  set(flags -pg)
  if(CMAKE_${language}_COMPILER_ID MATCHES "Clang")
    set(machine "${CMAKE_${language}_COMPILER_TARGET} ${CMAKE_SYSTEM_PROCESSOR}")
    string(TOLOWER "${machine}" machine)
    if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
      set(flags "SHELL:-Xclang -pg") # the driver drops -pg for bare metal
    endif()
    if(machine MATCHES "(^| )(arm|thumb|cortex)" AND NOT machine MATCHES "arm64")
      list(APPEND flags "SHELL:-meabi gnu") # for the hook that GCC calls
    elseif(machine MATCHES "riscv|rv32|rv64")
      list(APPEND flags -fno-omit-frame-pointer) # where the hook finds the caller
    endif()
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

function(arcprof_profile target)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX|Fortran)$")
  get_target_property(type ${target} TYPE)
  # A static or object library passes its needs on to whatever links it.
  set(link_scope PRIVATE)
  if(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set(link_scope INTERFACE)
  endif()

  foreach(language ${languages})
    _arcprof_compile_flags(${language} flags)
    foreach(flag ${flags})
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
    endforeach()
  endforeach()
  # With LTO, GCC inserts the hooks when it links. This is -pg without the effect on libraries.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
     OR CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    target_link_options(${target} ${link_scope} -fprofile)
  endif()

  # Properties, because target_link_libraries() insists on the signature that the project used.
  set(runtime arcprof::static)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${runtime})
  if(link_scope STREQUAL "INTERFACE")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${runtime})
  endif()
endfunction()
