target_sources(lockstep_test PRIVATE ${arcprof_SOURCE_DIR}/runtime/linux/sample/lockstep.c)
