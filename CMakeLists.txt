cmake_minimum_required(VERSION 3.25)

# pip sets CXX to the compiler that built Python, which MLIR may not work with.
if(NOT CMAKE_CXX_COMPILER AND (SKBUILD OR NOT DEFINED ENV{CXX}))
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ c++)
endif()
project(Rewright VERSION 0.1.0 LANGUAGES C CXX)

option(REWRIGHT_BUILD_TESTS "Build the tests" ON)
option(REWRIGHT_BUILD_PYTHON "Build the Python package" OFF)
option(REWRIGHT_WERROR "Treat warnings as errors" OFF)

include(tools/cmake/FindToolchain.cmake)
include(tools/cmake/BuildSettings.cmake)
include(tools/cmake/RewrightFunctions.cmake)

# The ONNX dialect is generated from this Python's `onnx` package.
set(Python3_ROOT_DIR ${PROJECT_SOURCE_DIR}/.venv)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import onnx" RESULT_VARIABLE status)
if(status)
  message(FATAL_ERROR "${Python3_EXECUTABLE} lacks the package onnx. Install the "
    "version that pyproject.toml names, or set Python3_EXECUTABLE to a Python that has it.")
endif()

set(REWRIGHT_RECORD_LIBRARIES RewrightPasses RewrightOnnxPasses RewrightOnnx
  RewrightKrnlPasses RewrightKrnl)

add_subdirectory(lib)
add_subdirectory(tools)
include(tools/cmake/Install.cmake)

set(REWRIGHT_DOCS_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python CACHE STRING
  "The Python that has MkDocs")
rewright_add_docs(docs rewright-opt ${REWRIGHT_RECORD_LIBRARIES} PAGES docs)

if(REWRIGHT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(REWRIGHT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
