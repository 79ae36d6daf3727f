# The Python package. The build tree has it in python/; a wheel has it at the
# root of the prefix, through the install component "python".

set(Python_EXECUTABLE ${Python3_EXECUTABLE})
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/rewright)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS rewright/*.*)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

rewright_sources(sources native)
_rewright_write_registrar(Libraries ${CMAKE_CURRENT_SOURCE_DIR}/native/Libraries.cpp.in
  ${REWRIGHT_RECORD_LIBRARIES})
nanobind_add_module(rewright-python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources}
  ${CMAKE_CURRENT_BINARY_DIR}/Libraries.cpp)
target_link_libraries(rewright-python PRIVATE ${REWRIGHT_RECORD_LIBRARIES} RewrightCompiler)
target_compile_definitions(rewright-python PRIVATE REWRIGHT_VERSION="${PROJECT_VERSION}")
set_target_properties(rewright-python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/lib;${LLVM_LIBRARY_DIR}")

set(classes ${package}/passes.py ${package}/passes.pyi)
set(inputs)
foreach(library IN LISTS REWRIGHT_RECORD_LIBRARIES)
  get_target_property(output ${library} REWRIGHT_OUTPUT)
  list(APPEND inputs ${library}-records ${output}/catalog.json)
endforeach()
add_custom_command(OUTPUT ${classes}
  COMMAND rewright-tblgen --gen-python -o ${package}/passes.py
  DEPENDS rewright-tblgen ${inputs}
  COMMENT "Generating the Python classes of the passes"
  VERBATIM)
add_custom_target(rewright-python-classes ALL DEPENDS ${classes})

install(TARGETS rewright-python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${modules} ${classes} DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(FILES rewright_tools.py DESTINATION .. COMPONENT python EXCLUDE_FROM_ALL)
