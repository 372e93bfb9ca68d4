file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(arcprof_gmon STATIC ${sources})
arcprof_host_defaults(arcprof_gmon)
target_link_libraries(arcprof_gmon PUBLIC PkgConfig::GLIB PkgConfig::ZLIB m)
