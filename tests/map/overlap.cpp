// Which inputs and outputs may share memory.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/guarded_memory.hpp"
#include "support/make_job.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

namespace support::overlap_tests {

// A view of int16 or int32 in one shared buffer.
struct placed {
  layout where;
  std::int64_t first;
  std::int64_t size;

  [[nodiscard]] indices addresses() const {
    indices result = where.offsets();
    for (std::int64_t& at : result) at = (first + at) * size;
    return result;
  }

  [[nodiscard]] std::set<std::int64_t> bytes() const {
    std::set<std::int64_t> result;
    for (const std::int64_t at : addresses()) {
      for (std::int64_t i = 0; i < size; ++i) result.insert(at + i);
    }
    return result;
  }
};

// Runs a job within one buffer. Whatever the verdict, the buffer must be right afterwards.
bool is_accepted(const job& j, const placed& in, const placed& out, std::size_t buffer_bytes) {
  INFO("from " << in.where.name() << " at " << in.first << " to " << out.where.name() << " at "
               << out.first);
  random rng{19};
  std::vector<std::byte> memory = random_elements(rng, {encoding::opaque, 1}, buffer_bytes);
  std::vector<std::byte> expected = memory;
  const std::vector<std::byte> before = memory;
  const lw::status s = j.call(j.op, {memory.data() + in.first * in.size, in.where, j.in},
                              {memory.data() + out.first * out.size, out.where, j.out}, {});
  if (s.ok()) {
    const indices from = in.addresses();
    const indices to = out.addresses();
    for (std::size_t i = 0; i < from.size(); ++i) {
      const std::int64_t x = j.in.load_integer(before.data() + from[i]);
      j.out.store_saturated(j.model.exact == nullptr ? x : -x, expected.data() + to[i]);
    }
  } else {
    check_error(s, lw::errc::overlap, {"overlap"});
  }
  if (memory != expected) FAIL((s.ok() ? "wrong results" : "a failed call wrote"));
  return s.ok();
}

std::vector<job> jobs() {
  return {apply_job<std::int16_t>(lw::neg, neg_model), copy_job<std::int16_t>(),
          apply_job<std::int16_t, std::int32_t>(lw::neg, neg_model),
          apply_job<std::int32_t, std::int16_t>(lw::neg, neg_model)};
}

TEST_CASE("views that share a byte are refused, unless they are in place", "[engine]") {
  random rng{20};
  int accepted = 0;
  int refused = 0;
  for (const job& j : jobs()) {
    for (int round = 0; round < 600; ++round) {
      indices shape(rng.pick<std::size_t>({0, 1, 1, 2, 2, 3}));
      for (std::int64_t& extent : shape) extent = rng.between(1, 4);
      const auto anywhere = [&](std::size_t element_size) {
        const auto size = static_cast<std::int64_t>(element_size);
        placed p{{shape, shape}, 512 / size + rng.between(-6, 6), size};
        for (std::int64_t& stride : p.where.strides) stride = rng.between(-12, 12);
        return p;
      };
      const placed in = anywhere(j.in.size);
      placed out = anywhere(j.out.size);
      if (rng.one_in(3)) out.where = in.where;
      if (rng.one_in(6)) out.first = in.first * in.size / out.size;

      const std::set<std::int64_t> written = out.bytes();
      const bool overlaps_itself = std::ssize(written) != std::ssize(out.addresses()) * out.size;
      const bool in_place = in.size == out.size && in.addresses() == out.addresses();
      const bool shared =
          std::ranges::any_of(in.bytes(), [&](auto at) { return written.contains(at); });
      const bool ok = is_accepted(j, in, out, 1024);
      if (ok && (overlaps_itself || (shared && !in_place))) {
        FAIL("accepted " << in.where.name() << " at " << in.first << " to " << out.where.name()
                         << " at " << out.first);
      }
      ++(ok ? accepted : refused);
    }
  }
  CHECK(accepted > 500);
  CHECK(refused > 500);
}

TEST_CASE("slices that keep to separate ranges of one axis are accepted", "[engine]") {
  random rng{21};
  for (int round = 0; round < 600; ++round) {
    indices shape = random_shape(rng, rng.pick({20, 300}));
    if (shape.empty() || shape.size() > 4 || std::ranges::count(shape, 0) != 0) continue;
    const std::size_t split = rng.bits() % shape.size();

    // Each side picks its own start, step and direction within its room on each axis.
    indices room = shape;
    for (std::int64_t& extent : room) extent = extent * rng.pick({1, 1, 2, 3}) + rng.between(0, 2);
    indices whole = room;
    whole[split] *= 2;
    const layout parent = dense(whole);
    const auto cut = [&](std::int64_t half) {
      placed p{{shape, parent.strides}, half * room[split] * parent.strides[split], 2};
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t step = rng.between(1, room[axis] / shape[axis]);
        const std::int64_t reach = (shape[axis] - 1) * step;
        const bool backwards = rng.one_in(3);
        p.first += (rng.between(0, room[axis] - 1 - reach) + (backwards ? reach : 0)) *
                   parent.strides[axis];
        p.where.strides[axis] *= backwards ? -step : step;
      }
      return p;
    };
    const placed in = cut(round % 2);
    const placed out = cut(1 - round % 2);
    const auto bytes = static_cast<std::size_t>(2 * whole[0] * parent.strides[0]);
    INFO(parent.name() << ": " << in.where.name() << " to " << out.where.name());
    REQUIRE(is_accepted(jobs()[rng.bits() % 2], in, out, bytes));
  }
}

