# Gives add_subdirectory and FetchContent the target lanewise::lanewise. The tests, examples,
# benchmarks and install rules are in meson.build.
cmake_minimum_required(VERSION 3.18...3.25)

file(STRINGS include/lanewise/version.hpp version REGEX "^#define LANEWISE_VERSION_")
list(TRANSFORM version REPLACE "^.* " "")
list(JOIN version "." version)
project(lanewise VERSION ${version} LANGUAGES CXX)

option(LANEWISE_SCALAR_ONLY "Define LANEWISE_SCALAR_ONLY and do without xsimd" OFF)

add_library(lanewise INTERFACE)
add_library(lanewise::lanewise ALIAS lanewise)
target_include_directories(lanewise INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_compile_features(lanewise INTERFACE cxx_std_20)

# GCC for Arm notes each vector argument whose ABI changed years ago. No pragma silences that.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|ARM|aarch64)")
  target_compile_options(lanewise INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>)
endif()

if(LANEWISE_SCALAR_ONLY)
  target_compile_definitions(lanewise INTERFACE LANEWISE_SCALAR_ONLY)
  return()
endif()

include(scripts/cmake/lanewiseFindXsimd.cmake)
if(lanewise_has_xsimd)
  target_link_libraries(lanewise INTERFACE xsimd)
else()
  # The archive that Meson would fetch.
  file(STRINGS subprojects/xsimd.wrap url REGEX "^source_url")
  file(STRINGS subprojects/xsimd.wrap hash REGEX "^source_hash")
  list(TRANSFORM url REPLACE "^.* " "")
  list(TRANSFORM hash REPLACE "^.* " "")
  include(FetchContent)
  # SOURCE_SUBDIR has no CMakeLists.txt, which keeps xsimd's options and install rules out.
  # The name `xsimd` is left for a user who fetches all of it.
  FetchContent_Declare(lanewise_xsimd URL "${url}" URL_HASH SHA256=${hash} SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(lanewise_xsimd)
  target_include_directories(lanewise SYSTEM INTERFACE "${lanewise_xsimd_SOURCE_DIR}/include")
endif()
