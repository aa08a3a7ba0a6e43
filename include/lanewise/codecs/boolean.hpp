// bool. It decodes to 0 or 1, any byte but 0 counting as true, and encodes x != 0.
#pragma once

#include "../core/config.hpp"
#include "format.hpp"

namespace lanewise {

template <>
struct plain<bool> {
  using storage = bool;

  [[nodiscard]] LANEWISE_SHARED static float decode(bool stored) { return stored ? 1 : 0; }
  [[nodiscard]] LANEWISE_SHARED static bool encode(float x) { return x != 0; }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static lanes<float, B> decode(const detail::ints<B>& stored) {
    return convert<float>(detail::lesser_of(stored, 1));
  }

  // On the bits, so that a subnormal is true even where arithmetic flushes it.
  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode(const lanes<float, B>& x) {
    return detail::lesser_of(detail::bits_of(x) & INT32_MAX, 1);
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE static detail::ints<B> encode_double(const lanes<double, B>& x) {
    return select(x == 0, detail::ints<B>{0}, 1);
  }
};

}  // namespace lanewise
