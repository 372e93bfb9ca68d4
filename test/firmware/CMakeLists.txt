set(here ${CMAKE_CURRENT_SOURCE_DIR})

# The variants of test_boards.py.
foreach(board cortex-m0 cortex-m3 cortex-m4f rv32 rv64 xtensa-call0 xtensa-windowed)
  arcprof_add_pytest(firmware.${board} firmware ${here}/test_boards.py -k "${board} and gcc")
endforeach()
foreach(board cortex-m0 cortex-m4f rv32 rv64)
  arcprof_add_pytest(firmware.${board}.clang firmware ${here}/test_boards.py -k "${board} and clang")
endforeach()

arcprof_add_pytest(firmware.cores firmware ${here}/test_cores.py)
arcprof_add_pytest(firmware.cortex-m3.budgets firmware ${here}/test_budgets.py)
arcprof_add_pytest(firmware.cortex-m3.host firmware ${here}/test_host.py)
arcprof_add_pytest(firmware.cortex-m3.output firmware ${here}/test_output.py
  ${here}/test_timings.py ${here}/test_rtos.py)
arcprof_add_pytest(firmware.builds firmware ${here}/test_builds.py)
arcprof_add_pytest(firmware.cortex-m3.stacks firmware ${here}/test_stacks.py)
