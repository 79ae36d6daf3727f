include_directories(${PROJECT_SOURCE_DIR}/include)

add_executable(rewright-tblgen rewright-tblgen/Main.cpp)
target_link_libraries(rewright-tblgen PRIVATE RewrightGen)
target_link_options(rewright-tblgen PRIVATE LINKER:--gc-sections)
set_target_properties(rewright-tblgen PROPERTIES EXPORT_NAME tblgen)
add_executable(Rewright::tblgen ALIAS rewright-tblgen)

set(share ${PROJECT_BINARY_DIR}/share/rewright)
add_custom_command(OUTPUT ${share}/upstream.json
  COMMAND rewright-tblgen --index-upstream -o ${share}/upstream.json
  DEPENDS rewright-tblgen
  COMMENT "Indexing MLIR's passes and headers"
  VERBATIM)
add_custom_target(RewrightData DEPENDS ${share}/upstream.json)
add_dependencies(RewrightPasses-records RewrightData)

rewright_add_opt(rewright-opt RewrightOnnxPasses RewrightOnnx RewrightKrnlPasses
  RewrightKrnl)

file(GLOB sources CONFIGURE_DEPENDS rewright/*.cpp)
add_executable(rewright ${sources})
target_link_libraries(rewright PRIVATE RewrightCompiler)
target_compile_definitions(rewright PRIVATE REWRIGHT_VERSION="${PROJECT_VERSION}")

add_executable(rewright-bench-optimize bench/Optimize.cpp)
target_link_libraries(rewright-bench-optimize PRIVATE RewrightPasses)
set_target_properties(rewright-bench-optimize PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
