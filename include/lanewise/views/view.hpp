// The ways to make a view.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"
#include "tensor_view.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

struct default_format {};

// What may be given for a format.
template <class Given>
concept format_argument =
    std::same_as<Given, default_format> || std::same_as<Given, quantization> ||
    std::same_as<Given, per_axis> || requires { typename Given::storage; };

template <class M>
concept mdspan_like = requires(const M& m) {
  m.rank();
  m.extent(0);
  m.stride(0);
  requires std::is_pointer_v<std::remove_cvref_t<decltype(m.data_handle())>>;
};

template <class S, class Given>
LANEWISE_FOLDS auto format_for(const Given& given) {
  constexpr bool quantizes = std::same_as<Given, quantization> || std::same_as<Given, per_axis>;
  static_assert(!quantizes || narrow_integer<S>,
                "lanewise: only int8, uint8, int16, uint16 and int32 can be quantized");
  if constexpr (std::same_as<Given, default_format> || (quantizes && !narrow_integer<S>)) {
    return plain<S>{};
  } else if constexpr (std::same_as<Given, quantization>) {
    return quantized<S>{given};
  } else if constexpr (std::same_as<Given, per_axis>) {
    return quantized_per_axis<S>{};
  } else {
    return given;
  }
}

template <class View>
[[gnu::cold, gnu::noinline]] void refuse_memory(View& v, std::int64_t room) noexcept {
  const std::int64_t elements = view_access::layout_of(v).elements;
  view_access::fail_on(
      v, room < elements
             ? status{errc::buffer_too_small,
                      "a range of {} elements is too short for a shape of {}", room, elements}
             : status{errc::null_data, "the data of a view of {} elements is null", elements});
}

inline constexpr std::int64_t unknown_room = INT64_MAX;

// There is room for so many elements at `data`. The arguments after the format make a layout.
template <class T, class Given, class... Layout>
LANEWISE_FOLDS auto make_view(T* data, std::int64_t room, const Given& given,
                              const Layout&... layout) {
  auto v = view_access::make(data, format_for<storage_of<T>>(given), layout...);
  const std::int64_t elements = view_access::layout_of(v).elements;
  if (room < elements || (data == nullptr && elements != 0)) refuse_memory(v, room);
  if constexpr (per_axis_format<typename decltype(v)::format_type>) {
    static_assert(std::same_as<Given, per_axis>,
                  "lanewise: give a per_axis, so that its arrays can be checked against the shape");
    view_access::fail_on(v, bind_channels(given, v.shape(), view_access::format_of(v).channels));
  }
  return v;
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// Dense and row-major, over a pointer, or over a range, which must hold the shape's elements.
template <class Memory, detail::format_argument Format = detail::default_format>
[[nodiscard]] LANEWISE_FOLDS auto view(Memory&& memory, const shape& extents,
                                       const Format& format = {}) {
  if constexpr (std::is_pointer_v<std::remove_cvref_t<Memory>>) {
    return detail::make_view(memory, detail::unknown_room, format, extents, sizeof(*memory));
  } else if constexpr (!requires { std::ranges::data(memory); }) {
    static_assert(std::is_pointer_v<std::remove_cvref_t<Memory>>,
                  "lanewise: a view needs contiguous elements, which this range lacks. A "
                  "std::vector<bool> packs its bits: use an array of bool, or bytes");
    return tensor_view<float>{};  // so that no second error follows
  } else {
    static_assert(detail::borrowed_array<Memory>,
                  "lanewise: a view borrows a contiguous range, so it cannot be a temporary");
    auto* const data = std::ranges::data(memory);
    const std::int64_t size = detail::saturate_index(std::ranges::size(memory));
    return detail::make_view(data, size, format, extents, sizeof(*data));
  }
}

// Strides count elements. They may be negative, and zero on an input.
template <class T, detail::format_argument Format = detail::default_format>
[[nodiscard]] auto strided_view(T* data, const shape& extents, const strides& steps,
                                const Format& format = {}) {
  return detail::make_view(data, detail::unknown_room, format,
                           detail::strided_layout(extents, steps, sizeof(T)));
}

// A whole range as one axis, or an object like std::mdspan with its own extents and strides.
template <class Memory, detail::format_argument Format = detail::default_format>
[[nodiscard]] LANEWISE_FOLDS auto view(Memory&& memory, const Format& format = {}) {
  using M = std::remove_cvref_t<Memory>;
  if constexpr (detail::mdspan_like<M>) {
    shape extents;
    strides steps;
    if constexpr (!requires { requires M::rank() == 0; }) {
      for (decltype(memory.rank()) axis = 0; axis < memory.rank(); ++axis) {
        extents.push_back(memory.extent(axis));
        steps.push_back(memory.stride(axis));
      }
    }
    return lanewise::strided_view(memory.data_handle(), extents, steps, format);
  } else if constexpr (std::is_pointer_v<M>) {
    static_assert(!std::is_pointer_v<M>, "lanewise: a view of a pointer needs a shape");
    return lanewise::view(memory, shape{0}, format);  // so that no second error follows
  } else {
    return lanewise::view(static_cast<Memory&&>(memory), shape{std::ranges::size(memory)}, format);
  }
}

// For bytes, or another library's type with the same bits. Const memory gives a const view. As an
// input, it may have any alignment.
template <class T, class Memory, detail::format_argument Format = detail::default_format>
[[nodiscard]] auto view_as(Memory* data, const shape& extents, const Format& format = {}) {
  using element = std::conditional_t<std::is_const_v<Memory>, const T, T>;
  using untyped = std::conditional_t<std::is_const_v<Memory>, const void, void>;
  return detail::make_view(static_cast<element*>(static_cast<untyped*>(data)), detail::unknown_room,
                           format, extents, sizeof(T));
}

template <class T, detail::format_argument Format = detail::default_format>
[[nodiscard]] auto view_as(std::nullptr_t, const shape& extents, const Format& format = {}) {
  return lanewise::view_as<T>(static_cast<void*>(nullptr), extents, format);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
