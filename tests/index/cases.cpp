#include "index/cases.hpp"

#include "support/catch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace index_test {
namespace {

using lw::data_type;
using support::indices;

support::format_model model_of(data_type type) {
  using support::encoding;
  const std::size_t size = lw::size_of(type);
  if (type == data_type::bfloat16) return {encoding::bfloat, size};
  if (type <= data_type::float64) return {encoding::ieee, size};
  return {lw::name_of(type)[0] == 'u' ? encoding::unsigned_integer : encoding::signed_integer,
          size};
}

std::int64_t count_of(const indices& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>{});
}

// Calls visit(at) for each index of a shape, in row-major order.
void each_index(const indices& shape, const std::function<void(const indices&)>& visit) {
  indices at(shape.size());
  for (std::int64_t left = count_of(shape); left != 0; --left) {
    visit(at);
    for (std::size_t axis = at.size(); axis-- != 0; at[axis] = 0) {
      if (++at[axis] != shape[axis]) break;
    }
  }
}

// Axes of extent 1 are broadcast.
std::byte* place_of(const test_tensor& t, const indices& at) {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < at.size(); ++axis)
    offset += t.where.shape[axis] == 1 ? 0 : at[axis] * t.where.strides[axis];
  return t.origin() + offset * static_cast<std::int64_t>(t.model.size);
}

std::size_t channel_of(const test_tensor& t, const indices& at) {
  const auto axis = static_cast<std::size_t>(t.model.axis);
  return t.model.axis < 0 || t.where.shape[axis] == 1 ? 0 : static_cast<std::size_t>(at[axis]);
}

double value_at(const test_tensor& t, const indices& at) {
  return t.model.decode(place_of(t, at), channel_of(t, at), true);
}

// Rising, falling, constant, of few values or of many, and with special ones if they are wanted.
void fill_values(support::random& rng, const test_tensor& t, bool has_fractions, bool is_special) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::int64_t pattern = rng.between(0, 6);
  // The ends of the wide integers are for edges.cpp: a double does not hold them all.
  is_special &= !t.model.is_integer() || t.model.size < 4;
  double place = 0;
  each_index(t.where.shape, [&](const indices& at) {
    const auto drawn =
        static_cast<double>(pattern == 3 ? rng.between(-1, 1) : rng.between(-500, 500));
    double value = pattern == 0 ? ++place : pattern == 1 ? --place : pattern == 2 ? 3 : drawn / 4;
    if (pattern == 4 && has_fractions) value = rng.with_exponent(-20, 6);
    if (pattern >= 5 && is_special && rng.one_in(20))
      value = rng.pick({nan, -nan, infinity, -infinity, 0.0, -0.0});
    t.model.encode(value, channel_of(t, at), place_of(t, at));
  });
}

// What an output's buffer should hold.
class expectation {
 public:
  explicit expectation(const test_tensor& t) : t_{t}, bytes_(t.buffer.begin(), t.buffer.end()) {}

  void set(const indices& at, double value) {
    t_.model.encode(value, channel_of(t_, at), own(place_of(t_, at)));
  }

  [[nodiscard]] bool is_met() {
    bool same = true;
    each_index(t_.where.shape, [&](const indices& at) {
      const std::byte* const place = place_of(t_, at);
      same &= std::memcmp(place, own(place), t_.model.size) == 0 ||
              (std::isnan(value_at(t_, at)) && std::isnan(t_.model.decode(own(place), 0, true)));
    });
    return same && t_.has_all_canaries();
  }

 private:
  std::byte* own(const std::byte* place) { return bytes_.data() + (place - t_.buffer.data()); }

  const test_tensor& t_;
  std::vector<std::byte> bytes_;
};

std::string name_of(const test_case& c) {
  std::string text = lw::detail::index_op_names[static_cast<int>(c.op)];
  text += " along " + std::to_string(c.axis);
  for (const test_tensor* t : c.tensors)
    text += t == nullptr ? "" : "; " + t->model.name() + " " + t->where.name();
  return text;
}

// In a random number of parts, in a random order.
void run_and_check(support::random& rng, const test_case& c, const runner& run,
                   std::initializer_list<expectation*> outputs) {
  const auto parts = rng.pick<std::size_t>({1, 1, 2, 3, 7});
  for (const std::int64_t index : support::random_order(rng, parts)) {
    const lw::status s = run(c, {index, parts});
    if (!s.ok()) FAIL(name_of(c) << ": " << s.message());
  }
  const bool is_right = std::ranges::all_of(outputs, &expectation::is_met);
  INFO((is_right ? "" : name_of(c)) << " in " << parts << " parts");
  REQUIRE(is_right);
}

void check_pick(support::random& rng, lw::index_op op, format_choice x_format,
                format_choice out_format, data_type index_type, const runner& run) {
  const bool scatters = op == lw::index_op::scatter;
  indices listed = support::random_shape(rng, 700);
  if (listed.empty()) listed = {rng.between(0, 3)};
  const auto rank = static_cast<std::int64_t>(listed.size());
  const auto axis = static_cast<std::size_t>(rng.between(0, rank - 1));
  const std::int64_t extent = rng.between(1, count_of(listed) > 20 * listed[axis] ? 5 : 127);
  indices picked = listed;
  picked[axis] = extent;
  indices index_shape = listed;
  indices x_shape = scatters ? listed : picked;
  const bool takes_rows = rng.one_in(2);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (i != axis && (takes_rows || rng.one_in(4))) index_shape[i] = 1;
    if ((i != axis || scatters) && rng.one_in(8)) x_shape[i] = 1;
  }
  const test_tensor x{rng, x_shape, x_format, true};
  const test_tensor ids{rng, index_shape, {index_type}, true};
  const test_tensor out{rng, scatters ? picked : listed, out_format, false};
  fill_values(rng, x, true, true);
  const std::int64_t lowest = ids.model.lowest() < 0 && rng.one_in(3) ? -extent : 0;
  each_index(index_shape, [&](const indices& at) {
    const std::int64_t index = rng.between(lowest, extent - 1);
    std::memcpy(place_of(ids, at), &index, ids.model.size);
  });

  expectation wanted{out};
  each_index(listed, [&](const indices& at) {
    indices other = at;
    other[axis] = (ids.model.load_integer(place_of(ids, at)) + extent) % extent;
    wanted.set(scatters ? other : at, value_at(x, scatters ? at : other));
  });
  const std::int64_t given = static_cast<std::int64_t>(axis) - (rng.one_in(2) ? rank : 0);
  run_and_check(rng, {op, given, {&x, &ids, &out}}, run, {&wanted});
}

