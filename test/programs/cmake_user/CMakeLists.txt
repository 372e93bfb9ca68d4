# A Linux project that calls arcprof_profile() on every kind of target.
cmake_minimum_required(VERSION 3.21)
project(user C)
add_subdirectory(../../.. arcprof)

foreach(kind STATIC OBJECT SHARED MODULE)
  add_library(work_${kind} ${kind} EXCLUDE_FROM_ALL work.c)
  arcprof_profile(work_${kind})
endforeach()

# The programs named plain_* are not profiled themselves.
foreach(kind STATIC OBJECT SHARED)
  foreach(program profiled_${kind} plain_${kind})
    add_executable(${program} EXCLUDE_FROM_ALL main.c)
    target_link_libraries(${program} work_${kind})
  endforeach()
  arcprof_profile(profiled_${kind})
endforeach()

add_executable(profiled_MODULE EXCLUDE_FROM_ALL main.c)
target_compile_definitions(profiled_MODULE PRIVATE "PLUGIN=\"$<TARGET_FILE:work_MODULE>\"")
add_dependencies(profiled_MODULE work_MODULE)
arcprof_profile(profiled_MODULE)
target_link_libraries(profiled_MODULE PRIVATE ${CMAKE_DL_LIBS})

# A profiled library can still be exported.
install(TARGETS work_STATIC work_SHARED EXPORT user)
install(EXPORT user DESTINATION lib/cmake/user)
