// Picks the form of a function that suits this CPU. Only a file with no -m flags may include it.
#pragma once

// These are the features that meson.build and CMakeLists.txt turn on. Every CPU with AVX2 has F16C.
template <class Function>
Function* widest(Function* sse2, Function* avx2, Function* avx512) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return sse2;
  const bool is_wide = __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return is_wide ? avx512 : avx2;
}
