target_sources(firmware_walk_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime/firmware/stacks/walk.c)
target_include_directories(firmware_walk_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
