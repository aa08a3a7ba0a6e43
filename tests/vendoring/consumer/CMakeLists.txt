cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES CXX)

include(FetchContent)
macro(fetch_own_xsimd)
  FetchContent_Declare(xsimd SOURCE_DIR "${OWN_XSIMD}")
  FetchContent_MakeAvailable(xsimd)
endmacro()

if(OWN_XSIMD_COMES STREQUAL "first")
  fetch_own_xsimd()
endif()

if(WAY STREQUAL "find_package")
  find_package(lanewise ${WANTED} REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${FROM}" lanewise)
elseif(WAY STREQUAL "FetchContent")
  FetchContent_Declare(lanewise GIT_REPOSITORY "${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(lanewise)
endif()

# No C++ standard is set: the target must bring it.
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE lanewise::lanewise)

if(OWN_XSIMD_COMES STREQUAL "last")
  fetch_own_xsimd()
endif()
if(OWN_XSIMD)
  target_link_libraries(consumer PRIVATE xsimd::xsimd)
endif()
