target_sources(bins_test PRIVATE ${arcprof_SOURCE_DIR}/runtime/core/bins.c)
