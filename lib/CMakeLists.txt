include_directories(${PROJECT_SOURCE_DIR}/include)
add_subdirectory(Tensor)
