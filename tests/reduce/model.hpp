// The documented results of one sequence, written plainly. The ops on numbers round once, whatever
// the compiler's flags.
#pragma once

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace support::folds {

namespace lw = lanewise;

template <class T>
T sum_of(std::vector<T> x) {
  if (x.empty()) return 0;
  x.resize((x.size() + 511) / 512 * 512, -T{0});
  std::vector<T> sums;
  for (T* chunk = x.data(); chunk != x.data() + x.size(); chunk += 512) {
    for (int i = 64; i < 512; ++i) chunk[i % 64] = lw::add(chunk[i % 64], chunk[i]);
    for (int half = 32; half != 0; half /= 2) {
      for (int i = 0; i < half; ++i) chunk[i] = lw::add(chunk[i], chunk[i + half]);
    }
    sums.push_back(chunk[0]);
  }
  for (std::size_t step = 1; step < sums.size(); step *= 2) {
    for (std::size_t i = 0; i + step < sums.size(); i += 2 * step)
      sums[i] = lw::add(sums[i], sums[i + step]);
  }
  return sums[0];
}

template <class T>
T average_of(const std::vector<T>& x) {
  return lw::div(sum_of(x), static_cast<T>(x.size()));
}

// By its bits, which -ffast-math cannot assume away.
template <class T>
bool is_finite(T x) {
  return (std::bit_cast<std::uint64_t>(static_cast<double>(x)) >> 52 & 0x7ff) != 0x7ff;
}

template <class T>
T mean_of(std::vector<T> x) {
  if (is_finite(average_of(x))) return average_of(x);
  for (T& value : x) value = lw::mul(value, T{0x1p-64f});
  return lw::mul(average_of(x), T{0x1p64f});
}

// The first NaN, or else the first of the greatest or the least.
template <class T>
std::size_t place_of_extreme(const std::vector<T>& x, bool greatest) {
  std::size_t best = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isnan(static_cast<double>(x[i]))) return i;
    if (greatest ? x[i] > x[best] : x[i] < x[best]) best = i;
  }
  return best;
}

template <class T>
T extreme_of(const std::vector<T>& x, bool greatest) {
  T best = x[0];
  for (const T next : x) best = greatest ? lw::maximum(best, next) : lw::minimum(best, next);
  return best;
}

template <class T, class Function>
std::vector<T> each(std::vector<T> x, const Function& f) {
  for (T& value : x) value = f(value);
  return x;
}

// Back ends without a fused multiply-add have their own exp and log.
template <class T, class Op>
std::vector<T> natively(const Op& op, std::vector<T> x) {
  const auto all = lw::view(x);
  return lw::apply(op, all, all).ok() ? x : std::vector<T>{};
}

// A norm's results before its weights.
template <class T>
std::vector<T> row_of(lw::row_op how, const std::vector<T>& x, T epsilon, bool may_scale = true) {
  using limits = std::numeric_limits<T>;
  const auto less = [&](T centre) { return each(x, [=](T v) { return lw::sub(v, centre); }); };
  const auto square = [](T v) { return lw::mul(v, v); };
  T centre = 0;
  T shift = 0;
  T scale = 1;
  if (how == lw::row_op::softmax || how == lw::row_op::log_softmax) {
    centre = extreme_of(x, true);
    if (centre == -std::numeric_limits<T>::infinity()) centre = 0;
    const std::vector<T> powers = natively(lw::exp, less(centre));
    const T total = lw::maximum(sum_of(powers), T{1});
    if (how == lw::row_op::softmax)
      return each(powers, [=](T v) { return lw::mul(v, lw::div(T{1}, total)); });
    shift = natively<T>(lw::log, {total})[0];
  } else {
    if (how == lw::row_op::layer_norm) centre = average_of(x);
    const T mean_square = average_of(each(less(centre), square));
    const T size = lw::add(mean_square, epsilon);
    if (may_scale && !(is_finite(size) && size >= std::ldexp(limits::min(), limits::digits) &&
                       size < std::ldexp(T{1}, limits::max_exponent - 5))) {
      T largest = std::max(lw::sqrt(epsilon), limits::min());
      for (const T v : x) largest = is_finite(v) ? std::max(largest, std::abs(v)) : largest;
      const T factor =
          std::ldexp(T{1}, std::min(32 - std::ilogb(largest), limits::max_exponent - 1));
      const T least = std::min(epsilon, limits::min());
      return row_of(how, each(x, [=](T v) { return lw::mul(v, factor); }),
                    std::max(lw::mul(lw::mul(epsilon, factor), factor), least), false);
    }
    if (square(centre) > 16 * mean_square) shift = average_of(less(centre));
    const T variance = lw::maximum(lw::sub(mean_square, square(shift)), T{0});
    scale = lw::div(T{1}, lw::sqrt(lw::add(variance, epsilon)));
  }
  return each(less(centre), [=](T v) { return lw::mul(lw::sub(v, shift), scale); });
}

}  // namespace support::folds
