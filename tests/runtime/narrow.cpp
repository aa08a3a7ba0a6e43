// Workloads that run on narrow lanes or on stored integers, against those of the scalar back end,
// which has only wide lanes and whose results the other files check.
#include "runtime/backends.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace runtime_test::narrow_tests {

using lw::binary_op;
using lw::data_type;
using lw::unary_op;

// No multiple of a block, with every pair of bytes.
constexpr std::int64_t count = 65536 + 37;

struct chain {
  lw::descriptor what;
  std::size_t inputs;
  bool writes_bool = false;
};

// Says how many elements differ, NaN aside. With a `last_length` of 1, the last input is one
// number.
int differences(const chain& c, data_type type, std::size_t size, const lw::quantization* q,
                std::int64_t elements, std::int64_t last_length) {
  const auto info = [&](std::int64_t length) {
    return q != nullptr ? lw::tensor_info{type, {length}, *q} : lw::tensor_info{type, {length}};
  };
  std::vector<lw::tensor_info> in(c.inputs, info(elements));
  if (c.inputs > 1) in.back() = info(last_length);
  const lw::tensor_info out =
      c.writes_bool ? lw::tensor_info{data_type::boolean, {elements}} : info(elements);
  const auto length = static_cast<std::size_t>(elements);
  support::random rng{5};
  std::vector<std::vector<std::uint16_t>> data(c.inputs, std::vector<std::uint16_t>(length));
  std::vector<std::span<const std::byte>> buffers;
  for (std::size_t k = 0; k < c.inputs; ++k) {
    const auto bytes = std::as_writable_bytes(std::span{data[k]});
    for (std::size_t i = 0; i < length; ++i) {
      const auto value =
          static_cast<std::uint32_t>(k == 0                               ? i * 251
                                     : k + size == 2 && elements == count ? i >> 8
                                                                          : rng.bits());
      std::memcpy(&bytes[i * size], &value, size);
    }
    buffers.emplace_back(bytes);
  }
  std::vector<std::uint16_t> got(length);
  std::vector<std::uint16_t> wanted(length);
  if (!native_backend.make(c.what, in, out, {})
           .execute(buffers, std::as_writable_bytes(std::span{got}))
           .ok() ||
      !lw::basic_workload<lw::scalar>{c.what, in, out}
           .execute(buffers, std::as_writable_bytes(std::span{wanted}))
           .ok()) {
    return -1;
  }
  const auto is_nan = [&](std::uint16_t bits) {
    return out.type == data_type::float16 && (bits & 0x7fff) > 0x7c00;
  };
  int wrong = 0;
  for (std::size_t i = 0; i < length; ++i)
    wrong += got[i] != wanted[i] && !(is_nan(got[i]) && is_nan(wanted[i]));
  return wrong;
}

TEST_CASE("workloads on narrow data give the results of wide lanes", "[runtime][narrow]") {
  using lw::descriptor;
  const lw::unary_descriptor limit{unary_op::clamp, 0, 300};
  const chain chains[] = {
      {binary_op::add, 2},
      {binary_op::sub, 2},
      {binary_op::mul, 2},
      {binary_op::squared_difference, 2},
      {binary_op::minimum, 2},
      {binary_op::maximum, 2},
      {binary_op::less, 2, true},
      {binary_op::not_equal, 2},
      {binary_op::sub, 2, true},
      {unary_op::abs, 1},
      {limit, 1},
      {descriptor{binary_op::mul}.then(limit), 2},
      {descriptor{unary_op::relu}.then(binary_op::sub).then(binary_op::maximum), 3},
      {descriptor{binary_op::sub}.then(unary_op::abs), 2},
      {descriptor{binary_op::add}.then(binary_op::greater), 3, true},
      {descriptor{binary_op::minimum}.then(binary_op::equal), 3, true},
  };
  const lw::quantization scales[] = {{0.037f, 100}, {1e37f, 3}};
  const struct {
    data_type type;
    std::size_t size;
    const lw::quantization* q;
  } formats[] = {{data_type::uint8, 1, nullptr},   {data_type::int8, 1, nullptr},
                 {data_type::int16, 2, nullptr},   {data_type::uint16, 2, nullptr},
                 {data_type::float16, 2, nullptr}, {data_type::uint8, 1, &scales[0]},
                 {data_type::int8, 1, &scales[0]}, {data_type::int8, 1, &scales[1]},
                 {data_type::int16, 2, &scales[0]}};
  int place = 0;
  for (const chain& c : chains) {
    for (const auto& [type, size, q] : formats) {
      // The kernels are those of typed calls, which meet every input. So one in 16 does here.
      const std::int64_t elements = place % 16 == 0 ? count : 1000 + place;
      ++place;
      CAPTURE(place);
      CHECK(differences(c, type, size, q, elements, elements) == 0);
      CHECK(differences(c, type, size, q, place, 1) == 0);
    }
  }
}

}  // namespace runtime_test::narrow_tests
