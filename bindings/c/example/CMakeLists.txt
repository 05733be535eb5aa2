cmake_minimum_required(VERSION 3.20)
project(patrol C CXX)
set(CMAKE_CXX_STANDARD 17)
add_subdirectory(.. arbitree)

add_executable(patrol main.cpp)
target_link_libraries(patrol PRIVATE arbitree::static)

add_executable(errors errors.c)
target_link_libraries(errors PRIVATE arbitree::shared)

enable_testing()
add_test(NAME patrol COMMAND patrol "${CMAKE_CURRENT_SOURCE_DIR}/patrol.json")
set_tests_properties(patrol PROPERTIES PASS_REGULAR_EXPRESSION "Robot 0 has charged 2 times.\nRobot 1 has charged 3 times.")
add_test(NAME errors COMMAND errors "${CMAKE_CURRENT_SOURCE_DIR}/patrol.json")

add_executable(typed typed.cpp)
target_link_libraries(typed PRIVATE arbitree::shared)
add_test(NAME typed COMMAND typed "${CMAKE_CURRENT_BINARY_DIR}")

add_subdirectory(../../../samples/squad squad)