// Calls visit(at) for each row, with 0 on the last axis.
void each_row(indices shape, const std::function<void(indices)>& visit) {
  shape.back() = 1;
  each_index(shape, visit);
}

void check_top_k(support::random& rng, format_choice x_format, format_choice out_format,
                 data_type index_type, const runner& run) {
  indices shape = support::random_shape(rng, rng.pick({1, 4, 12}));
  const std::int64_t most = lw::size_of(index_type) == 1 ? 128 : rng.pick({5, 70, 300, 1500});
  const std::int64_t length = rng.between(0, most);
  if (shape.size() == lw::max_rank) shape.pop_back();
  shape.push_back(length);
  indices top = shape;
  top.back() = rng.one_in(4)
                   ? length
                   : rng.between(0, std::min(length, rng.pick({9, 70, 400}) + std::int64_t{0}));
  const test_tensor x{rng, shape, x_format, true};
  const test_tensor values{rng, top, out_format, false};
  const test_tensor ids{rng, top, {index_type}, false};
  fill_values(rng, x, true, true);

  expectation wanted_values{values};
  expectation wanted_ids{ids};
  each_row(shape, [&](indices at) {
    std::vector<std::pair<double, double>> row;  // values and their indices
    for (std::int64_t& i = at.back(); i < length; ++i)
      row.emplace_back(value_at(x, at), static_cast<double>(i));
    std::ranges::sort(row, {}, [](const auto& e) {
      return std::tuple{!std::isnan(e.first), std::isnan(e.first) ? 0 : -e.first, e.second};
    });
    for (at.back() = 0; at.back() < top.back(); ++at.back()) {
      wanted_values.set(at, row[static_cast<std::size_t>(at.back())].first);
      wanted_ids.set(at, row[static_cast<std::size_t>(at.back())].second);
    }
  });
  run_and_check(rng, {lw::index_op::top_k, -1, {&x, &values, &ids}}, run,
                {&wanted_values, &wanted_ids});
}

void check_cumsum(support::random& rng, format_choice x_format, format_choice out_format,
                  const runner& run) {
  indices shape = support::random_shape(rng, 700);
  if (shape.empty()) shape = {rng.between(1000, 2200), 2};  // more columns than have sums at once
  const test_tensor x{rng, shape, x_format, true};
  const test_tensor apart{rng, shape, out_format, false};
  const bool in_place = x_format.type == out_format.type && x_format.how == out_format.how &&
                        std::ranges::count(x.where.strides, 0) == 0 && rng.one_in(2);
  const test_tensor& out = in_place ? x : apart;
  fill_values(rng, x, !out.model.is_integer(), rng.one_in(4));

  expectation wanted{out};
  each_row(shape, [&](indices at) {
    double sum = 0;
    for (std::int64_t& i = at.back(); i < shape.back(); ++i) {
      sum = i == 0 ? value_at(x, at) : sum + value_at(x, at);
      wanted.set(at, sum);
    }
  });
  run_and_check(rng, {lw::index_op::cumsum, -1, {&x, &out}}, run, {&wanted});
}

}  // namespace

test_tensor::test_tensor(support::random& rng, const indices& shape, format_choice format,
                         bool is_input)
    : untyped_operand{rng, support::random_layout(rng, shape, is_input), lw::size_of(format.type)},
      model{model_of(format.type)},
      info{format.type,
           shape,
           {},
           where.strides,
           (origin_ - memory_.begin()) / std::ptrdiff_t(size_)},
      buffer{memory_.begin(), memory_.size()} {
  if (format.how == scaled::no) return;
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (format.how == scaled::per_axis) model.axis = static_cast<int>(rng.between(0, rank - 1));
  const bool has_zero_points = format.how == scaled::whole || rng.one_in(2);
  const std::int64_t count = model.axis < 0 ? 1 : shape[static_cast<std::size_t>(model.axis)];
  for (std::int64_t i = 0; i < std::max<std::int64_t>(count, 1); ++i) {
    // Powers of two, by which float and double scale alike.
    model.scales.push_back(rng.pick({0.25f, 1.0f, 2.0f}));
    if (has_zero_points) model.zero_points.push_back(rng.pick({0, 5}));
  }
  if (model.axis < 0) {
    info.format = lw::quantization{model.scales[0], model.zero_points[0]};
  } else {
    info.format = lw::per_axis{model.axis, model.scales, model.zero_points};
  }
}

void check_random_case(support::random& rng, lw::index_op op, format_choice x, format_choice out,
                       data_type index_type, const runner& run) {
  if (op == lw::index_op::top_k) return check_top_k(rng, x, out, index_type, run);
  if (op == lw::index_op::cumsum) return check_cumsum(rng, x, out, run);
  check_pick(rng, op, x, out, index_type, run);
}

}  // namespace index_test
