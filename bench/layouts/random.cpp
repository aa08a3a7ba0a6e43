// lanewise-layouts: draws ordinary layouts, times each beside a nested loop whose bounds and
// strides are known only at run time, and prints the worst.
#include "support/random.hpp"
#include "harness/arguments.hpp"
#include "harness/measure.hpp"
#include "layouts/versus_loop.hpp"

#include <array>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

using four = std::array<std::int64_t, 4>;

std::ostream& operator<<(std::ostream& out, const four& numbers) {
  return out << '[' << numbers[0] << ", " << numbers[1] << ", " << numbers[2] << ", " << numbers[3]
             << ']';
}

four draw_shape(support::random& random) {
  const auto elements = random.pick<std::int64_t>({4096, 32768, 32768, 262144, 262144, 4194304});
  four extents{1, 1, 1, 1};
  const auto first = random.pick<std::size_t>({0, 1, 1, 2, 2});
  const auto longest =
      static_cast<std::size_t>(random.between(static_cast<std::int64_t>(first), 3));
  std::int64_t left = elements;
  for (std::size_t axis = first; axis < 4; ++axis) {
    if (axis == longest) continue;
    extents[axis] = std::min(
        left / 4 + 1,
        random.pick<std::int64_t>({2, 3, 3, 4, 5, 7, 8, 12, 16, 24, 32, 56, 64, 80, 85, 128, 224}));
    left /= extents[axis];
  }
  extents[longest] = left + random.between(0, 2);
  return extents;
}

// A view of a dense tensor.
struct drawn_layout {
  four strides{};
  std::int64_t origin = 0;
  std::int64_t span = 1;

  // It makes so many changes: a permutation, a step, a crop, a mirror or, in an input, a broadcast.
  drawn_layout(support::random& random, const four& extents, std::int64_t changes, bool is_input) {
    std::array<std::size_t, 4> order{0, 1, 2, 3};
    four steps{1, 1, 1, 1};
    four margins{};
    for (; changes > 0; --changes) {
      const auto axis = random.pick<std::size_t>({1, 2, 2, 3, 3, 3});
      switch (random.between(0, is_input ? 5 : 2)) {
        case 0:
        case 1:
          std::rotate(order.begin() + random.between(1, 2), order.begin() + random.between(2, 3),
                      order.end());
          break;
        case 2:
          margins[axis] = random.pick<std::int64_t>({1, 2, extents[axis], 2 * extents[axis]});
          break;
        default:
          steps[axis] = random.pick<std::int64_t>({2, 2, 3, -1, -1, 0, 0});
      }
    }
    for (std::size_t i = 4; i-- > 0;) {
      const std::size_t axis = order[i];
      strides[axis] = span * steps[axis];
      if (steps[axis] < 0) origin += span * (extents[axis] - 1);
      if (steps[axis] != 0) span *= extents[axis] * std::abs(steps[axis]) + margins[axis];
    }
  }
};

template <class A, class Out, class Compute>
[[gnu::noinline]] void nested_loop(const four n, const A* __restrict a, const four as,
                                   const A* __restrict b, const four bs, Out* __restrict out,
                                   const four os, Compute compute) {
  for (std::int64_t i = 0; i < n[0]; ++i) {
    for (std::int64_t j = 0; j < n[1]; ++j) {
      for (std::int64_t k = 0; k < n[2]; ++k) {
        for (std::int64_t l = 0; l < n[3]; ++l) {
          const auto at = [&](const four& s) { return i * s[0] + j * s[1] + k * s[2] + l * s[3]; };
          out[at(os)] = compute(a[at(as)], b[at(bs)]);
        }
      }
    }
  }
}

