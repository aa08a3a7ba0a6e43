// Reductions, softmax and the norms, whose bits must be the CPU's however the device divides them.
#include "reduce/digest.hpp"
#include "versus_cpu.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace opencl_tests::reductions {

using lw::binary_op;
using lw::reduce_descriptor;
using lw::reduce_op;
using lw::row_op;
using floats = std::vector<float>;

constexpr data_type f32 = data_type::float32;
constexpr float inf = std::numeric_limits<float>::infinity();

// Around the ends of a vector, of the accumulators, of a chunk, and of what one team takes. Each
// kernel takes seconds to build, so only the main kinds meet them all.
std::vector<std::int64_t> lengths(bool all) {
  if (all) return {1, 2, 3, 5, 16, 33, 64, 197, 512, 513, 4096, 8193, 40000};
  return {197, 1025};
}

void compare_rows(row_op how, const lw::tensor_info& x, std::int64_t axis, content values) {
  const lw::tensor_info out{x.type, x.shape};
  const lw::tensor_info last{x.type, {x.shape[x.shape.rank() - 1]}};
  if (how == row_op::softmax) compare(lw::softmax_descriptor{1, axis}, {x}, out, values);
  if (how == row_op::log_softmax) compare(lw::log_softmax_descriptor{2, axis}, {x}, out, values);
  if (how == row_op::rms_norm) compare(lw::rms_norm_descriptor{1e-5, axis}, {x, last}, out, values);
  if (how == row_op::layer_norm)
    compare(lw::layer_norm_descriptor{1e-5, axis}, {x, last, x}, out, values);
}

TEST_CASE("each reduction gives the CPU's bits, along rows and across them", "[reductions]") {
  for (const reduce_op how : all_of<reduce_op>()) {
    const data_type type = lw::detail::gives_index(how) ? data_type::int64 : f32;
    const bool is_main = how == reduce_op::sum || how == reduce_op::argmax;
    for (const std::int64_t length : lengths(is_main)) {
      CAPTURE(lw::name_of(how), length);
      compare(reduce_descriptor{how}, {{f32, {3, length}}}, {type, {3, 1}}, content::ordinary);
      if (!is_main || length > 4096) continue;
      compare(reduce_descriptor{how}, {{f32, {length, 19}}}, {type, {1, 19}}, content::ordinary);
    }
    compare(reduce_descriptor{how}, {{f32, {3000, 5}}}, {type, {3000, 1}});
  }
}

TEST_CASE("softmax and the norms give the CPU's bits, along any axis", "[reductions]") {
  for (const row_op how : all_of<row_op>()) {
    const bool is_main = how == row_op::softmax || how == row_op::layer_norm;
    for (const std::int64_t length : lengths(is_main)) {
      CAPTURE(lw::name_of(how), length);
      compare_rows(how, {f32, {3, length}}, -1, content::ordinary);
      if (is_main && length <= 513) compare_rows(how, {f32, {2, length, 19}}, 1, content::ordinary);
    }
    compare_rows(how, {f32, {3000, 5}}, -1, content::hard);
  }
}

TEST_CASE("random layouts and sets of axes", "[reductions][oclgrind]") {
  support::random rng{41};
  const std::vector<float> scales{0.5f, 0.03f, 2};
  for (int i = 0; i < 30; ++i) {
    support::indices shape = support::random_shape(rng, 900);
    shape.resize(std::min<std::size_t>(shape.size(), 7));
    shape.push_back(3);
    const int last = static_cast<int>(shape.size()) - 1;
    support::indices kept = shape;
    for (std::int64_t& extent : kept) extent = rng.one_in(2) ? 1 : extent;
    const infos in{laid_out(data_type::float16, support::random_layout(rng, shape, true)),
                   {data_type::int8, {3}, lw::per_axis{0, scales}}};
    CAPTURE(i);
    const auto scaled = kept.back() == 3 ? lw::per_axis{last, scales}
                                         : lw::per_axis{last, std::span{scales}.first(1)};
    compare(reduce_descriptor{reduce_op::sum, binary_op::mul}, in,
            laid_out(data_type::int32, support::random_layout(rng, kept, false), scaled),
            content::ordinary);
    compare(lw::softmax_descriptor{1, rng.between(0, last), binary_op::add}, in,
            laid_out(f32, support::random_layout(rng, shape, false)), content::ordinary);
  }
  compare(reduce_descriptor{reduce_op::sum}, {{f32, {9, 2, 300}}}, {f32, {1, 2, 1}},
          content::ordinary);
}

