# Test firmware, built as a user's project would be: with a toolchain file and arcprof_profile().
cmake_minimum_required(VERSION 3.21)
project(test_firmware C ASM)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${root} arcprof)

# -Dfamily, -Dcode, -Dram and -Dram_size describe the board.
configure_file(boards/board.ld board.ld @ONLY)
file(GLOB board_sources boards/common.c boards/${family}/*.[cS])

add_library(board OBJECT ${board_sources})
target_include_directories(board PUBLIC . ${root} ${root}/include)
target_compile_options(board PUBLIC -ffreestanding -ffunction-sections -g -Wall -Wextra -Werror)
target_link_options(board INTERFACE -T ${CMAKE_BINARY_DIR}/board.ld -Wl,--build-id,--gc-sections)

function(add_firmware name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN} boards/profiled.c)
  target_link_libraries(${name} board -nostdlib)
  arcprof_profile(${name})
endfunction()

set(scenarios scenarios.c leaves.c preemption.c workload.c)
add_firmware(scenarios ${scenarios})
add_firmware(scenarios_lto ${scenarios})
set_target_properties(scenarios_lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
add_firmware(scenarios_own_hook ${scenarios} own_hook.c own_lock.c)
add_firmware(two_cores two_cores.c leaves.c own_lock.c)
add_firmware(costs costs.c)
add_firmware(timings timings.c)
add_firmware(output output.c leaves.c)
add_executable(output_stacks EXCLUDE_FROM_ALL output.c leaves.c boards/profiled.c)
target_link_libraries(output_stacks board -nostdlib)
target_compile_definitions(output_stacks PRIVATE WITH_STACKS)
arcprof_profile(output_stacks STACKS)

add_firmware(footprint_console footprint.c)
target_compile_definitions(footprint_console PRIVATE "TRANSPORT=arcprof_console(board_put)")
add_firmware(footprint_stacks footprint.c)
target_compile_definitions(footprint_stacks PRIVATE "TRANSPORT=arcprof_console(board_put)"
                           INIT=arcprof_init_stacks)
add_firmware(footprint_dithered footprint.c)
target_compile_definitions(footprint_dithered PRIVATE "TRANSPORT=arcprof_console(board_put)" DITHERED)
add_firmware(footprint_semihosting footprint.c)
target_compile_definitions(footprint_semihosting PRIVATE "TRANSPORT=arcprof_semihosting(\"gmon.out\")")

# -Dlibc names a C library with an assembly memcpy(). Otherwise ours has no call frame information.
add_library(copy STATIC EXCLUDE_FROM_ALL stacks/copy.c)
target_compile_options(copy PRIVATE -ffreestanding -fno-builtin -g0)
if(NOT libc)
  set(libc copy)
endif()

function(add_stacks_firmware name optimisation)
  add_executable(${name} EXCLUDE_FROM_ALL stacks/shares.c stacks/load.c
                 scheduler/scheduler.c boards/profiled.c)
  target_compile_options(${name} PRIVATE ${optimisation})
  target_link_libraries(${name} board -nostdlib ${libc})
  arcprof_profile(${name} ${ARGN})
endfunction()

add_stacks_firmware(shares_O0 -O0 STACKS NO_CALLS)
add_stacks_firmware(shares_Os -Os STACKS NO_CALLS)
add_stacks_firmware(shares_pg -O2 STACKS)
target_compile_definitions(shares_pg PRIVATE CALLER_SAMPLES=30000) # The hook gets most of them.
# The space for its table is reserved as in a makefile's build, and nothing fills it.
add_stacks_firmware(shares_unfilled -Os)
target_sources(shares_unfilled PRIVATE stacks/reserve.c)

foreach(name many_frames neighbours)
  add_executable(${name} EXCLUDE_FROM_ALL stacks/${name}.c boards/profiled.c)
  target_link_libraries(${name} board -nostdlib)
  arcprof_profile(${name} STACKS NO_CALLS)
endforeach()

add_executable(bias EXCLUDE_FROM_ALL stacks/bias.c scheduler/scheduler.c boards/profiled.c)
target_link_libraries(bias board -nostdlib)
arcprof_profile(bias STACKS)

add_executable(trustzone EXCLUDE_FROM_ALL trustzone/both_states.c boards/profiled.c)
target_link_libraries(trustzone board -nostdlib)
arcprof_profile(trustzone STACKS NO_CALLS)

# With -Dnon_secure, the board needs this second image.
if(non_secure)
  target_compile_definitions(board PUBLIC NON_SECURE)
  add_executable(secure_boot trustzone/secure_boot.c)
  target_include_directories(secure_boot PRIVATE .)
  target_compile_options(secure_boot PRIVATE -ffreestanding)
  target_link_options(secure_boot PRIVATE -nostdlib
                      -T ${CMAKE_CURRENT_SOURCE_DIR}/trustzone/secure_boot.ld)
  add_dependencies(board secure_boot)
endif()

# A profiled library under an executable that is not, linked with the C library.
if(duktape)
  add_library(duktape STATIC EXCLUDE_FROM_ALL ${duktape}/duktape.c)
  target_include_directories(duktape SYSTEM PUBLIC ${duktape})
  arcprof_profile(duktape STACKS)
  add_executable(interpreter EXCLUDE_FROM_ALL interpreter.c boards/profiled.c)
  target_link_libraries(interpreter board duktape m --specs=nosys.specs -nostartfiles)
  add_executable(interpreter_stacks EXCLUDE_FROM_ALL interpreter.c boards/profiled.c)
  target_link_libraries(interpreter_stacks board duktape m --specs=nosys.specs -nostartfiles)
  target_compile_definitions(interpreter_stacks PRIVATE STACKS)
  arcprof_profile(interpreter_stacks STACKS NO_CALLS)
endif()
