# libFuzzer is Clang's. Under ctest each target replays the files that the other tests made, and
# then searches briefly; test/fuzz/run searches for as long as you like.
if(NOT ARCPROF_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  return()
endif()

add_executable(fuzz_subject ${PROJECT_SOURCE_DIR}/docs/examples/primes.c)
target_compile_options(fuzz_subject PRIVATE -O2 -g)

add_library(arcprof_fuzz STATIC fuzz.c)
arcprof_host_defaults(arcprof_fuzz)
target_compile_definitions(arcprof_fuzz PRIVATE FUZZ_SUBJECT="$<TARGET_FILE:fuzz_subject>")
target_link_libraries(arcprof_fuzz PUBLIC arcprof_analyzer)
add_dependencies(arcprof_fuzz fuzz_subject)

function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" DEFINE SOURCES)
  add_executable(${name}_fuzz ${fuzzer_SOURCES})
  arcprof_host_defaults(${name}_fuzz)
  target_compile_definitions(${name}_fuzz PRIVATE ${fuzzer_DEFINE})
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name}_fuzz PRIVATE arcprof_fuzz)
  add_test(NAME fuzz.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${name} -runs=1000 -seed=1)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz
    ENVIRONMENT ARCPROF_BUILD=${PROJECT_BINARY_DIR})
endfunction()

add_fuzzer(gmon SOURCES profile_fuzz.c DEFINE FUZZ_ACCEPTS=gmon_is_tagged)
add_fuzzer(bsd SOURCES profile_fuzz.c DEFINE FUZZ_ACCEPTS=is_any_bsd)
add_fuzzer(arena SOURCES profile_fuzz.c DEFINE FUZZ_ACCEPTS=gmon_is_arena)
add_fuzzer(console SOURCES profile_fuzz.c DEFINE FUZZ_ACCEPTS=is_wrapped)
add_fuzzer(mon SOURCES profile_fuzz.c DEFINE FUZZ_ACCEPTS=gmon_is_mon)
add_fuzzer(elf SOURCES executable_fuzz.c DEFINE [[FUZZ_MAGIC="\177ELF"]])
add_fuzzer(pe SOURCES executable_fuzz.c DEFINE [[FUZZ_MAGIC="MZ"]])
add_fuzzer(coff SOURCES executable_fuzz.c DEFINE [[FUZZ_MAGIC="\114\001"]])
add_fuzzer(lout SOURCES executable_fuzz.c DEFINE [[FUZZ_MAGIC="\007\001"]])
add_fuzzer(plan SOURCES plan_fuzz.c)
add_fuzzer(gcda SOURCES gcda_fuzz.c)
add_fuzzer(listing SOURCES listing_fuzz.c)
add_fuzzer(perf_map SOURCES perf_map_fuzz.c)
add_fuzzer(symspec SOURCES symspec_fuzz.c)
file(GLOB unwinder ${PROJECT_SOURCE_DIR}/runtime/linux/unwind/*.c)
add_fuzzer(eh_frame SOURCES eh_frame_fuzz.c ${unwinder}
  ${PROJECT_SOURCE_DIR}/runtime/linux/os/system.c)
