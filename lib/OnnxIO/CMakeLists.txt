find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

rewright_sources(sources .)
add_library(RewrightOnnxIO STATIC ${sources})
target_link_libraries(RewrightOnnxIO PUBLIC RewrightOnnx)
target_include_directories(RewrightOnnxIO SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_precompile_headers(RewrightOnnxIO REUSE_FROM RewrightOnnx)
