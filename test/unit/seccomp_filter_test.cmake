target_sources(seccomp_filter_test
               PRIVATE ${arcprof_SOURCE_DIR}/runtime/linux/process/seccomp_filter.c)
