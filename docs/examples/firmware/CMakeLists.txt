cmake_minimum_required(VERSION 3.21)
project(firmware C)

find_package(arcprof REQUIRED)

set(CMAKE_EXECUTABLE_SUFFIX_C .elf)
add_compile_options(-Og -g -ffreestanding -fno-inline)
add_link_options(-nostdlib -T ${CMAKE_CURRENT_SOURCE_DIR}/board.ld LINKER:--build-id)

add_executable(firmware main.c board.c)
arcprof_profile(firmware STACKS)

add_executable(tasks tasks.c board.c)
arcprof_profile(tasks STACKS)
