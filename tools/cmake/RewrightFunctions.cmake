# The functions that build records into libraries, tools and tests. Rewright's
# own build uses them too. docs/cmake.md describes them.

set_property(GLOBAL PROPERTY REWRIGHT_CMAKE_DIR ${CMAKE_CURRENT_LIST_DIR})

# rewright_add_library(<target> RECORDS <folder or file>...
#   [GROUPS <folder>...] [SOURCES <file>...] [USES <library>...] [NAME <Name>]
#   [NAMESPACE <namespace>] [PREFIX <folder>] [STANDALONE])
function(rewright_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg STANDALONE "NAME;NAMESPACE;PREFIX"
    "RECORDS;GROUPS;SOURCES;USES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_RECORDS)
    message(FATAL_ERROR "usage: rewright_add_library(<target> RECORDS <folder>...)")
  endif()
  if(NOT arg_NAME)
    string(MAKE_C_IDENTIFIER ${target} arg_NAME)
  endif()
  if(NOT arg_NAMESPACE)
    set(arg_NAMESPACE passes)
  endif()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}.gen)
  set(headers ${output}/include/${arg_PREFIX})
  cmake_path(NORMAL_PATH headers)

  set(flags --name=${arg_NAME} --namespace=${arg_NAMESPACE} --prefix=${arg_PREFIX})
  set(generated ${headers}/${arg_NAME}Registration.h ${headers}/${arg_NAME}Registration.cpp)
  set(records)
  set(roots)
  foreach(entry IN LISTS arg_RECORDS)
    cmake_path(ABSOLUTE_PATH entry NORMALIZE)
    if(IS_DIRECTORY ${entry})
      set(root ${entry})
      set(globs ${root}/*.td)
      if(arg_GROUPS)
        list(TRANSFORM arg_GROUPS REPLACE .+ "${root}/\\0/*.td" OUTPUT_VARIABLE globs)
      endif()
      file(GLOB_RECURSE files CONFIGURE_DEPENDS ${globs})
    else()
      cmake_path(GET entry PARENT_PATH root)
      set(files ${entry})
    endif()
    list(APPEND roots ${root})
    list(APPEND flags --root=${root})
    list(APPEND records ${files})
    foreach(file IN LISTS files)
      cmake_path(REMOVE_EXTENSION file LAST_ONLY)
      file(GLOB body CONFIGURE_DEPENDS ${file}.cpp)
      list(APPEND arg_SOURCES ${body})
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root})
      list(APPEND generated ${headers}/${file}.h.inc ${headers}/${file}.td.h
        ${headers}/${file}.td.cpp)
      # A body beside its record includes the header by its bare name.
      if(body)
        cmake_path(GET file PARENT_PATH group)
        set_property(SOURCE ${body} APPEND PROPERTY INCLUDE_DIRECTORIES
          ${headers}/${group})
      endif()
    endforeach()
  endforeach()

  set(inputs Rewright::tblgen)
  if(arg_STANDALONE)
    list(APPEND flags --standalone)
  else()
    list(APPEND inputs Rewright::Passes)
  endif()
  foreach(library IN LISTS arg_USES)
    get_target_property(folder ${library} REWRIGHT_OUTPUT)
    get_target_property(its_roots ${library} REWRIGHT_ROOTS)
    list(TRANSFORM its_roots PREPEND -I)
    list(APPEND flags --catalog=${folder}/catalog.json ${its_roots})
    list(APPEND inputs ${library}-records ${folder}/stamp)
  endforeach()

  # One run sees all records, so it can check them against each other. It leaves
  # unchanged files alone, so that a new pass rebuilds no other.
  add_custom_command(OUTPUT ${output}/stamp
    BYPRODUCTS ${generated} ${output}/catalog.json
    COMMAND Rewright::tblgen ${flags} -o ${output} -d ${output}/stamp.d ${records}
    COMMAND ${CMAKE_COMMAND} -E touch ${output}/stamp
    DEPENDS ${records} ${inputs}
    DEPFILE ${output}/stamp.d
    COMMENT "Generating ${target} from its records"
    VERBATIM)
  add_custom_target(${target}-records DEPENDS ${output}/stamp)

  add_library(${target} STATIC ${generated} ${arg_SOURCES})
  add_dependencies(${target} ${target}-records)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${output}/include>)
  foreach(root IN LISTS roots)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
  endforeach()
  target_link_libraries(${target} PUBLIC Rewright::Support ${arg_USES})
  if(NOT arg_STANDALONE)
    target_link_libraries(${target} PUBLIC Rewright::Passes)
  endif()
  target_compile_options(${target} PRIVATE -Werror=return-type)
  if(REWRIGHT_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} PRIVATE <rewright/Support/Loadable.h>)
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    REWRIGHT_NAME ${arg_NAME}
    REWRIGHT_NAMESPACE ${arg_NAMESPACE}
    REWRIGHT_OUTPUT ${output}
    REWRIGHT_ROOTS "${roots}"
    EXPORT_PROPERTIES "REWRIGHT_NAME;REWRIGHT_NAMESPACE")
endfunction()

# Writes <target>.cpp from a template that registers the libraries.
function(_rewright_write_registrar target template)
  set(declarations)
  set(calls)
  foreach(library IN LISTS ARGN)
    get_target_property(name ${library} REWRIGHT_NAME)
    get_target_property(scope ${library} REWRIGHT_NAMESPACE)
    if(NOT name)
      message(FATAL_ERROR "${library} was not made by rewright_add_library")
    endif()
    string(APPEND declarations "namespace ${scope} {\n"
      "void register${name}Dialects(::mlir::DialectRegistry &registry);\n"
      "void register${name}Passes();\n}\n")
    string(APPEND calls "    ::${scope}::register${name}Dialects(registry);\n"
      "    ::${scope}::register${name}Passes();\n")
  endforeach()
  get_property(folder GLOBAL PROPERTY REWRIGHT_CMAKE_DIR)
  cmake_path(ABSOLUTE_PATH template BASE_DIRECTORY ${folder})
  configure_file(${template} ${target}.cpp @ONLY)
endfunction()

# rewright_add_opt(<target> [<library>...])
function(rewright_add_opt target)
  _rewright_write_registrar(${target} OptMain.cpp.in Rewright::Passes ${ARGN})
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE ${ARGN} Rewright::Passes Rewright::Driver)
  # Loaded code may call anything that the tool has.
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
endfunction()

# rewright_add_plugin(<target> <library>...)
function(rewright_add_plugin target)
  _rewright_write_registrar(${target} Plugin.cpp.in ${ARGN})
  add_library(${target} MODULE ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "")
endfunction()

# rewright_add_tests(<opt target> <library>...)
function(rewright_add_tests opt)
  find_program(REWRIGHT_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
  foreach(library IN LISTS ARGN)
    get_target_property(output ${library} REWRIGHT_OUTPUT)
    add_test(NAME ${library}-examples COMMAND ${REWRIGHT_LIT} -v
      --allow-empty-runs -Dopt=$<TARGET_FILE:${opt}> ${output}/examples)
  endforeach()
endfunction()

# rewright_add_docs(<target> <opt target> <library>... [PAGES <folder>])
function(rewright_add_docs target opt)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" PAGES "")
  if(NOT arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "usage: rewright_add_docs(<target> <opt target> <library>... [PAGES <folder>])")
  endif()
  # Looked up when the target is built, so that the project configures without it.
  set(REWRIGHT_DOCS_PYTHON python3 CACHE STRING "The Python that has MkDocs")
  set(share $<TARGET_FILE_DIR:Rewright::tblgen>/../share/rewright)
  set(arguments --title=${PROJECT_NAME} --opt=$<TARGET_FILE:${opt}> --share=${share}
    --output=${CMAKE_CURRENT_BINARY_DIR}/site)
  if(arg_PAGES)
    cmake_path(ABSOLUTE_PATH arg_PAGES NORMALIZE)
    list(APPEND arguments --pages=${arg_PAGES})
  endif()
  set(generators)
  foreach(library IN LISTS arg_UNPARSED_ARGUMENTS)
    get_target_property(output ${library} REWRIGHT_OUTPUT)
    if(NOT output)
      message(FATAL_ERROR "${library} was not made by rewright_add_library")
    endif()
    list(APPEND arguments ${output}/catalog.json)
    list(APPEND generators ${library}-records)
  endforeach()
  add_custom_target(${target}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${share}/python
      ${REWRIGHT_DOCS_PYTHON} -B -m rewright_docs ${arguments}
    COMMENT "Building the docs site"
    USES_TERMINAL VERBATIM)
  add_dependencies(${target} ${opt} ${generators})
endfunction()
