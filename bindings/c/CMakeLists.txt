# Offers the targets arbitree::static and arbitree::shared. Cargo builds both.
cmake_minimum_required(VERSION 3.20)
project(arbitree C)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(ARBITREE_TARGET_DIR "${root}/target" CACHE PATH "Where Cargo builds")
find_program(ARBITREE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
find_package(Threads REQUIRED)

set(built "${ARBITREE_TARGET_DIR}/release")
set(static "${built}/${CMAKE_STATIC_LIBRARY_PREFIX}arbitree_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${built}/${CMAKE_SHARED_LIBRARY_PREFIX}arbitree_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
add_custom_target(arbitree_cargo
    COMMAND "${ARBITREE_CARGO}" build --locked --release -p arbitree-c --target-dir "${ARBITREE_TARGET_DIR}"
    WORKING_DIRECTORY "${root}" BYPRODUCTS "${static}" "${shared}" USES_TERMINAL VERBATIM)

foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(arbitree::${kind} ${type} IMPORTED GLOBAL)
    set_target_properties(arbitree::${kind} PROPERTIES IMPORTED_LOCATION "${${kind}}" IMPORTED_NO_SONAME TRUE)
    target_include_directories(arbitree::${kind} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
    add_dependencies(arbitree::${kind} arbitree_cargo)
endforeach()
target_link_libraries(arbitree::static INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
