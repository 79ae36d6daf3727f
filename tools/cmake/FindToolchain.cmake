# Finds MLIR 22, and defines RewrightMLIR: its headers and shared libraries.

find_package(MLIR 22.1 CONFIG QUIET PATHS /usr/lib/llvm-22)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR
    "Rewright needs LLVM and MLIR 22. On Debian 12, install libmlir-22-dev "
    "mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22; elsewhere, set "
    "MLIR_DIR to the lib/cmake/mlir folder of a build with libMLIR.so.")
endif()

# MLIR identifies a trait by its C++ name as the compiler prints it. GCC prints
# other names than the Clang that built MLIR, so ops would lose their traits.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR
    "Code for this MLIR must be compiled with Clang, not ${CMAKE_CXX_COMPILER}. "
    "Configure a new build folder with -DCMAKE_CXX_COMPILER=clang++-22.")
endif()

if(NOT TARGET RewrightMLIR)
  add_library(RewrightMLIR INTERFACE IMPORTED GLOBAL)
  target_include_directories(RewrightMLIR INTERFACE
    ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  target_link_libraries(RewrightMLIR INTERFACE MLIR LLVM)
  target_compile_features(RewrightMLIR INTERFACE cxx_std_20)
endif()