TEST_CASE("reductions of integers are exact, and those of doubles keep their digits",
          "[reductions]") {
  const auto of = [](const reduce_descriptor& what, data_type in, data_type out, content values) {
    const infos rows(static_cast<std::size_t>(what.inputs()), {in, {3, 9000}});
    compare(what, rows, {out, {3, 1}}, values);
  };
  of(reduce_descriptor{reduce_op::sum}, data_type::int32, data_type::int64, content::hard);
  of(reduce_descriptor{reduce_op::mean}, data_type::int64, data_type::int64, content::hard);
  of(reduce_descriptor{reduce_op::mean}, data_type::int8, data_type::int8, content::ordinary);
  of(reduce_descriptor{reduce_op::minimum}, data_type::int64, data_type::int64, content::ordinary);
  of(reduce_descriptor{reduce_op::argmax}, data_type::uint8, data_type::int16, content::hard);
  of(reduce_descriptor{reduce_op::mean, binary_op::mul}, data_type::float64, data_type::float64,
     content::ordinary);
}

TEST_CASE("the bits do not depend on the size of a work-group", "[reductions][devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES, [](std::size_t* n) { *n = 7; });
  const ocl::context small{real};
  const lw::tensor_info x{f32, {2, 70001}};
  const lw::softmax_descriptor what;
  compare(lw::workload{what, x, x}, {small, what, x, x}, {x}, {x}, content::ordinary, small);
}

TEST_CASE("the digest of folds is the recorded one", "[reductions]") {
  const std::uint64_t found = support::folds::fold_digest(
      [](const auto& x, const auto& y) { require_ok(ocl::reduce(device(), lw::sum, x, y)); },
      [](row_op how, const auto& x, const auto& w, const auto& y) {
        require_ok(how == row_op::softmax       ? ocl::softmax(device(), x, y)
                   : how == row_op::log_softmax ? ocl::log_softmax(device(), x, y)
                   : how == row_op::rms_norm    ? ocl::rms_norm(device(), x, w, y, 0.25f)
                                                : ocl::layer_norm(device(), x, w, w, y, 0.25f));
      });
  CHECK(found == support::folds::recorded_fold_digest());
}

TEST_CASE("rows that other libraries have got wrong", "[reductions]") {
  floats masked(64, -inf);
  masked.insert(masked.end(), {1000, 1001});
  masked.resize(132, -inf);
  const auto rows = lw::view(masked, {2, 66});
  require_ok(ocl::softmax(device(), rows, rows));
  CHECK(std::abs(masked[64] - 0.268941432f) < 1e-7f);
  CHECK(std::abs(masked[65] - 0.731058598f) < 1e-7f);
  masked[64] = masked[65] = 0;
  CHECK(masked == floats(132, 0));

  const floats ties{1, 7, 7, 2, 1, NAN, 9, NAN, -0.0f, 0, -1, 0};
  std::vector<std::int64_t> places(3);
  require_ok(ocl::reduce(device(), lw::argmax, lw::view(ties, {3, 4}), lw::view(places, {3, 1})));
  CHECK(places == std::vector<std::int64_t>{1, 1, 0});
}

