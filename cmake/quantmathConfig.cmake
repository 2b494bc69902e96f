include("${CMAKE_CURRENT_LIST_DIR}/quantmathTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tiers.cmake")
