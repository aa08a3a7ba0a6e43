// A tensor of a test, in memory of its own that ends or begins at an unmapped page.
#pragma once

#include "guarded_memory.hpp"
#include "layout.hpp"
#include "random.hpp"

#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

namespace support {

// The bytes between and around its elements are canaries.
class untyped_operand {
 public:
  untyped_operand(random& rng, layout elements, std::size_t element_size);

  // The place of each element, for every index of a shape that the tensor broadcasts to.
  [[nodiscard]] std::vector<std::byte*> places(const indices& whole) const;
  [[nodiscard]] bool has_all_canaries() const;

  layout where;

 protected:
  std::size_t size_;
  guarded_memory memory_;
  std::byte* origin_ = nullptr;
};

template <class T>
class operand : public untyped_operand {
 public:
  // Its elements are whole numbers from `low` to `high`.
  [[gnu::noinline]] operand(random& rng, const layout& elements, int low = 0, int high = 100)
      : untyped_operand{rng, elements, sizeof(T)} {
    for (std::byte* const place : places(where.shape)) {
      const auto value = static_cast<T>(static_cast<float>(rng.between(low, high)));
      std::memcpy(place, &value, sizeof(T));
    }
  }

  [[nodiscard, gnu::noinline]] auto view(const auto&... format) const {
    return lanewise::strided_view(reinterpret_cast<T*>(origin_), where.shape, where.strides,
                                  format...);
  }

  [[nodiscard, gnu::noinline]] std::vector<double> values(const indices& whole) const {
    std::vector<double> found;
    for (const std::byte* const place : places(whole)) {
      T value;
      std::memcpy(&value, place, sizeof(T));
      found.push_back(static_cast<std::conditional_t<sizeof(T) == 8, double, float>>(value));
    }
    return found;
  }
};

// A layout that broadcasts to `whole`: it may lack leading axes, and have extents of 1.
layout random_broadcast(random& rng, const indices& whole);

}  // namespace support
