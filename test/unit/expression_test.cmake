target_sources(expression_test PRIVATE ${arcprof_SOURCE_DIR}/runtime/linux/unwind/expression.c
               ${arcprof_SOURCE_DIR}/runtime/linux/unwind/memory.c)
