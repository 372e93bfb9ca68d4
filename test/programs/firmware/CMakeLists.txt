# Test firmware, built as a user's project would be: with a toolchain file and arcprof_profile().
cmake_minimum_required(VERSION 3.21)
project(test_firmware C ASM)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${root} arcprof)

# -Dcode, -Dram and -Dram_size describe the board.
configure_file(boards/board.ld board.ld @ONLY)
string(REGEX REPLACE "^arm$" cortex_m family ${CMAKE_SYSTEM_PROCESSOR})
string(REGEX REPLACE "(32|64)$" "" family ${family})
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

add_firmware(footprint_console footprint.c)
target_compile_definitions(footprint_console PRIVATE "TRANSPORT=arcprof_console(board_put)")
add_firmware(footprint_semihosting footprint.c)
target_compile_definitions(footprint_semihosting PRIVATE "TRANSPORT=arcprof_semihosting(\"gmon.out\")")

# A profiled library under an executable that is not, linked with the C library.
if(duktape)
  add_library(duktape STATIC EXCLUDE_FROM_ALL ${duktape}/duktape.c)
  target_include_directories(duktape SYSTEM PUBLIC ${duktape})
  arcprof_profile(duktape)
  add_executable(interpreter EXCLUDE_FROM_ALL interpreter.c boards/profiled.c)
  target_link_libraries(interpreter board duktape m --specs=nosys.specs -nostartfiles)
endif()