TEST_CASE("so are the halves of a large tensor's last axis, with unequal steps", "[engine]") {
  const indices shape{40, 50, 30, 2};
  const layout parent = dense({120, 150, 90, 5});
  const auto stepped = [&](const indices& steps, std::int64_t first) {
    placed p{{shape, parent.strides}, first, 2};
    for (std::size_t axis = 0; axis < steps.size(); ++axis) p.where.strides[axis] *= steps[axis];
    return p;
  };
  CHECK(is_accepted(jobs()[0], stepped({2, 3, 1}, 0), stepped({3, 2, 3}, 3),
                    2UL * 120 * 150 * 90 * 5));
}

TEST_CASE("views too intricate to decide are refused", "[engine]") {
  const guarded_memory memory{std::size_t{1} << 28};  // never touched
  auto* const middle = reinterpret_cast<std::uint8_t*>(memory.begin() + memory.size() / 2);
  random rng{22};
  int undecided = 0;
  for (int round = 0; round < 20; ++round) {
    const auto draw = [&] { return rng.between(100'000, 1'000'000); };
    const lw::shape extents{12, 12, 12, 12};
    const lw::strides from{draw(), draw(), draw(), draw()};
    const lw::strides to{2'000'003, 150'001, 11'003, 811};
    // Element [6, 6, 6, 6] of each is the same byte.
    const auto around_middle = [&](const lw::strides& steps) {
      return lw::strided_view(middle - 6 * (steps[0] + steps[1] + steps[2] + steps[3]), extents,
                              steps);
    };
    const lw::status s = lw::copy(around_middle(from), around_middle(to));
    REQUIRE(s.code() == lw::errc::overlap);
    undecided += s.message().find("too intricate to decide") != std::string::npos ? 1 : 0;
  }
  CHECK(undecided > 0);
}

TEST_CASE("stepped slices of different channels are accepted", "[engine]") {
  const indices shape{4000, 333, 1};
  const guarded_memory memory{std::size_t{8000} * 2000};
  auto* const bytes = reinterpret_cast<std::uint8_t*>(memory.begin());
  require_ok(lw::copy(lw::strided_view(bytes, shape, {4000, 6, 1}),
                      lw::strided_view(bytes + 1, shape, {2000, 3, 1})));
}

}  // namespace support::overlap_tests
