cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "find_package")
  find_package(lanewise ${WANTED} REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${FROM}" lanewise)
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(lanewise GIT_REPOSITORY "${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(lanewise)
endif()

# No C++ standard is set: the target must bring it.
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE lanewise::lanewise)
