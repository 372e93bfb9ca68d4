# Settings go on each target, never on the directory, so a parent project is left as it was.

# The language, include paths and warnings of every target of ours.
function(arcprof_target_defaults target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_include_directories(${target} PRIVATE ${arcprof_SOURCE_DIR} ${arcprof_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
      -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
  if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    # Numbers are named by enumerators. In C those are plain ints, which convert to double exactly.
    list(APPEND warnings -Wno-enum-float-conversion)
  endif()
  if(ARCPROF_WERROR)
    list(APPEND warnings -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${warnings}>")
endfunction()

# The same for code that runs in the analyzer or in a unit test, never in a profiled program.
function(arcprof_host_defaults target)
  arcprof_target_defaults(${target})
  # Fused multiply-add would round differently from gprof, and that reorders ties in a report.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64)
    # Lengths in files have 64 bits. Each becomes a size_t once it is checked against the bytes left.
    target_compile_options(${target} PRIVATE -Wno-conversion -Wno-sign-conversion)
    # The x87 unit keeps extra digits, and so would round differently too.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(i.86|x86)")
      target_compile_options(${target} PRIVATE -msse2 -mfpmath=sse)
    endif()
  endif()
  if(ARCPROF_SANITIZE)
    set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${sanitize} -fno-omit-frame-pointer
      $<$<C_COMPILER_ID:Clang>:-fsanitize=fuzzer-no-link>)
    target_link_options(${target} PRIVATE ${sanitize})
  endif()
endfunction()

# A runtime is never instrumented, whatever a parent project asks of its own code. The changes stay
# within the calling directory.
macro(arcprof_drop_instrumentation)
  set(instrumentation
      "(SHELL:)?(-Xclang )?-pg?|-mfentry|-finstrument-functions[^ ]*|-fsanitize[^ ]*|--coverage|-flto[^ ]*")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  foreach(flags CMAKE_C_FLAGS CMAKE_C_FLAGS_${build_type} CMAKE_SHARED_LINKER_FLAGS)
    string(REPLACE "-Xclang -pg" "" ${flags} "${${flags}}")
    string(REPLACE " " ";" words "${${flags}}")
    list(FILTER words EXCLUDE REGEX "^(${instrumentation})$")
    list(JOIN words " " ${flags})
  endforeach()
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "(^|:)(${instrumentation})>*$")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}" LINK_OPTIONS "")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
  set(CMAKE_UNITY_BUILD OFF)
endmacro()
