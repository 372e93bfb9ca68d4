set(linux ${arcprof_SOURCE_DIR}/runtime/linux)
target_sources(arena_test PRIVATE
               ${linux}/store/arena.c ${linux}/store/segments.c ${linux}/store/live_file.c
               ${linux}/store/paths.c ${linux}/os/gate.c ${linux}/os/guard.c
               ${linux}/os/hook_table.c ${linux}/os/lock.c ${linux}/os/settings.c
               ${linux}/os/message.c ${linux}/os/system.c ${linux}/os/text.c
               ${arcprof_SOURCE_DIR}/runtime/arch/system_call.S)
