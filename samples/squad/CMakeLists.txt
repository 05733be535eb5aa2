cmake_minimum_required(VERSION 3.20)
project(squad C CXX)
set(CMAKE_CXX_STANDARD 17)

if(NOT TARGET arbitree::static)
  add_subdirectory(../../bindings/c arbitree)
endif()
add_executable(squad game/main.cpp)
target_link_libraries(squad PRIVATE arbitree::static)

enable_testing()
add_test(NAME squad_goes_on_from_a_save
  COMMAND "${CMAKE_COMMAND}" -DGAME=$<TARGET_FILE:squad> "-DGRAPH=${CMAKE_CURRENT_SOURCE_DIR}/squad.json"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/game/save_test.cmake")
