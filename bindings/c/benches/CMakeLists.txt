cmake_minimum_required(VERSION 3.20)
project(speed C)
add_subdirectory(.. arbitree)
find_package(Lua 5.4 REQUIRED)

add_executable(speed speed.c)
target_include_directories(speed PRIVATE ${LUA_INCLUDE_DIR})
target_compile_options(speed PRIVATE -O2)
target_link_libraries(speed PRIVATE arbitree::static ${LUA_LIBRARIES})

add_custom_target(measure
  COMMAND speed "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/../../../editor/benches/speed/wide.lua")