// call(a, b, out) takes views, and compute(a, b) elements. Both may ignore b.
template <class A, class Out>
contest draw_operands(support::random& random, const char* work, bool uses_b, auto call,
                      auto compute) {
  const four n = draw_shape(random);
  const drawn_layout to{random, n, random.pick<std::int64_t>({0, 0, 0, 1}), false};
  const drawn_layout first{random, n, random.between(uses_b ? 0 : 1, 2), true};
  const drawn_layout second{random, n, uses_b ? random.between(1, 2) : 0, true};
  const auto a = uniform<A>(static_cast<std::size_t>(first.span), 0, 127);
  const auto b = uses_b ? uniform<A>(static_cast<std::size_t>(second.span), 0, 100) : a;
  const buffer<Out> out(static_cast<std::size_t>(to.span));
  const drawn_layout& other = uses_b ? second : first;
  const auto view = [&](const auto& data, const drawn_layout& l) {
    return lw::strided_view(data.data() + l.origin, n, l.strides);
  };
  std::ostringstream text;
  text << work << ' ' << n << ", strides " << first.strides;
  if (uses_b) text << " and " << second.strides;
  text << " to " << to.strides;
  return versus_loop(
      text.str(), out,
      [=, x = view(a, first), y = view(b, other), z = view(out, to)] { return call(x, y, z); },
      [=] {
        nested_loop(n, a.data() + first.origin, first.strides, b.data() + other.origin,
                    other.strides, out.data(), to.strides, compute);
      });
}

template <class A, class Out>
contest draw_copy(support::random& random, const char* work) {
  return draw_operands<A, Out>(
      random, work, false,
      [](const auto& a, const auto&, const auto& out) { return lw::copy(a, out); },
      [](A a, A) { return static_cast<Out>(a); });
}

contest draw(std::uint64_t seed) {
  support::random random{seed};
  switch (random.between(0, 9)) {
    case 0:
      return draw_copy<std::uint8_t, std::uint8_t>(random, "copy uint8");
    case 1:
      return draw_copy<std::int16_t, std::int16_t>(random, "copy int16");
    case 2:
      return draw_copy<float, float>(random, "copy float32");
    case 3:
      return draw_copy<double, double>(random, "copy float64");
    case 4:
      return draw_copy<std::uint8_t, float>(random, "uint8 to float32");
    case 5:
      return draw_copy<std::int16_t, float>(random, "int16 to float32");
    case 6:
      return draw_operands<float, std::uint8_t>(
          random, "float32 to uint8", false,
          [](const auto& a, const auto&, const auto& out) { return lw::copy(a, out); },
          [](float a, float) {
            return static_cast<std::uint8_t>(static_cast<int>(std::min(std::max(a, 0.0F), 255.0F)));
          });
    case 7:
      return draw_operands<float, float>(
          random, "relu float32", false,
          [](const auto& a, const auto&, const auto& out) { return lw::apply(lw::relu, a, out); },
          [](float a, float) { return std::max(a, 0.0F); });
    default:
      return draw_operands<float, float>(
          random, "add float32", true,
          [](const auto& a, const auto& b, const auto& out) {
            return lw::apply(lw::add, a, b, out);
          },
          [](float a, float b) { return a + b; });
  }
}

int run(arguments args) {
  const std::uint32_t first = args.positive("--seed", 1);
  const std::uint32_t count = args.positive("--count", 300);
  const std::uint32_t shown = args.positive("--worst", 20);
  run_settings().rounds = args.positive("--rounds", 3);
  if (!args.names().empty())
    throw std::invalid_argument("the options are --seed, --count, --worst and --rounds");
  std::vector<std::pair<double, std::string>> found;
  double log_sum = 0;
  for (std::uint64_t seed = first; seed < std::uint64_t{first} + count; ++seed) {
    const result r = measure({"", [seed] { return draw(seed); }});
    const std::string name = "seed " + std::to_string(seed) + ": " + r.description;
    if (r.timings[0].wrong) throw std::runtime_error("wrong output for " + name);
    found.emplace_back(r.timings[1].seconds / r.timings[0].seconds, name);
    log_sum += std::log(found.back().first);
  }
  std::ranges::sort(found);
  std::cout << std::fixed << std::setprecision(2) << "Our speed over the loop's, worst first:\n";
  for (std::size_t i = 0; i < std::min<std::size_t>(shown, count); ++i)
    std::cout << found[i].first << "  " << found[i].second << '\n';
  std::cout << count << " layouts: median " << found[count / 2].first << ", geometric mean "
            << std::exp(log_sum / count) << ", "
            << std::ranges::count_if(found, [](const auto& f) { return f.first < 0.8; })
            << " below 0.8\n";
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::cerr << "lanewise-layouts: " << error.what() << '\n';
    return 2;
  }
}
