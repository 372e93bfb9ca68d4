# What `cmake --install` and `cpack` deliver. Every path is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/arcprof)
set(firmware_folder ${CMAKE_INSTALL_DATADIR}/arcprof)

if(TARGET arcprof_static)
  set_target_properties(arcprof_static PROPERTIES EXPORT_NAME static)
  set_target_properties(arcprof_shared PROPERTIES EXPORT_NAME shared)
  install(TARGETS arcprof_static arcprof_shared EXPORT arcprofTargets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT arcprofTargets NAMESPACE arcprof:: DESTINATION ${package_folder})
  file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(cmake/package/arcprof.pc.in package/arcprof.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/arcprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
if(TARGET arcprof_calls)
  install(TARGETS arcprof_calls LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/arcprof)
endif()
install(DIRECTORY include/arcprof TYPE INCLUDE)
install(FILES docs/man/arcprof.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN man EXCLUDE PATTERN compile_flags.txt EXCLUDE)

# The firmware runtime is delivered as source, in the layout that its includes expect.
install(DIRECTORY include DESTINATION ${firmware_folder})
install(DIRECTORY runtime/core runtime/arch runtime/firmware runtime/classic
  DESTINATION ${firmware_folder}/runtime PATTERN compile_flags.txt EXCLUDE)
file(GLOB freestanding_gmon gmon/format/*)
install(FILES ${freestanding_gmon} DESTINATION ${firmware_folder}/gmon/format)
install(DIRECTORY cmake/toolchains DESTINATION ${firmware_folder}/cmake)
install(FILES cmake/ArcprofProgram.cmake DESTINATION ${firmware_folder}/cmake) # for Zephyr's module

configure_package_config_file(cmake/package/arcprofConfig.cmake.in package/arcprofConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS firmware_folder)
write_basic_package_version_file(package/arcprofConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/ArcprofProfile.cmake cmake/ArcprofLink.cmake cmake/ArcprofProgram.cmake
  cmake/TargetDefaults.cmake
  ${PROJECT_BINARY_DIR}/package/arcprofConfig.cmake
  ${PROJECT_BINARY_DIR}/package/arcprofConfigVersion.cmake DESTINATION ${package_folder})

if(ARCPROF_ANALYZER)
  install(TARGETS arcprof_program)
  set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES cmake/package/completion.bash DESTINATION ${completions} RENAME arcprof)

  # Never named plain "gprof", which is the system's.
  function(install_gprof_link folder suffix)
    string(MAKE_C_IDENTIFIER ${folder} stage)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/package/${stage})
    set(link ${PROJECT_BINARY_DIR}/package/${stage}/arcprof-gprof${suffix})
    file(CREATE_LINK arcprof${suffix} ${link} SYMBOLIC)
    install(FILES ${link} DESTINATION ${folder})
  endfunction()
  install_gprof_link(${CMAKE_INSTALL_BINDIR} "")
  install_gprof_link(${completions} "")

  # The program prints most of its manual page, so a cross build needs an emulator to make one.
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(man_page ${PROJECT_BINARY_DIR}/package/arcprof.1)
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:arcprof_program>)
    add_custom_command(OUTPUT ${man_page}
      COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${program}" -DOUTPUT=${man_page}
        -DTEMPLATE=${PROJECT_SOURCE_DIR}/docs/man/arcprof.1.in
        -P ${PROJECT_SOURCE_DIR}/cmake/package/ManPage.cmake
      DEPENDS arcprof_program docs/man/arcprof.1.in cmake/package/ManPage.cmake VERBATIM)
    add_custom_target(arcprof_man_page ALL DEPENDS ${man_page})
    install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install_gprof_link(${CMAKE_INSTALL_MANDIR}/man1 .1)
  endif()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The arcprof authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Exact call counts and measured time per caller for -pg programs, on Linux and on firmware.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
