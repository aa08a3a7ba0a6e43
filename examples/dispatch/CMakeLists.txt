# One x86-64 binary for SSE2, AVX2 and AVX-512, with typed calls.
cmake_minimum_required(VERSION 3.18)
project(dispatch LANGUAGES CXX)

add_subdirectory(../.. lanewise)  # or FetchContent, or find_package(lanewise)

add_executable(typed typed_main.cpp)
target_link_libraries(typed PRIVATE lanewise::lanewise)

set(flags_sse2 "")
set(flags_avx2 -mavx2 -mfma -mf16c)
set(flags_avx512 ${flags_avx2} -mavx512cd -mavx512bw -mavx512dq -mavx512vl)

# The baseline comes first: of an inline function that several files share, the linker keeps the
# first copy.
foreach(name sse2 avx2 avx512)
  add_library(typed_${name} STATIC typed.cpp)
  target_compile_options(typed_${name} PRIVATE ${flags_${name}})
  target_compile_definitions(typed_${name} PRIVATE RUN=run_${name})
  target_link_libraries(typed_${name} PRIVATE lanewise::lanewise)
  target_link_libraries(typed PRIVATE typed_${name})
endforeach()
