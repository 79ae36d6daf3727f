# The installed prefix. The build tree gets the same layout, by links and copies.

set(package lib/cmake/Rewright)
set(share ${PROJECT_BINARY_DIR}/share/rewright)

set(libraries Support Tensor Tosa Passes Driver Onnx OnnxIO OnnxPasses OnnxDriver
  Krnl KrnlPasses Runtime Compiler)
foreach(name IN LISTS libraries)
  set_target_properties(Rewright${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS Rewright${name} EXPORT Rewright DESTINATION lib)
endforeach()
install(TARGETS rewright-tblgen EXPORT Rewright DESTINATION bin)
install(TARGETS rewright rewright-opt DESTINATION bin)
install(EXPORT Rewright NAMESPACE Rewright:: FILE RewrightTargets.cmake
  DESTINATION ${package})
export(EXPORT Rewright NAMESPACE Rewright::
  FILE ${PROJECT_BINARY_DIR}/${package}/RewrightTargets.cmake)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${package}/RewrightConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/${package}/RewrightConfigVersion.cmake
  DESTINATION ${package})
foreach(name FindToolchain.cmake OptMain.cpp.in Plugin.cpp.in RewrightConfig.cmake
    RewrightFunctions.cmake)
  configure_file(tools/cmake/${name} ${package}/${name} COPYONLY)
  install(FILES tools/cmake/${name} DESTINATION ${package})
endforeach()

# share_folder(<folder> <parent below share/rewright>)
function(share_folder folder parent)
  cmake_path(GET folder FILENAME name)
  file(MAKE_DIRECTORY ${share}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${share}/${parent}/${name} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/rewright/${parent}
    PATTERN __pycache__ EXCLUDE)
endfunction()
share_folder(td/rewright td)
share_folder(tools/rewright/templates .)
share_folder(python/rewright_docs python)
install(FILES ${share}/upstream.json DESTINATION share/rewright)

# Headers and catalogs. An installed prefix has all headers in include/; in the
# build tree, `--load` finds the generated ones in share/rewright/generated.
install(DIRECTORY include/ DESTINATION include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(MAKE_DIRECTORY ${share}/catalogs ${share}/generated)
foreach(library IN LISTS REWRIGHT_RECORD_LIBRARIES)
  get_target_property(output ${library} REWRIGHT_OUTPUT)
  file(CREATE_LINK ${output}/include ${share}/generated/${library} SYMBOLIC)
  file(CREATE_LINK ${output}/catalog.json ${share}/catalogs/${library}.json SYMBOLIC)
  install(DIRECTORY ${output}/include/ DESTINATION include
    FILES_MATCHING PATTERN *.h PATTERN *.h.inc)
  install(FILES ${output}/catalog.json DESTINATION share/rewright/catalogs
    RENAME ${library}.json)
endforeach()

# Copies, since the generator takes a file outside the prefix for the user's own.
set(onnx_records ${PROJECT_SOURCE_DIR}/td/dialects/ONNX.td
  ${PROJECT_SOURCE_DIR}/td/dialects/Krnl.td
  ${PROJECT_BINARY_DIR}/lib/Dialect/ONNX/schemas/ONNXOps.td.inc)
add_custom_command(OUTPUT ${share}/td/ONNX.td ${share}/td/Krnl.td
    ${share}/td/ONNXOps.td.inc
  COMMAND ${CMAKE_COMMAND} -E copy ${onnx_records} ${share}/td
  DEPENDS ${onnx_records} RewrightOnnxSchemas
  VERBATIM)
add_custom_target(RewrightOnnxRecords ALL DEPENDS ${share}/td/ONNX.td)
install(FILES ${onnx_records} DESTINATION share/rewright/td)
