#pragma once

#include <lanewise/lanewise.hpp>

#include <cstddef>

namespace support {

// out[i] = pow(x[i], y[i]) on the native back end. The count is a multiple of 64.
[[gnu::flatten]] inline void powers(const float* x, const float* y, float* out, std::size_t count) {
  namespace detail = lanewise::detail;
  using B = lanewise::native;
  const auto load = [](const float* from) {
    return detail::load<float, B>(reinterpret_cast<const std::byte*>(from));
  };
  for (std::size_t i = 0; i < count; i += B::width) {
    detail::store<float, B>(reinterpret_cast<std::byte*>(out + i),
                            lanewise::pow(load(x + i), load(y + i)));
  }
}

}  // namespace support
