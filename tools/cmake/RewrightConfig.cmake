include(${CMAKE_CURRENT_LIST_DIR}/FindToolchain.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/RewrightTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/RewrightFunctions.cmake)

option(REWRIGHT_PRECOMPILE_HEADERS "Precompile MLIR's headers for each library of records" ON)
