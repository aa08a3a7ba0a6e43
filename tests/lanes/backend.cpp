// The concepts refuse a back end that lacks a member, and the manual's list of members is enough.
#include <lanewise/lanewise.hpp>

#include <cstddef>

namespace support::backend_tests {

namespace detail = lanewise::detail;
using lanewise::native;

struct without_sqrt : native {
  static void sqrt() = delete;
};
struct with_an_empty_promise : lanewise::scalar {
  static constexpr int estimate_bits = 12;
};
struct without_stream : native {
  static void stream() = delete;
};

static_assert(detail::any_backend<native> && !detail::any_backend<int>);
static_assert(detail::vector_backend<native> == (native::width > 1));
static_assert(detail::double_backend<native::for_doubles>);
static_assert(!detail::any_backend<without_sqrt> && !detail::any_backend<with_an_empty_promise>);
static_assert(!detail::can_stream<without_stream>);

#ifndef LANEWISE_SCALAR_ONLY
// As "Adding an ISA" in docs/architecture.md.
struct least : detail::xsimd_backend<native::f32::arch_type> {
  static constexpr const char* name = "least";
  static f32 fma(f32, f32, f32);
  static f32 fnma(f32, f32, f32);
  static f32 div(f32, f32);
  static f32 sqrt(f32);
  template <class Stored>
  static int_group widen(const std::byte*);
  template <class Stored>
  static packed<Stored> narrow(const int_group&);
  static detail::register_group<i32, 2> unzip(i32, i32);
  static f32 lesser_of(f32, f32);
  static f32 greater_of(f32, f32);
  using xsimd_backend::greater_of;
  using xsimd_backend::lesser_of;
};
static_assert(detail::vector_backend<least>);
#endif

}  // namespace support::backend_tests
