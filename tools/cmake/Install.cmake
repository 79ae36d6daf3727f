# The installed prefix, and the same CMake package in the build tree.

set(package lib/cmake/Rewright)
set(libraries RewrightSupport RewrightTensor RewrightTosa RewrightPasses RewrightDriver)
install(TARGETS ${libraries} rewright-tblgen EXPORT Rewright DESTINATION lib
  RUNTIME DESTINATION bin)
install(TARGETS rewright rewright-opt DESTINATION bin)
install(EXPORT Rewright NAMESPACE Rewright:: FILE RewrightTargets.cmake
  DESTINATION ${package})
export(EXPORT Rewright NAMESPACE Rewright::
  FILE ${PROJECT_BINARY_DIR}/${package}/RewrightTargets.cmake)

get_target_property(generated RewrightPasses REWRIGHT_OUTPUT)
install(DIRECTORY include/ ${generated}/include/ DESTINATION include
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc)
install(DIRECTORY td/rewright DESTINATION share/rewright/td)
install(DIRECTORY tools/rewright/templates DESTINATION share/rewright)
install(FILES ${PROJECT_BINARY_DIR}/share/rewright/upstream.json DESTINATION share/rewright)
install(FILES ${generated}/catalog.json DESTINATION share/rewright RENAME passes.json)

install(DIRECTORY python/rewright_docs DESTINATION share/rewright/python
  PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/rewright/python
  SYMBOLIC)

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
