find_package(GTest REQUIRED)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(CREATE_LINK ${LIT} ${CMAKE_CURRENT_BINARY_DIR}/lit SYMBOLIC)

configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
configure_file(unit/lit.site.cfg.in unit/lit.site.cfg @ONLY)
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
rewright_add_tests(rewright-opt RewrightPasses RewrightOnnxPasses RewrightKrnlPasses)

# The precompiled headers are for -fPIC, which CMake would make -fPIE here.
function(add_test_program name folder precompiled)
  add_executable(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM ${precompiled})
  target_compile_options(${name} PRIVATE -fPIC)
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE OFF
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endfunction()

add_test_program(onnx-batch . RewrightOnnx support/OnnxBatch.cpp)
target_link_libraries(onnx-batch PRIVATE RewrightOnnxDriver)

rewright_sources(sources unit)
rewright_sources(onnx_sources unit/ONNX)
rewright_sources(krnl_sources unit/Krnl)
list(REMOVE_ITEM sources ${onnx_sources} ${krnl_sources})
add_test_program(rewright-unit-tests unit RewrightPrecompiled ${sources})
target_link_libraries(rewright-unit-tests PRIVATE RewrightPasses GTest::gtest_main)
add_test_program(onnx-unit-tests unit RewrightOnnx ${onnx_sources})
target_link_libraries(onnx-unit-tests PRIVATE RewrightOnnxDriver RewrightOnnxPasses
  GTest::gtest_main)
add_test_program(krnl-unit-tests unit RewrightPrecompiled ${krnl_sources})
target_link_libraries(krnl-unit-tests PRIVATE RewrightKrnl GTest::gtest_main)
