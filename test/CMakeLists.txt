find_package(GTest REQUIRED)
set(Python3_ROOT_DIR ${PROJECT_SOURCE_DIR}/.venv)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(CREATE_LINK ${LIT} ${CMAKE_CURRENT_BINARY_DIR}/lit SYMBOLIC)

configure_file(lit.site.cfg.in lit.site.cfg @ONLY)
add_custom_target(check ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR} USES_TERMINAL)
