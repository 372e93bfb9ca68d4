cmake_minimum_required(VERSION 3.21)
project(firmware C)

add_subdirectory(../../.. arcprof)

add_executable(firmware main.c)
set_target_properties(firmware PROPERTIES SUFFIX .elf)
target_compile_options(firmware PRIVATE -Og -g -ffreestanding -fno-inline)
target_link_options(firmware PRIVATE -nostdlib -T ${CMAKE_CURRENT_SOURCE_DIR}/board.ld
                    LINKER:--build-id)
arcprof_profile(firmware STACKS)
