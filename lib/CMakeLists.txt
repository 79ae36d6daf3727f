include_directories(${PROJECT_SOURCE_DIR}/include)

# The generator links neither libLLVM nor libMLIR, whose loading would take
# longer than its work.
rewright_sources(sources Gen)
add_library(RewrightGen STATIC ${sources})
target_include_directories(RewrightGen SYSTEM PUBLIC ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
foreach(archive MLIRTableGen LLVMTableGen LLVMSupport LLVMDemangle)
  target_link_libraries(RewrightGen PUBLIC $<TARGET_FILE:${archive}>)
endforeach()
target_include_directories(RewrightGen PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/config)
target_compile_options(RewrightGen PRIVATE -O1)
target_precompile_headers(RewrightGen PRIVATE <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h> <llvm/TableGen/Record.h> <set>)

# Shared, so that a tool and the plug-ins it loads have one set of counters.
rewright_sources(sources Support)
add_library(RewrightSupport SHARED ${sources})
target_link_libraries(RewrightSupport PUBLIC RewrightMLIR)
target_include_directories(RewrightSupport PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(RewrightSupport PROPERTIES DEFINE_SYMBOL "")

add_library(RewrightPrecompiled OBJECT ${PROJECT_SOURCE_DIR}/include/rewright/Support/Precompiled.h)
target_link_libraries(RewrightPrecompiled PRIVATE RewrightMLIR)
target_precompile_headers(RewrightPrecompiled PRIVATE <rewright/Support/Precompiled.h>)
file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
target_sources(RewrightPrecompiled PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp)

add_subdirectory(Tensor)

rewright_sources(sources Dialect/Tosa)
add_library(RewrightTosa STATIC ${sources})
target_link_libraries(RewrightTosa PUBLIC RewrightTensor RewrightSupport)

# The ONNX and Krnl passes are libraries of their own, which users' tools do not link.
file(GLOB groups CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/td
  ${PROJECT_SOURCE_DIR}/td/passes/* ${PROJECT_SOURCE_DIR}/td/pipelines/*)
list(TRANSFORM groups REPLACE ".*/" "")
list(REMOVE_DUPLICATES groups)
list(REMOVE_ITEM groups onnx krnl)
rewright_sources(sources Passes)
rewright_sources(onnx_passes Passes/onnx)
rewright_sources(krnl_passes Passes/krnl)
list(REMOVE_ITEM sources ${onnx_passes} ${krnl_passes})
rewright_add_library(RewrightPasses STANDALONE
  NAME Rewright NAMESPACE rewright PREFIX rewright/Passes
  RECORDS ${PROJECT_SOURCE_DIR}/td/passes ${PROJECT_SOURCE_DIR}/td/pipelines
  GROUPS ${groups} SOURCES ${sources})
target_link_libraries(RewrightPasses PUBLIC RewrightTosa)

rewright_sources(sources Driver)
add_library(RewrightDriver STATIC ${sources})
target_link_libraries(RewrightDriver PUBLIC RewrightSupport ${CMAKE_DL_LIBS})
file(CONFIGURE OUTPUT config/Config.h CONTENT [[
#define REWRIGHT_MLIR_INCLUDE_DIR "@MLIR_INCLUDE_DIRS@"
#define REWRIGHT_LLVM_BIN_DIR "@LLVM_TOOLS_BINARY_DIR@"
]])
target_include_directories(RewrightDriver PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/config)

foreach(name Support Tosa Passes Driver)
  target_precompile_headers(Rewright${name} REUSE_FROM RewrightPrecompiled)
endforeach()
foreach(name Support Tensor Tosa Passes Driver)
  add_library(Rewright::${name} ALIAS Rewright${name})
endforeach()

add_subdirectory(Dialect/ONNX)
add_subdirectory(OnnxIO)

rewright_add_library(RewrightOnnxPasses STANDALONE
  NAME Onnx NAMESPACE rewright PREFIX rewright/Passes
  RECORDS ${PROJECT_SOURCE_DIR}/td/passes ${PROJECT_SOURCE_DIR}/td/pipelines
  GROUPS onnx SOURCES ${onnx_passes} USES RewrightOnnx)
target_link_libraries(RewrightOnnxPasses PUBLIC RewrightOnnxIO)

rewright_sources(sources Dialect/Krnl)
rewright_add_library(RewrightKrnl STANDALONE
  NAME KrnlIR NAMESPACE rewright PREFIX rewright/Dialect/Krnl
  RECORDS ${PROJECT_SOURCE_DIR}/td/dialects/Krnl.td SOURCES ${sources})
add_dependencies(RewrightKrnl-records RewrightData)
target_link_libraries(RewrightKrnl PUBLIC RewrightTensor)
target_precompile_headers(RewrightKrnl REUSE_FROM RewrightPrecompiled)

rewright_add_library(RewrightKrnlPasses STANDALONE
  NAME Krnl NAMESPACE rewright PREFIX rewright/Passes
  RECORDS ${PROJECT_SOURCE_DIR}/td/passes ${PROJECT_SOURCE_DIR}/td/pipelines
  GROUPS krnl SOURCES ${krnl_passes}
  USES RewrightKrnl RewrightOnnx RewrightOnnxPasses RewrightPasses)
target_precompile_headers(RewrightKrnlPasses PRIVATE
  <rewright/Support/Precompiled.h> <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Vector/IR/VectorOps.h> <rewright/Dialect/Krnl/Krnl.td.h>
  <rewright/Dialect/ONNX/ONNX.td.h>)

rewright_sources(sources OnnxDriver)
add_library(RewrightOnnxDriver STATIC ${sources})
target_link_libraries(RewrightOnnxDriver
  PUBLIC RewrightDriver RewrightOnnxIO PRIVATE RewrightOnnxPasses)

foreach(name Passes Driver)
  target_precompile_headers(RewrightOnnx${name} REUSE_FROM RewrightOnnx)
endforeach()

add_subdirectory(Runtime)
add_subdirectory(Compiler)
