include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/quantmath")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/quantmath")
install(TARGETS quantmath EXPORT quantmath INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT quantmath FILE quantmathTargets.cmake NAMESPACE quantmath::
        DESTINATION "${package_dir}")
write_basic_package_version_file(quantmathConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/quantmathConfig.cmake cmake/tiers.cmake
              "${PROJECT_BINARY_DIR}/quantmathConfigVersion.cmake" DESTINATION "${package_dir}")

# The file finds the prefix from its own place, so that `cmake --install --prefix` can change it.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig"
           OUTPUT_VARIABLE pc_to_prefix)
set(pc_includedir "\${prefix}")
cmake_path(APPEND pc_includedir "${CMAKE_INSTALL_INCLUDEDIR}")
configure_file(cmake/quantmath.pc.in quantmath.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/quantmath.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
