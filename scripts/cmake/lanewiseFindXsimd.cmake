# Sets lanewise_has_xsimd if the target `xsimd` is the user's own, or an installed 14.2 or newer.
set(lanewise_has_xsimd ON)
if(NOT TARGET xsimd)
  find_package(xsimd 14.2 QUIET)
  # xsimd's package answers only to requests for its own major version.
  if(NOT xsimd_FOUND)
    find_package(xsimd QUIET)
  endif()
  if(NOT xsimd_FOUND OR xsimd_VERSION VERSION_LESS 14.2)
    set(lanewise_has_xsimd OFF)
  endif()
endif()
