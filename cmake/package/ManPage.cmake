# Script: fills the COMMANDS section of TEMPLATE with the program's own help, and writes OUTPUT.

# Appends a subsection with what the program prints for the remaining arguments.
function(add_help title)
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_VARIABLE help
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(REPLACE "\n" "\n\\&" help "${help}")
  set(COMMANDS "${COMMANDS}.SS ${title}\n.nf\n${help}\n.fi\n" PARENT_SCOPE)
endfunction()

execute_process(COMMAND ${PROGRAM} --help=commands OUTPUT_VARIABLE names COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" names "${names}")
foreach(command ${names})
  add_help(${command} ${command} --help)
  if(command STREQUAL "report")
    add_help("report: long options" --help=options)
  endif()
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
