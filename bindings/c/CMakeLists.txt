# Offers the targets arbitree::static and arbitree::shared. Cargo builds both, for the system that CMake builds for.
cmake_minimum_required(VERSION 3.20)
project(arbitree C)

include(rust_target.cmake)
arbitree_rust_target(usual_target)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(ARBITREE_TARGET_DIR "${root}/target" CACHE PATH "Where Cargo builds")
set(ARBITREE_RUST_TARGET "${usual_target}" CACHE STRING "Rust's name of the target; empty for that of the installed Rust")
set(ARBITREE_CARGO_FLAGS "" CACHE STRING "Further flags for `cargo build`, as a list")
find_program(ARBITREE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

if(CMAKE_CROSSCOMPILING AND NOT ARBITREE_RUST_TARGET)
  message(FATAL_ERROR "Set ARBITREE_RUST_TARGET to Rust's name for ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}; "
                      "`rustc --print target-list` has all names.")
endif()

set(flags ${ARBITREE_CARGO_FLAGS})
set(environment)
set(rust_flags)
set(built "${ARBITREE_TARGET_DIR}/release")
if(ARBITREE_RUST_TARGET)
  list(APPEND flags --target "${ARBITREE_RUST_TARGET}")
  set(built "${ARBITREE_TARGET_DIR}/${ARBITREE_RUST_TARGET}/release")
endif()

if(MSVC)
  set(static "${built}/arbitree_c.lib")
  set(shared "${built}/arbitree_c.dll")
  set(import "${built}/arbitree_c.dll.lib")
  if(CMAKE_MSVC_RUNTIME_LIBRARY AND NOT CMAKE_MSVC_RUNTIME_LIBRARY MATCHES "DLL")
    list(APPEND rust_flags -Ctarget-feature=+crt-static)
  endif()
elseif(WIN32)
  set(static "${built}/libarbitree_c.a")
  set(shared "${built}/arbitree_c.dll")
  set(import "${built}/libarbitree_c.dll.a")
else()
  set(static "${built}/libarbitree_c.a")
  set(shared "${built}/libarbitree_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

if(APPLE)
  # Without this, a program would look for the library at the path where it was built.
  list(APPEND rust_flags -Clink-arg=-Wl,-install_name,@rpath/libarbitree_c.dylib)
  if(CMAKE_OSX_DEPLOYMENT_TARGET AND NOT IOS)
    list(APPEND environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
  endif()
elseif(CMAKE_CROSSCOMPILING AND NOT MSVC)
  # The toolchain's compiler links, and builds the C and assembly in Rust's crates.
  set(compiler_flags)
  if(CMAKE_SYSROOT)
    list(APPEND compiler_flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND compiler_flags "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  list(JOIN compiler_flags " " joined)
  list(APPEND environment "TARGET_CC=${CMAKE_C_COMPILER}" "TARGET_AR=${CMAKE_AR}" "TARGET_CFLAGS=${joined}")
  list(TRANSFORM compiler_flags PREPEND -Clink-arg=)
  list(APPEND rust_flags "-Clinker=${CMAKE_C_COMPILER}" ${compiler_flags})
endif()

if(rust_flags)
  list(JOIN rust_flags "','" joined)
  list(APPEND flags --config "target.'cfg(all())'.rustflags=['${joined}']")
endif()

add_custom_target(arbitree_cargo
  COMMAND "${CMAKE_COMMAND}" -E env ${environment}
          "${ARBITREE_CARGO}" build --locked --release -p arbitree-c --target-dir "${ARBITREE_TARGET_DIR}" ${flags}
  WORKING_DIRECTORY "${root}" BYPRODUCTS "${static}" "${shared}" ${import} USES_TERMINAL VERBATIM)

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(arbitree::${kind} ${type} IMPORTED GLOBAL)
  set_target_properties(arbitree::${kind} PROPERTIES IMPORTED_LOCATION "${${kind}}")
  target_include_directories(arbitree::${kind} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(arbitree::${kind} arbitree_cargo)
endforeach()

if(WIN32)
  set_target_properties(arbitree::shared PROPERTIES IMPORTED_IMPLIB "${import}")
  target_link_libraries(arbitree::static INTERFACE advapi32 bcrypt dbghelp kernel32 ntdll psapi userenv ws2_32)
elseif(APPLE)
  set_target_properties(arbitree::shared PROPERTIES IMPORTED_SONAME "@rpath/libarbitree_c.dylib")
  target_link_libraries(arbitree::static INTERFACE "-framework CoreFoundation" "-framework CoreServices")
else()
  set_target_properties(arbitree::shared PROPERTIES IMPORTED_NO_SONAME TRUE)
  find_package(Threads REQUIRED)
  # The flags and not the target, which the folder that adds this one cannot see.
  target_link_libraries(arbitree::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()
