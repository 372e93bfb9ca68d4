# What the toolchain files beside this one share. Each sets gcc_prefix, clang_target and flags, and
# may add gcc_flags and clang_flags. -DARCPROF_CLANG=ON selects Clang and lld.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARCPROF_CLANG)

if(ARCPROF_CLANG AND NOT clang_target)
  message(FATAL_ERROR "ARCPROF_CLANG is for ARM and RISC-V; use GCC for ${CMAKE_SYSTEM_PROCESSOR}")
elseif(ARCPROF_CLANG)
  set(CMAKE_C_COMPILER clang)
  set(CMAKE_CXX_COMPILER clang++)
  set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
  string(APPEND flags " --target=${clang_target} ${clang_flags}")
else()
  set(CMAKE_C_COMPILER ${gcc_prefix}gcc)
  set(CMAKE_CXX_COMPILER ${gcc_prefix}g++)
  string(APPEND flags " ${gcc_flags}")
endif()

foreach(language C CXX ASM)
  set(CMAKE_${language}_FLAGS_INIT "${flags}")
endforeach()
