#include "numbered.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace support::slice_tests {

using lw::errc;

TEST_CASE("slices that other libraries have got wrong", "[views]") {
  // A size of -1 read as unsigned.
  check_view(lw::slice(numbered({6}), {2}, {-1}), {4}, {2, 3, 4, 5});
  // A negative stop, on the numbers 1 to 6.
  check_view(lw::slice(lw::slice(numbered({7}), {1}, {6}), {{1, -1}}), {4}, {2, 3, 4, 5});
  // A sentinel stop going backwards.
  check_view(lw::slice(numbered({4}), {{-1, INT64_MAX, -1}}), {0}, {});
  check_view(lw::slice(numbered({4}), {{-1, INT64_MIN, -1}}), {4}, {3, 2, 1, 0});
  // An empty slice.
  check_view(lw::slice_axis(numbered({1, 64, 128}), 1, {64, INT64_MAX}), {1, 0, 128}, {});
  // A high rank.
  indices boxes;
  for (std::int64_t box = 0; box < 300; ++box)
    boxes.insert(boxes.end(), {85 * box + 2, 85 * box + 3});
  check_view(lw::slice_axis(numbered({1, 3, 10, 10, 85}), -1, {2, 4}), {1, 3, 10, 10, 2}, boxes);
  // A bounds check that wraps.
  check_bad_view(lw::slice(numbered({6}), {2}, {INT64_MAX}), errc::out_of_bounds, {"axis 0"});
}

TEST_CASE("the spellings of a range", "[views]") {
  const numbered_view v = numbered({2, 3});
  check_view(lw::slice(v, {lw::all, {{}, {}, -1}}), {2, 3}, {2, 1, 0, 5, 4, 3});
  check_view(lw::slice(v, {{1, {}}}), {1, 3}, {3, 4, 5});
  check_view(lw::slice(v, {{{}, -1}, {0U, 3L, std::int8_t{2}}}), {1, 2}, {0, 2});
  check_view(lw::slice_axis(v, 1, {1, SIZE_MAX}), {2, 2}, {1, 2, 4, 5});
  check_view(lw::slice(v, {{{}, {}, INT64_MIN}, {{}, {}, INT64_MAX}}), {1, 1}, {3});
  check_view(lw::slice(numbered({}), std::span<const lw::range>{}), {}, {0});
}

TEST_CASE("a bad slice names the cause, and later slices keep that error", "[views]") {
  const numbered_view v = numbered({2, 6});
  check_bad_view(lw::slice(v, {0, 3}, {1, 4}), errc::out_of_bounds, {"axis 1", "3", "4", "6"});
  check_bad_view(lw::slice(v, {0, 7}, {1, -1}), errc::out_of_bounds, {"axis 1"});
  check_bad_view(lw::slice(v, {-1, 0}, {1, 1}), errc::out_of_bounds, {"axis 0"});
  check_bad_view(lw::slice(v, {0, 0}, {1, -2}), errc::out_of_bounds, {"axis 1"});
  check_bad_view(lw::slice(v, {0, 1}, {1, UINT64_MAX}), errc::out_of_bounds, {"axis 1"});
  check_bad_view(lw::slice(v, {0}, {1, 1}), errc::invalid_slice, {"rank 2", "1 begin"});
  check_bad_view(lw::slice(v, {lw::all, lw::all, lw::all}), errc::invalid_slice, {"3 ranges"});
  check_bad_view(lw::slice_axis(v, 2, lw::all), errc::out_of_bounds, {"axis 2", "rank 2"});
  check_bad_view(lw::slice_axis(v, -3, lw::all), errc::out_of_bounds, {"axis -3"});

  const numbered_view bad = lw::slice(v, {lw::all, {0, 1, 0}});
  for (const numbered_view& later :
       {bad, lw::slice(bad, {9}, {9}), lw::slice_axis(bad, 5, lw::all), lw::index_axis(bad, 0, 0),
        lw::reshape(bad, {0}), lw::permute(bad, {0})}) {
    check_bad_view(later, errc::invalid_slice, {"step 0", "axis 1"});
  }
}

