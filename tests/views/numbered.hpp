// A tensor whose elements hold their own place, so that a view of it shows what it selects.
#pragma once

#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/layout.hpp"

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <initializer_list>
#include <source_location>

namespace support {

namespace lw = lanewise;

using numbered_view = lw::tensor_view<const std::int64_t>;

// Dense, of up to 100,000 elements.
[[gnu::noinline]] inline numbered_view numbered(const indices& shape) {
  static const indices numbers = dense({100000}).offsets();
  return lw::view(numbers, shape);
}

[[gnu::noinline]] inline void check_view(
    const numbered_view& v, const indices& shape, const indices& elements,
    std::source_location where = std::source_location::current()) {
  require_ok(v.status(), where);
  CAPTURE(where.line());
  REQUIRE(indices(v.shape().begin(), v.shape().end()) == shape);
  indices found(elements.size(), -1);
  require_ok(lw::copy(v, lw::view(found, shape)), where);
  REQUIRE(found == elements);
}

template <class View>
[[gnu::noinline]] void check_bad_view(
    const View& v, lw::errc code, std::initializer_list<const char*> words,
    std::source_location where = std::source_location::current()) {
  check_error(v.status(), code, words, where);
  CAPTURE(where.line());
  CHECK(v.shape().elements() == 0);
}

}  // namespace support
