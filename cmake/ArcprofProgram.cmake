# Sets ARCPROF_PROGRAM to this machine's arcprof, which fills in the unwind table of firmware.
# `setting` is what the user asked for, and is named in the error.
include_guard(GLOBAL)

function(_arcprof_find_program setting)
  find_program(ARCPROF_PROGRAM arcprof NO_CMAKE_FIND_ROOT_PATH DOC "The arcprof of this machine")
  if(NOT ARCPROF_PROGRAM)
    message(FATAL_ERROR "${setting} runs arcprof after each link. "
                        "Put it on the PATH, or name it with -DARCPROF_PROGRAM=PATH.")
  endif()
endfunction()
