rewright_sources(sources .)
add_library(RewrightCompiler STATIC ${sources})
target_link_libraries(RewrightCompiler
  PUBLIC RewrightOnnxDriver PRIVATE RewrightKrnlPasses RewrightPasses)
target_precompile_headers(RewrightCompiler REUSE_FROM RewrightPrecompiled)
add_dependencies(RewrightCompiler RewrightRuntime)

# What a model is linked with. Calling the linker without the compiler's driver
# saves a process for each model.
set(system_libraries "")
foreach(name libgcc.a libm.so libc.so)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND system_libraries "\"${path}\", ")
endforeach()
file(CONFIGURE OUTPUT SystemLibraries.inc CONTENT "${system_libraries}\n")
target_include_directories(RewrightCompiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
