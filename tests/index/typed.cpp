// Typed calls on each back end. Few formats show each way through the loops; workloads.cpp has all.
#include "index/cases.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/stack_depth.hpp"

#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <cstdint>

namespace index_test {
namespace {

template <class T, scaled How = scaled::no>
auto view_of(const test_tensor* t) {
  const auto make = [&](const auto&... format) {
    return lw::strided_view(reinterpret_cast<T*>(t->origin()), t->info.shape, t->info.strides,
                            format...);
  };
  if constexpr (How == scaled::no) {
    return make();
  } else {
    return make(*t->info.format.per_axis());
  }
}

template <class T, scaled In, class U, scaled Out, class I>
lw::status run_typed(const test_case& c, const lw::part& which) {
  const auto x = view_of<T, In>(c.tensors[0]);
  if (c.op == lw::index_op::cumsum) return lw::cumsum(x, view_of<U, Out>(c.tensors[1]), which);
  if (c.op == lw::index_op::top_k)
    return lw::top_k(x, view_of<U, Out>(c.tensors[1]), view_of<I>(c.tensors[2]), which);
  const auto ids = view_of<I>(c.tensors[1]);
  const auto out = view_of<U, Out>(c.tensors[2]);
  return c.op == lw::index_op::gather ? lw::gather(x, ids, out, c.axis, which)
                                      : lw::scatter(x, ids, out, c.axis, which);
}

constexpr auto run_on_floats = &run_typed<float, scaled::no, float, scaled::no, std::int32_t>;
constexpr auto run_on_bytes =
    &run_typed<std::int8_t, scaled::per_axis, lw::float16, scaled::no, std::int64_t>;

TEST_CASE("gather, scatter, top_k and cumsum agree with naive loops", "[index]") {
  using lw::data_type;
  support::random rng{20};
  for (int i = 0; i < 600; ++i) {
    const auto op = lw::index_op{i % 4};
    check_random_case(rng, op, {data_type::float32}, {data_type::float32}, data_type::int32,
                      run_on_floats);
    check_random_case(rng, op, {data_type::int8, scaled::per_axis}, {data_type::float16},
                      data_type::int64, run_on_bytes);
  }
}

TEST_CASE("gather, scatter, top_k and cumsum use no heap, and little stack", "[index]") {
  support::random rng{21};
  const auto measure = [](const test_case& c, const lw::part& which) {
    lw::status s;
    std::size_t allocations = 0;
    const std::ptrdiff_t depth = support::stack_depth([&] {
      const std::size_t count = support::allocation_count();
      s = run_on_bytes(c, which);
      allocations += support::allocation_count() - count;
    });
    CHECK(allocations == 0);
    if (support::has_small_frames) CHECK(depth <= (lw::native::width == 1 ? 8192 : 16384));
    return s;
  };
  for (int i = 0; i < 32; ++i) {
    check_random_case(rng, lw::index_op{i % 4}, {lw::data_type::int8, scaled::per_axis},
                      {lw::data_type::float16}, lw::data_type::int64, measure);
  }
}

}  // namespace
}  // namespace index_test
