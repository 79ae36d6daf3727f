find_package(GTest REQUIRED)
set(Python3_ROOT_DIR ${PROJECT_SOURCE_DIR}/.venv)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(CREATE_LINK ${LIT} ${CMAKE_CURRENT_BINARY_DIR}/lit SYMBOLIC)

configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
configure_file(unit/lit.site.cfg.in unit/lit.site.cfg @ONLY)
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
rewright_add_tests(rewright-opt RewrightPasses)

rewright_sources(sources unit)
add_executable(rewright-unit-tests ${sources})
target_link_libraries(rewright-unit-tests PRIVATE RewrightPasses GTest::gtest_main)
target_precompile_headers(rewright-unit-tests REUSE_FROM RewrightPrecompiled)
# The precompiled header is for -fPIC, which CMake would make -fPIE here.
target_compile_options(rewright-unit-tests PRIVATE -fPIC)
set_target_properties(rewright-unit-tests PROPERTIES
  POSITION_INDEPENDENT_CODE OFF
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
