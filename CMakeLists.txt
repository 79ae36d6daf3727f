cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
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

add_subdirectory(lib)
add_subdirectory(tools)
include(tools/cmake/Install.cmake)

set(REWRIGHT_DOCS_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python CACHE STRING
  "The Python that has MkDocs")
get_property(libraries TARGET rewright-opt PROPERTY REWRIGHT_LIBRARIES)
rewright_add_docs(docs rewright-opt RewrightPasses ${libraries} PAGES docs)

if(REWRIGHT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(REWRIGHT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