TEST_CASE("a large mean does not spoil a variance", "[reductions]") {
  floats x(1000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1e6f + static_cast<float>(i % 7) / 16;
  const float one[] = {1};
  floats y(x.size());
  floats expected(x.size());
  require_ok(ocl::layer_norm(device(), lw::view(x), lw::view(one), lw::view(one), lw::view(y), 0));
  require_ok(lw::layer_norm(lw::view(x), lw::view(one), lw::view(one), lw::view(expected), 0));
  CHECK(std::abs(y[6] - 2.503f) < 0.001f);
  CHECK(y == expected);
}

// Ordinary rows lie between the others, so that a work-group has both.
template <class T>
void check_scaled_rows(std::int64_t length, int stride, bool is_across,
                       const ocl::context& on = device()) {
  using limits = std::numeric_limits<T>;
  support::random rng{43};
  std::vector<T> x;
  for (int e = limits::min_exponent - limits::digits; e < limits::max_exponent; e += stride) {
    const bool is_flushed = !device().device().keeps_subnormals && e < limits::min_exponent + 8;
    for (const int own : {is_flushed ? 0 : e, 0}) {
      for (std::int64_t i = 0; i < length; ++i)
        x.push_back(std::ldexp(T{rng.with_exponent(-4, 0)}, own));
    }
  }
  const std::int64_t rows = std::ssize(x) / length;
  const lw::strides steps = is_across ? lw::strides{1, rows} : lw::strides{length, 1};
  std::vector<T> laid(x.size());
  const auto in = lw::strided_view(laid.data(), {rows, length}, steps);
  require_ok(lw::copy(lw::view(x, {rows, length}), in));
  std::vector<T> wanted(x.size());
  const auto out = lw::strided_view(wanted.data(), {rows, length}, steps);
  const std::vector<T> original = laid;
  const T one[] = {1};
  const T zero[] = {0};
  for (const int turn : {0, 1, 2}) {
    CAPTURE(length, turn);
    std::ranges::copy(original, laid.begin());
    const double epsilon = turn == 2 ? 1e-35 : 0;
    require_ok(turn == 0 ? lw::rms_norm(in, lw::view(one), out, 0)
                         : lw::layer_norm(in, lw::view(one), lw::view(zero), out, epsilon));
    require_ok(turn == 0 ? ocl::rms_norm(on, in, in, 0) : ocl::layer_norm(on, in, in, epsilon));
    const auto is_same = [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    CHECK(std::ranges::equal(laid, wanted, is_same));
  }
}

TEST_CASE("rows scaled by every power of two have the CPU's bits, in place", "[reductions]") {
  check_scaled_rows<float>(37, 1, false);
  check_scaled_rows<float>(600, 3, true);
  if (device().device().has_double) check_scaled_rows<double>(37, 1, false);

  // Rows of several segments, for which a GPU's kernels have a shortcut.
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<cl_device_type>(CL_DEVICE_TYPE,
                                 [](cl_device_type* t) { *t = CL_DEVICE_TYPE_GPU; });
  check_scaled_rows<float>(9000, 23, false, ocl::context{real});
}

TEST_CASE("rows and means that float32 cannot hold on the way", "[reductions][oclgrind]") {
  floats x{1e20f, -2e20f, 4e20f};
  require_ok(ocl::layer_norm(device(), lw::view(x), lw::view(x), 1e-5));
  CHECK(std::abs(x[0]) + std::abs(x[1] + 1.2247449f) + std::abs(x[2] - 1.2247449f) < 1e-6f);

  x = {2e38f, 3e38f, 1e38f};
  float mean = 0;
  require_ok(ocl::reduce(device(), lw::mean, lw::view(x), lw::view(&mean, lw::shape{})));
  CHECK(std::abs(mean / 2e38f - 1) < 2e-7f);

  const std::int32_t large[] = {-2000000001, -2000000003, -2000000007};
  std::int32_t whole = 0;
  require_ok(ocl::reduce(device(), lw::mean, lw::view(large), lw::view(&whole, lw::shape{})));
  CHECK(whole == -2000000003);

  const auto softmax = [](double beta, const floats& row, const lw::shape& extents) {
    return executed<float>({device(), lw::softmax_descriptor{beta}, {f32, extents}, {f32, extents}},
                           row, row.size());
  };
  CHECK(softmax(2, {3e38f, 0}, {2}) == floats{1, 0});
  CHECK(softmax(2, floats(4, -std::numeric_limits<float>::max()), {4}) == floats(4, 0.25f));
  CHECK(std::abs(softmax(0.3, {1e5f, 100001}, {2})[0] - 0.42555748f) < 1e-7f);
  CHECK(softmax(2, {-7}, {}) == floats{1});
}

TEST_CASE("empty sequences", "[reductions]") {
  for (const reduce_op how : {reduce_op::sum, reduce_op::mean, reduce_op::maximum}) {
    compare(reduce_descriptor{how}, {{f32, {3, 0}}}, {f32, {3, 1}});
    compare(reduce_descriptor{how}, {{f32, {0, 3}}}, {f32, {0, 1}});
  }
  compare(reduce_descriptor{reduce_op::minimum}, {{data_type::int64, {0}}},
          {data_type::int64, {1}});
  compare(lw::softmax_descriptor{}, {{f32, {3, 0}}}, {f32, {3, 0}});
  floats sum{1};
  require_ok(ocl::reduce(device(), lw::sum, lw::view(sum.data(), {0}), lw::view(sum)));
  CHECK((sum[0] == 0 && !std::signbit(sum[0])));
}

TEST_CASE("a wrong reduction is refused, and nothing is written", "[reductions][errors]") {
  const lw::tensor_info matrix{f32, {2, 300}};
  const lw::tensor_info column{f32, {2, 1}};
  const reduce_descriptor sum{reduce_op::sum};
  check_error(ocl::validate(device(), sum, matrix, {f32, {2, 2}}), errc::shape_mismatch,
              {"axis 1"});
  check_error(ocl::validate(device(), reduce_descriptor{reduce_op::argmax}, matrix,
                            {data_type::uint8, {2, 1}}),
              errc::overflow, {"too narrow"});
  check_error(ocl::validate(device(), lw::rms_norm_descriptor{-1}, {matrix, matrix}, matrix),
              errc::invalid_argument, {"epsilon"});
  check_error(ocl::validate(device(), sum, {f32, {1 << 20, 1 << 11}, {}, {1, 0}}, {f32, {1, 1}}),
              errc::unsupported, {"fewer than 2147483648"});

  floats ones(600, 1);
  const auto memory = upload(ones);
  const auto other = upload(ones);
  const ocl::workload w{
      device(), reduce_descriptor{reduce_op::sum, binary_op::mul}, {matrix, column}, column};
  check_error(w.enqueue({other.get(), memory.get()}, memory.get()), errc::overlap,
              {"second input"});
  CHECK(download<float>(memory, 600) == ones);
  check_error(ocl::reduce(device(), lw::sum, lw::view(ones), lw::view(ones.data(), {1})),
              errc::overlap, {"input"});
  CHECK(ones[0] == 1);
}

}  // namespace opencl_tests::reductions
