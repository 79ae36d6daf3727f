rewright_sources(sources .)
add_library(RewrightTensor STATIC ${sources})
target_link_libraries(RewrightTensor PUBLIC RewrightMLIR)

# Without contraction every instruction set rounds alike, and without errno and
# traps the float loops vectorise.
target_compile_options(RewrightTensor PRIVATE
  -ffp-contract=off -fno-math-errno -fno-trapping-math)
target_precompile_headers(RewrightTensor PRIVATE
  <mlir/IR/BuiltinAttributes.h> <mlir/IR/BuiltinTypes.h>)
