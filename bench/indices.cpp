// index/: gather, scatter, top_k and cumsum, beside the loops that a user would write.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <vector>

// Clang takes a function inside libstdc++ 12's stable_sort for a use of ours.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace bench {
namespace {

namespace lw = lanewise;
using std::size_t;

// Unlike `uniform`, these never repeat, so that no branch predictor learns them.
buffer<float> random_values(size_t count) {
  const buffer<float> values(count);
  std::mt19937 random;
  std::normal_distribution<float> draw;
  std::ranges::generate(values.span(), [&] { return draw(random); });
  return values;
}

// All differ, so that a scatter can be checked.
template <class I>
buffer<I> random_indices(size_t count, size_t extent) {
  std::vector<I> all(extent);
  std::iota(all.begin(), all.end(), I{0});
  std::ranges::shuffle(all, std::mt19937{});
  const buffer<I> picked(count);
  std::copy_n(all.begin(), count, picked.data());
  return picked;
}

template <bool Scatters, class I>
[[gnu::noinline]] void pick_in_a_loop(const float* __restrict x, const I* __restrict ids,
                                      float* __restrict out, size_t count, size_t width) {
  const auto at = [&](size_t i, bool is_picked) {
    return is_picked ? static_cast<size_t>(ids[i]) : i;
  };
  if (width == 1) {
    for (size_t i = 0; i < count; ++i) out[at(i, Scatters)] = x[at(i, !Scatters)];
    return;
  }
  for (size_t i = 0; i < count; ++i)
    std::memcpy(out + at(i, Scatters) * width, x + at(i, !Scatters) * width, 4 * width);
}

template <bool Scatters, class I>
contest pick_contest(size_t count, size_t extent, size_t width) {
  const size_t x_rows = Scatters ? count : extent;
  const size_t out_rows = Scatters ? extent : count;
  const auto x = uniform<float>(x_rows * width, -1, 1);
  const auto ids = random_indices<I>(count, extent);
  const buffer<float> out(out_rows * width);
  const auto is_right = [=] {
    return holds_throughout(count * width, [&](size_t i) {
      const size_t picked = static_cast<size_t>(ids[i / width]) * width + i % width;
      return out[Scatters ? picked : i] == x[Scatters ? i : picked];
    });
  };
  contest c{with_commas(count) + " of float32 [" + with_commas(extent) + ", " + with_commas(width) +
                "], by int" + std::to_string(8 * sizeof(I)),
            count * width, out.bytes()};
  c.add("lanewise", role::ours, [=] {
     const auto from = lw::view(x.data(), {x_rows, width});
     const auto list = lw::view(ids.data(), {count, 1});
     const auto to = lw::view(out.data(), {out_rows, width});
     (void)(Scatters ? lw::scatter(from, list, to, 0) : lw::gather(from, list, to, 0));
   }).check = is_right;
  c.add("loop", role::yardstick, [=] {
     pick_in_a_loop<Scatters>(x.data(), ids.data(), out.data(), count, width);
   }).check = is_right;
  c.comparisons = {against("lanewise", "loop")};
  return c;
}

contest top_k_contest(size_t rows, size_t length, size_t k, bool rises = false) {
  const auto x = random_values(rows * length);
  if (rises) std::ranges::sort(x.span());
  const buffer<float> values(rows * k);
  const buffer<std::int32_t> ids(rows * k);
  const buffer<std::int32_t> order(length);
  const auto is_right = [=] {
    for (size_t row = 0; row < rows; ++row) {
      std::vector<float> sorted(&x[row * length], &x[row * length] + length);
      std::ranges::sort(sorted, std::greater{});
      for (size_t i = row * k; i < (row + 1) * k; ++i) {
        const float picked = x[row * length + static_cast<size_t>(ids[i])];
        if (values[i] != sorted[i - row * k] || picked != values[i]) return false;
      }
    }
    return true;
  };
  contest c{"the top " + with_commas(k) + " of float32 [" + with_commas(rows) + ", " +
                with_commas(length) + (rises ? "], rising" : "]"),
            rows * length, values.bytes()};
  c.add("lanewise", role::ours, [=] {
     (void)lw::top_k(lw::view(x.data(), {rows, length}), lw::view(values.data(), {rows, k}),
                     lw::view(ids.data(), {rows, k}));
   }).check = is_right;
  const char* const peer = k == length ? "std::stable_sort" : "std::partial_sort";
  c.add(peer, role::peer, [=] {
     std::int32_t* const first = order.data();
     for (size_t row = 0; row < rows; ++row) {
       const float* const in = &x[row * length];
       const auto precedes = [in](std::int32_t a, std::int32_t b) { return in[a] > in[b]; };
       std::iota(first, first + length, 0);
       if (k == length) std::stable_sort(first, first + length, precedes);
       if (k != length) std::partial_sort(first, first + k, first + length, precedes);
       for (size_t i = 0; i < k; ++i) values[row * k + i] = in[ids[row * k + i] = first[i]];
     }
   }).check = is_right;
  c.comparisons = {against("lanewise", peer)};
  return c;
}

[[gnu::noinline]] void sum_in_a_loop(const float* __restrict x, float* __restrict out,
                                     double* __restrict sums, size_t rows, size_t columns,
                                     bool down) {
  if (down) std::fill_n(sums, columns, 0);
  for (size_t row = 0; row < rows; ++row, x += columns, out += columns) {
    if (down) {
      for (size_t i = 0; i < columns; ++i) out[i] = static_cast<float>(sums[i] += x[i]);
      continue;
    }
    double sum = 0;
    for (size_t i = 0; i < columns; ++i) out[i] = static_cast<float>(sum += x[i]);
  }
}

contest cumsum_contest(size_t rows, size_t columns, bool down) {
  const auto x = uniform<float>(rows * columns, 0, 1);
  const buffer<float> out(rows * columns);
  const buffer<float> wanted(rows * columns);
  const buffer<double> sums(columns);
  sum_in_a_loop(x.data(), wanted.data(), sums.data(), rows, columns, down);
  const auto is_right = [=] { return std::ranges::equal(out.span(), wanted.span()); };
  contest c{"float32 [" + with_commas(rows) + ", " + with_commas(columns) + "], along axis " +
                (down ? "0" : "1"),
            rows * columns, out.bytes()};
  c.add("lanewise", role::ours, [=] {
     const auto view = [&](float* data) {
       return down ? lw::strided_view(data, {columns, rows}, {1, columns})
                   : lw::view(data, {rows, columns});
     };
     (void)lw::cumsum(view(x.data()), view(out.data()));
   }).check = is_right;
  c.add("loop", role::yardstick, [=] {
     sum_in_a_loop(x.data(), out.data(), sums.data(), rows, columns, down);
   }).check = is_right;
  c.comparisons = {against("lanewise", "loop")};
  return c;
}

template <bool Scatters>
void add_picks(suite& all, const std::string& name) {
  const auto add = [&](const char* which, auto make, size_t count, size_t extent, size_t width) {
    all.push_back({name + which, [=] { return make(count, extent, width); }});
  };
  add("-rows-1000", pick_contest<Scatters, std::int32_t>, 64, 1024, 1000);
  add("-rows-4096", pick_contest<Scatters, std::int64_t>, 512, 4096, 4096);
  add("-elements-int32", pick_contest<Scatters, std::int32_t>, 16384, 16384, 1);
  add("-elements-int64", pick_contest<Scatters, std::int64_t>, 16384, 16384, 1);
  add("-elements-large", pick_contest<Scatters, std::int64_t>, 250000, 1000000, 1);
}

void add_indices(suite& all) {
  add_picks<false>(all, "index/gather");
  add_picks<true>(all, "index/scatter");
  const auto add = [&](const std::string& name, contest (*make)()) {
    all.push_back({"index/" + name, make});
  };
  add("top-40", [] { return top_k_contest(1, 128256, 40); });
  add("top-40-rising", [] { return top_k_contest(1, 128256, 40, true); });
  add("top-8", [] { return top_k_contest(512, 128, 8); });
  add("top-1000", [] { return top_k_contest(1, 128256, 1000); });
  add("order-long", [] { return top_k_contest(1, 128256, 128256); });
  add("order-short", [] { return top_k_contest(64, 1000, 1000); });
  add("cumsum-row", [] { return cumsum_contest(1, 128256, false); });
  add("cumsum-rows", [] { return cumsum_contest(512, 100, false); });
  add("cumsum-down", [] { return cumsum_contest(512, 100, true); });
  add("cumsum-down-wide", [] { return cumsum_contest(256, 4000, true); });
  add("cumsum-down-1024", [] { return cumsum_contest(512, 1024, true); });
}

const group indices_group{add_indices};

}  // namespace
}  // namespace bench
