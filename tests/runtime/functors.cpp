// Workloads made from a typed op or a lambda, against the descriptors that say the same.
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"

#include <memory>

namespace runtime_test {
namespace {

TEST_CASE("a functor gives the bits of its descriptor, in every type", "[functors]") {
  support::random random{11};
  lw::descriptor sum;
  while (sum.inputs() < lw::max_inputs) sum = sum.then(binary_op::add);
  const std::pair<functor, lw::descriptor> twins[] = {
      {functor::add_relu, lw::descriptor{binary_op::add}.then(unary_op::relu)},
      {functor::swiglu, lw::descriptor{unary_op::silu}.then(binary_op::mul)},
      {functor::sum_of_all, sum}};
  const std::vector<float> own_scales(131, 0.75f);
  for (const data_type type : every<data_type>()) {
    for (const auto& [which, what] : twins) {
      const lw::tensor_info out{type, {3, 131}};
      std::vector in(static_cast<std::size_t>(what.inputs()), out);
      in.back().shape = {3, 1};
      if (which == functor::sum_of_all)
        in[2] = {data_type::int8, {131}, lw::per_axis{0, own_scales}};
      std::vector<bytes> data;
      data.reserve(in.size());
      for (const lw::tensor_info& info : in) data.push_back(sample(info.type, 393, random));
      // Where double stands in for 64-bit integers, it takes only those that it holds.
      if (which != functor::add_relu && (type == data_type::int64 || type == data_type::uint64)) {
        for (bytes& own : data) {
          for (std::size_t i = 0; i < own.size(); ++i) own[i] = i % 8 < 3 ? own[i] : std::byte{0};
        }
      }
      const std::vector<std::span<const std::byte>> buffers(data.begin(), data.end());
      for (const backend& b : {native_backend, scalar_backend}) {
        bytes got(393 * lw::size_of(type));
        bytes wanted = got;
        require_ok(b.make(what, in, out, {}).execute(buffers, wanted));
        const lw::any_workload w = b.make_from(which, nullptr, in, {out}, {});
        for (int i = 0; i < 2; ++i) require_ok(w.execute(buffers, got, {i, 2}));
        check_same(lw::to_string(what) + ", " + lw::name_of(type), type, got, wanted);
      }
    }
  }
}

TEST_CASE("a functor with two outputs rotates interleaved pairs in place", "[functors]") {
  constexpr int pairs = 1000;
  const auto check = [&]<class T>(data_type type, T) {
    const auto half = [&](int offset) { return lw::tensor_info{type, {pairs}, {}, {2}, offset}; };
    const lw::tensor_info number{data_type::int8, {}};
    const auto w = native_backend.make_from(
        functor::rotate, nullptr, {half(0), half(1), number, number}, {half(0), half(1)}, {});
    std::vector<T> x, wanted;
    for (int i = 0; i < pairs; ++i) {
      x.insert(x.end(), {static_cast<T>(i), static_cast<T>(7)});
      wanted.insert(wanted.end(), {static_cast<T>(3 * i - 28), static_cast<T>(4 * i + 21)});
    }
    const auto all = std::as_writable_bytes(std::span{x});
    require_ok(w.execute({all, all, bytes{std::byte{3}}, bytes{std::byte{4}}}, {all, all}));
    CHECK((x == wanted));
  };
  check(data_type::float32, float{});
  check(data_type::float64, double{});
  check(data_type::int16, std::int16_t{});
}

TEST_CASE("the copies of a workload share its functor, and the last destroys it", "[functors]") {
  const auto limit = std::make_shared<const float>(2.5f);
  lw::any_workload copy;
  {
    const auto w = native_backend.make_from(functor::above_limit, limit, {{data_type::int8, {3}}},
                                            {{data_type::boolean, {3}}}, {});
    copy = w;
  }
  CHECK(limit.use_count() == 2);
  CHECK(result_of<std::uint8_t>(copy, std::vector<std::int8_t>{2, 3, -9}) ==
        std::vector<std::uint8_t>{0, 1, 0});
  copy = {};
  CHECK(limit.use_count() == 1);
}

}  // namespace
}  // namespace runtime_test
