include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/quantmath")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/quantmath")
install(TARGETS quantmath EXPORT quantmath INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT quantmath FILE quantmathConfig.cmake NAMESPACE quantmath::
        DESTINATION "${package_dir}")
write_basic_package_version_file(quantmathConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/quantmathConfigVersion.cmake" DESTINATION "${package_dir}")
