// A call that is given bad input names the cause, and writes nothing.
#include "support/catch.hpp"
#include "support/check_error.hpp"

#include <lanewise/lanewise.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <source_location>
#include <vector>

namespace support::bad_input_tests {

namespace lw = lanewise;
using lw::errc;

struct buffers {
  std::vector<float> x = std::vector<float>(600, 1);
  std::vector<float> y = std::vector<float>(600, 2);
  std::vector<std::int8_t> q = std::vector<std::int8_t>(600, 3);

  template <class In, class Out>
  [[gnu::noinline]] void check_refused(
      const In& in, const Out& out, errc code, std::initializer_list<const char*> words,
      const lw::part& which = {}, std::source_location where = std::source_location::current()) {
    check_error(lw::apply(lw::neg, in, out, which), code, words, where);
    check_error(lw::copy(in, out, which), code, words, where);
    check_untouched(where);
  }

  void check_untouched(std::source_location where) const {
    CAPTURE(where.line());
    const buffers fresh;
    CHECK((x == fresh.x && y == fresh.y && q == fresh.q));
  }
};

TEST_CASE_METHOD(buffers, "shapes that differ", "[engine]") {
  check_refused(lw::view(x, {2, 3}), lw::view(y, {2, 4}), errc::shape_mismatch,
                {"axis 1", "3", "4"});
  check_refused(lw::view(x, {2, 3}), lw::view(y, {6}), errc::shape_mismatch, {"rank 2", "rank 1"});
  check_refused(lw::view(x, {1}), lw::view(y, lw::shape{}), errc::shape_mismatch, {"rank 0"});
  check_refused(lw::view(x, {0, 3}), lw::view(y, {0, 4}), errc::shape_mismatch, {"axis 1"});
}

TEST_CASE_METHOD(buffers, "a view's error comes back from either side", "[engine]") {
  const auto short_range = lw::view(x, {601});
  const auto step_zero = lw::slice(lw::view(y), {{0, 5, 0}});
  check_refused(short_range, lw::view(y), errc::buffer_too_small, {"600", "601"});
  check_refused(lw::view(x), step_zero, errc::invalid_slice, {"step 0"});
  check_refused(lw::view(x, {0}), step_zero, errc::invalid_slice, {"step 0"});
  check_refused(short_range, step_zero, errc::buffer_too_small, {});
}

TEST_CASE_METHOD(buffers, "overlap", "[engine]") {
  const auto v = lw::view(x);
  check_refused(lw::slice(v, {{0, 10}}), lw::slice(v, {{9, 19}}), errc::overlap, {"overlap", "36"});
  check_refused(lw::slice(v, {{{}, {}, -1}}), v, errc::overlap, {"overlap"});
  check_refused(v, lw::strided_view(y.data(), {600}, {0}), errc::overlap, {"itself", "axis 0"});
  check_refused(lw::view(x, {3, 3}), lw::strided_view(y.data(), {3, 3}, {2, 1}), errc::overlap,
                {"itself"});
  check_refused(lw::view_as<std::int8_t>(x.data(), {600}, lw::quantization{}), v, errc::overlap,
                {});
}

TEST_CASE_METHOD(buffers, "a part that does not exist", "[engine]") {
  check_refused(lw::view(x), lw::view(y), errc::invalid_argument, {"part 4 of 4"}, {4, 4});
  check_refused(lw::view(x), lw::view(y), errc::invalid_argument, {"part -1 of 4"}, {-1, 4});
  check_refused(lw::view(q, lw::quantization{}), lw::view(y), errc::invalid_argument,
                {"part 0 of 0"}, {0, 0});
}

TEST_CASE_METHOD(buffers, "a bad scale or zero point", "[engine]") {
  struct row {
    lw::quantization bad;
    const char* words;
  };
  const row rows[] = {
      {{0.0f}, "scale is 0"},         {{-0.5f}, "scale is -0.5"},
      {{NAN}, "scale is NaN"},        {{INFINITY}, "scale is inf"},
      {{1e-60}, "scale is 0"},        {{1, 128}, "zero point 128"},
      {{1, -129}, "zero point -129"}, {{1, 0x100000000}, "zero point 4294967296"},
      {{1, SIZE_MAX}, "zero point"},
  };
  for (const auto& [bad, words] : rows) {
    check_refused(lw::view(q, bad), lw::view(y), errc::invalid_quantization, {"input", words});
    check_refused(lw::view(x), lw::view(q, bad), errc::invalid_quantization, {"output", words});
  }
}

TEST_CASE_METHOD(buffers, "bad channels", "[engine]") {
  const float scales[] = {1, 2, 3};
  const float bad_scales[] = {1, 2, -3};
  const std::int32_t bad_zeros[] = {0, 200, 0};
  const std::int32_t two_zeros[] = {0, 0};
  struct row {
    lw::per_axis bad;
    const char* words;
  };
  const row rows[] = {
      {{0, bad_scales}, "scale of channel 2"},
      {{0, scales, bad_zeros}, "zero point of channel 1"},
      {{0, scales, two_zeros}, "2 zero points"},
      {{1, scales}, "3 scales"},
      {{2, scales}, "axis 2"},
      {{-3, scales}, "axis -3"},
  };
  for (const auto& [bad, words] : rows) {
    const auto channels = lw::view(q, {3, 200}, bad);
    check_refused(channels, lw::view(y, {3, 200}), errc::invalid_quantization, {words});
    check_refused(lw::view(x, {3, 200}), channels, errc::invalid_quantization, {words});
  }
}

TEST_CASE_METHOD(buffers, "an empty tensor is no error, even with null data", "[engine]") {
  const auto none = lw::view(static_cast<float*>(nullptr), {1, 0, 128});
  std::vector<float> cache(std::size_t{64} * 128);
  const auto empty = lw::slice_axis(lw::view(cache, {1, 64, 128}), 1, {64, INT64_MAX});
  require_ok(lw::apply(lw::neg, empty, none));
  require_ok(lw::apply(lw::neg, none, lw::view(y, {1, 0, 128})));
  require_ok(lw::copy(empty, lw::view(y, {1, 0, 128})));
  check_untouched(std::source_location::current());
}

}  // namespace support::bad_input_tests
