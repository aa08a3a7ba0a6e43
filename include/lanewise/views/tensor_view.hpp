// The caller's memory, described.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/bfloat16.hpp"
#include "../codecs/boolean.hpp"
#include "../codecs/float16.hpp"
#include "../codecs/float8.hpp"
#include "../codecs/float8_e8m0.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/format.hpp"
#include "../codecs/int64.hpp"
#include "../codecs/integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../codecs/unsigned.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"

namespace lanewise {
namespace detail {

struct view_access;

// _Float16, which is also std::float16_t, and __fp16. They are known by their bits, as no macro
// says reliably whether C++ has their names.
template <class T>
concept compilers_half =
    sizeof(T) == 2 && !std::is_class_v<T> && !std::is_union_v<T> && !std::is_enum_v<T> &&
    LANEWISE_FLAG(__ARM_FP16_FORMAT_ALTERNATIVE) == 0 &&
    requires { requires __builtin_bit_cast(std::uint16_t, static_cast<T>(1.0f)) == 0x3c00; };

// The type that an element is read and written as.
template <class T, class Element = std::remove_const_t<T>>
using storage_of = std::conditional_t<compilers_half<Element>, float16, Element>;

}  // namespace detail

// Made by view, strided_view and view_as. A view that was described wrongly keeps its error, and
// has no elements.
template <class T, class Format = plain<detail::storage_of<T>>>
class tensor_view {
  static_assert(std::is_trivially_copyable_v<T>, "lanewise: elements must be trivially copyable");
  static_assert(std::same_as<detail::storage_of<T>, detail::storage_of<typename Format::storage>>,
                "lanewise: the format's storage type must be the element type");

 public:
  using element_type = T;
  using format_type = Format;

  // An empty view, of shape {0}.
  LANEWISE_SHARED tensor_view() noexcept
    requires std::default_initializable<Format>
      : data_{nullptr}, layout_{lanewise::status{}}, format_{} {}

  template <class Mutable>
    requires std::same_as<const Mutable, T> && (!std::is_const_v<Mutable>)
  LANEWISE_SHARED tensor_view(const tensor_view<Mutable, Format>& other) noexcept
      : data_{other.data_}, layout_{other.layout_}, format_{other.format_} {}

  // The element whose indices are all 0.
  [[nodiscard]] LANEWISE_SHARED T* data() const noexcept { return data_; }
  [[nodiscard]] LANEWISE_SHARED const lanewise::shape& shape() const noexcept {
    return layout_.extents;
  }
  [[nodiscard]] LANEWISE_SHARED const lanewise::strides& strides() const noexcept {
    return layout_.steps;
  }
  [[nodiscard]] LANEWISE_SHARED const Format& format() const noexcept { return format_; }
  [[nodiscard]] LANEWISE_SHARED const lanewise::status& status() const noexcept {
    return layout_.error;
  }

  // The stored element, with one index for each axis. Unchecked, like std::span's.
  template <detail::integer... I>
  LANEWISE_SHARED T& operator()(I... indices) const noexcept {
    [[maybe_unused]] int axis = 0;
    std::int64_t offset = 0;
    ((offset += static_cast<std::int64_t>(indices) * layout_.steps[axis++]), ...);
    return data_[offset];
  }

  // The element's address, or null if the indices are out of bounds or not one for each axis.
  [[nodiscard]] LANEWISE_SHARED T* find(const index_list& indices) const noexcept {
    if (indices.length() != shape().rank() || layout_.elements == 0) return nullptr;
    std::int64_t offset = 0;
    for (int axis = 0; axis < indices.rank(); ++axis) {
      if (indices[axis] < 0 || indices[axis] >= shape()[axis]) return nullptr;
      offset += indices[axis] * layout_.steps[axis];
    }
    return data_ + offset;
  }

 private:
  template <class, class>
  friend class tensor_view;
  friend struct detail::view_access;

  // The arguments after the format make the layout, in place.
  template <class... Layout>
  LANEWISE_SHARED tensor_view(T* data, const Format& format, const Layout&... layout)
      : data_{data}, layout_{layout...}, format_{format} {}

  T* data_;
  detail::layout layout_;
  [[no_unique_address]] Format format_;
};

namespace detail {

struct view_access {
  template <class T, class Format, class... Layout>
  LANEWISE_SHARED static tensor_view<T, Format> make(T* data, const Format& format,
                                                     const Layout&... layout) {
    return {data, format, layout...};
  }

  template <class View>
  LANEWISE_SHARED static auto& layout_of(View& v) noexcept {
    return v.layout_;
  }

  template <class View>
  LANEWISE_SHARED static auto& format_of(View& v) noexcept {
    return v.format_;
  }

  template <class View>
  LANEWISE_SHARED static void advance(View& v, std::int64_t offset) noexcept {
    v.data_ += offset;
  }

  // Keeps the view's first error.
  template <class View>
  LANEWISE_SHARED static void fail_on(View& v, const status& cause) noexcept {
    if (!cause.ok() && v.status().ok()) [[unlikely]] {
      v.data_ = nullptr;
      v.layout_ = layout{cause};
    }
  }
};

}  // namespace detail
}  // namespace lanewise
