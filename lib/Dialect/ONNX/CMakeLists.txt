set(schemas ${CMAKE_CURRENT_BINARY_DIR}/schemas)
file(MAKE_DIRECTORY ${schemas})
set(outputs ONNXOps.td.inc ONNXSchemas.inc ONNXMessages.inc)
list(TRANSFORM outputs PREPEND ${schemas}/)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/onnx_tablegen/*.py)
add_custom_command(OUTPUT schemas.stamp
  BYPRODUCTS ${outputs}
  COMMAND Python3::Interpreter -B -m onnx_tablegen ${schemas}
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/schemas.stamp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/python
  DEPENDS ${generator} ${PROJECT_SOURCE_DIR}/pyproject.toml
  COMMENT "Reading the schemas of the onnx package"
  VERBATIM)
add_custom_target(RewrightOnnxSchemas DEPENDS schemas.stamp)

rewright_sources(sources .)
rewright_add_library(RewrightOnnx STANDALONE
  NAME OnnxIR NAMESPACE rewright PREFIX rewright/Dialect/ONNX
  RECORDS ${PROJECT_SOURCE_DIR}/td/dialects/ONNX.td ${schemas}
  SOURCES ${sources})
add_dependencies(RewrightOnnx-records RewrightOnnxSchemas RewrightData)
target_link_libraries(RewrightOnnx PUBLIC RewrightTensor)

# Every other ONNX target reuses this precompiled header.
get_target_property(generated RewrightOnnx REWRIGHT_OUTPUT)
set(ops ${generated}/include/rewright/Dialect/ONNX/ONNX.td)
target_precompile_headers(RewrightOnnx PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h> <rewright/Dialect/ONNX/ONNX.td.h>)

# The op classes only register themselves and call shared code, so -O2 would gain
# nothing. At -O0, the linker would give other files their slow inline functions.
set_source_files_properties(${ops}.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