// Python's rules, by trying each index in turn.
indices indices_in(const lw::range& r, std::int64_t extent) {
  const auto from_start = [&](std::int64_t i) { return i < 0 ? i + extent : i; };
  const auto is_before = [&](std::int64_t a, std::int64_t b) { return r.step > 0 ? a < b : a > b; };
  indices kept;
  for (std::int64_t n = 0; n < extent; ++n) {
    const std::int64_t i = r.step > 0 ? n : extent - 1 - n;
    if (!r.start.open && is_before(i, from_start(r.start.value))) continue;
    if (!r.stop.open && !is_before(i, from_start(r.stop.value))) continue;
    if (kept.empty() || i - kept.back() == r.step) kept.push_back(i);
  }
  return kept;
}

// For each axis, the indices of the original tensor that are left.
struct selection {
  indices strides;
  std::vector<indices> kept;

  explicit selection(const indices& shape) : strides{dense(shape).strides} {
    for (const std::int64_t extent : shape) kept.push_back(dense({extent}).offsets());
  }

  [[nodiscard]] std::int64_t extent(std::size_t axis) const { return std::ssize(kept[axis]); }

  void keep(std::size_t axis, const lw::range& r) {
    indices chosen = indices_in(r, extent(axis));
    for (std::int64_t& i : chosen) i = kept[axis][static_cast<std::size_t>(i)];
    kept[axis] = chosen;
  }

  void check(const numbered_view& v) const {
    indices shape;
    indices elements{0};
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
      shape.push_back(extent(axis));
      for (const std::int64_t outer : std::exchange(elements, {})) {
        for (const std::int64_t i : kept[axis]) elements.push_back(outer + i * strides[axis]);
      }
    }
    check_view(v, shape, elements);
  }
};

TEST_CASE("every small range of a short axis follows NumPy", "[views]") {
  std::vector<lw::range::bound> bounds{{}, INT64_MIN, INT64_MAX};
  for (int i = -7; i <= 7; ++i) bounds.emplace_back(i);
  for (const std::int64_t extent : {0, 1, 5}) {
    for (const std::int64_t step : indices{INT64_MIN, -5, -2, -1, 1, 3, 4, INT64_MAX}) {
      for (const lw::range::bound start : bounds) {
        for (const lw::range::bound stop : bounds) {
          const indices expected = indices_in({start, stop, step}, extent);
          check_view(lw::slice(numbered({extent}), {{start, stop, step}}), {std::ssize(expected)},
                     expected);
        }
      }
    }
  }
}

TEST_CASE("random slices of slices, in every form", "[views]") {
  random rng{22};
  const auto any_range = [&](std::int64_t extent) {
    const auto any_bound = [&] {
      return rng.one_in(3) ? lw::range::bound{rng.between(-extent - 2, extent + 2)}
                           : lw::range::bound{};
    };
    return lw::range{any_bound(), any_bound(), rng.pick({1, 1, 1, -1, 2, -2, 3})};
  };
  for (int round = 0; round < 1000; ++round) {
    const indices shape = random_shape(rng, 1500);
    numbered_view v = numbered(shape);
    selection expected{shape};
    for (int cut = 0; cut < 3; ++cut) {
      const std::int64_t form = rng.between(0, 2);
      if (form == 0) {
        std::vector<lw::range> ranges(rng.bits() % (shape.size() + 1));
        for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
          expected.keep(axis, ranges[axis] = any_range(expected.extent(axis)));
        }
        v = lw::slice(v, ranges);
      } else if (form == 1 && !shape.empty()) {
        const std::size_t axis = rng.bits() % shape.size();
        const lw::range r = any_range(expected.extent(axis));
        expected.keep(axis, r);
        v = lw::slice_axis(v, static_cast<int>(axis) - (rng.one_in(2) ? v.shape().rank() : 0), r);
      } else {
        indices begin;
        indices size;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
          const std::int64_t extent = expected.extent(axis);
          const std::int64_t first = rng.between(0, rng.one_in(20) ? extent : extent / 2);
          const std::int64_t stop = rng.between(std::min(first + 1, extent), extent);
          begin.push_back(first);
          size.push_back(stop == extent && rng.one_in(2) ? -1 : stop - first);
          expected.keep(axis, {first, stop});
        }
        v = lw::slice(v, begin, size);
      }
      expected.check(v);
    }
  }
}

}  // namespace support::slice_tests
