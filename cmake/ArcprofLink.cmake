# Links firmware and fills in its unwind table, as the launcher that arcprof_profile(STACKS) sets:
#
#   cmake -DARCPROF_PROGRAM=PATH -P ArcprofLink.cmake -- LINK_COMMAND...
#
# The first link shows how large the table is, and the second reserves just that much.
cmake_minimum_required(VERSION 3.21)

set(link)
set(in_command OFF)
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE ${last})
  string(REPLACE ";" "\\;" word "${CMAKE_ARGV${index}}")
  if(in_command)
    list(APPEND link "${word}")
  elseif(word STREQUAL "--")
    set(in_command ON)
  endif()
  if(in_command AND previous STREQUAL "-o")
    set(executable "${word}")
  endif()
  set(previous "${word}")
endforeach()
if(NOT executable)
  message(FATAL_ERROR "The link command names no output with -o. Run 'arcprof unwind-table' "
                      "after the link yourself, in place of arcprof_profile(STACKS).")
endif()

# An executable without its table must not pass for a finished one.
function(fail_unless_zero status)
  if(NOT status EQUAL 0)
    file(REMOVE "${executable}" "${executable}.table.S")
    message(FATAL_ERROR "${executable} was not linked with an unwind table (${status})")
  endif()
endfunction()

# Links with `bytes` of space, and sets `needed` and `messages`.
function(link_with bytes)
  file(WRITE "${executable}.table.S" "\
.section .rodata.arcprof_unwind_table, \"a\", %progbits
.balign 8
.global arcprof_unwind_table
.type arcprof_unwind_table, %object
arcprof_unwind_table: .zero ${bytes}
.size arcprof_unwind_table, ${bytes}
")
  execute_process(COMMAND ${link} "${executable}.table.S" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message("${output}")
  endif()
  fail_unless_zero("${status}")
  execute_process(COMMAND "${ARCPROF_PROGRAM}" unwind-table --size "${executable}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE size OUTPUT_STRIP_TRAILING_WHITESPACE)
  fail_unless_zero("${status}")
  set(needed ${size} PARENT_SCOPE)
  set(messages "${output}" PARENT_SCOPE)
endfunction()

# A larger table may move code, and so need a few more bytes itself. The loop ends because each pass
# reserves more than the last, and the table's size has a bound.
set(reserved 8)
link_with(${reserved})
while(needed GREATER reserved)
  math(EXPR reserved "(${needed} + 7) / 8 * 8")
  link_with(${reserved})
endwhile()
file(REMOVE "${executable}.table.S")
if(NOT messages STREQUAL "")
  message("${messages}")
endif()
execute_process(COMMAND "${ARCPROF_PROGRAM}" unwind-table "${executable}" RESULT_VARIABLE status)
fail_unless_zero("${status}")
