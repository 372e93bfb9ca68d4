# Each library is made from one relocatable object. A linker that takes any symbol from the archive
# then takes them all, so no part of the C library's own profiler can get in.
file(GLOB sources CONFIGURE_DEPENDS core/*.c classic/*.c linux/*/*.c arch/x86_vectors.c
     ${arcprof_SOURCE_DIR}/gmon/format/writer*.c)
# Assembly comes first. For 32-bit ARM, GNU ld damages the unwind index of a joined object if code
# that has no entry there lies between code that has.
list(PREPEND sources arch/system_call.S arch/x86_64.S arch/i386.S arch/aarch64.S arch/arm.S
     arch/riscv64.S)
list(FILTER sources EXCLUDE REGEX "/core/bins\\.c$|/linux/shared/|/linux/patch/")
file(GLOB shared_only_sources CONFIGURE_DEPENDS linux/shared/*.c)

file(GLOB patch_sources CONFIGURE_DEPENDS linux/patch/*.c arch/*_patch.S)

arcprof_drop_instrumentation()
# Flags such as -fcf-protection must reach the hooks too, and users give them only for C.
string(PREPEND CMAKE_ASM_FLAGS "${CMAKE_C_FLAGS} ")

# On x86, musl ends a thread that is cancelled asynchronously on a stack that is not aligned. Its
# cleanup handlers and destructors then call into the runtime.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h ARCPROF_HAS_GLIBC)
if(NOT ARCPROF_HAS_GLIBC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86|i.86")
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-mstackrealign>")
endif()

add_library(arcprof_objects OBJECT ${sources})
add_library(arcprof_shared_only_objects OBJECT ${shared_only_sources})
set(object_libraries arcprof_objects arcprof_shared_only_objects)
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  add_library(arcprof_patch_objects OBJECT ${patch_sources})
  list(APPEND object_libraries arcprof_patch_objects)
endif()
foreach(objects ${object_libraries})
  arcprof_target_defaults(${objects})
  set_target_properties(${objects} PROPERTIES
                        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # No lazy binding, since a signal handler may make a first call. No checking variants of libc's
  # functions, which musl lacks. Optimised always, since wrappers rely on tail calls.
  target_compile_options(${objects} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-O2;-fno-lto;-fno-plt>"
                         "$<$<COMPILE_LANGUAGE:C>:-fno-stack-protector;-U_FORTIFY_SOURCE>"
                         "$<$<COMPILE_LANGUAGE:C>:-fasynchronous-unwind-tables>"
                         "$<$<COMPILE_LANGUAGE:C>:-foptimize-sibling-calls>")
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    target_compile_definitions(${objects} PRIVATE _FILE_OFFSET_BITS=64)
  endif()
endforeach()

set(script ${CMAKE_CURRENT_SOURCE_DIR}/linux/join.ld)
separate_arguments(driver_flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
# Only GNU ld can join objects by a script. Any linker can use the result.
list(FILTER driver_flags EXCLUDE REGEX "^(-fuse-ld|--ld-path)=")
list(APPEND driver_flags -fuse-ld=bfd)
if(CMAKE_C_COMPILER_TARGET)
  list(APPEND driver_flags --target=${CMAKE_C_COMPILER_TARGET})
endif()

# Adds a library of the given kind, whose one object joins the object libraries that follow.
function(arcprof_add_runtime library kind)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${library}.o)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE parts)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} ${driver_flags} -r -nostdlib -T ${script} -o ${object}
            -Wl,--force-group-allocation,--build-id=none ${parts}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
    DEPENDS ${ARGN} ${parts} ${script}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${library} ${kind} ${object})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${arcprof_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE -pthread ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME arcprof LINKER_LANGUAGE C
                        ARCHIVE_OUTPUT_DIRECTORY ${arcprof_BINARY_DIR}
                        LIBRARY_OUTPUT_DIRECTORY ${arcprof_BINARY_DIR})
endfunction()

arcprof_add_runtime(arcprof_static STATIC arcprof_objects)
arcprof_add_runtime(arcprof_shared SHARED arcprof_objects arcprof_shared_only_objects)
set_target_properties(arcprof_shared PROPERTIES
                      VERSION ${arcprof_VERSION} SOVERSION ${arcprof_VERSION_MAJOR})
target_link_options(arcprof_shared PRIVATE LINKER:-z,nodelete,-z,now)

# What `arcprof record --calls` preloads: the shared library with the part that changes code. It has
# the same soname, so that a program which links with -larcprof gets no second copy.
if(TARGET arcprof_patch_objects)
  arcprof_add_runtime(arcprof_calls MODULE arcprof_patch_objects arcprof_objects
                      arcprof_shared_only_objects)
  set_target_properties(arcprof_calls PROPERTIES OUTPUT_NAME arcprof-calls)
  target_link_options(arcprof_calls PRIVATE -nostartfiles LINKER:-z,nodelete,-z,now,-z,initfirst
                      LINKER:-soname,libarcprof.so.${arcprof_VERSION_MAJOR})
endif()
