// The WebAssembly back end beside plain loops, which the compiler is free to vectorise. Each line
// is our speed over the loop's. The harness of the other benchmarks needs exceptions and threads.
#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace lw = lanewise;

namespace {

constexpr int rows = 66;
constexpr int columns = 250;
constexpr int count = rows * columns;

template <class T>
std::vector<T> ramp(double first, double last) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) {
    values[static_cast<std::size_t>(i)] =
        static_cast<T>(first + (last - first) * (i * 7919 % count) / count);
  }
  return values;
}

// Nanoseconds for each element.
template <class Job>
[[gnu::noinline]] double time_of(const Job& job) {
  constexpr int repeats = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) {
    job();
    __asm__ volatile("" : : : "memory");
  }
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / repeats / count;
}

template <class Ours, class Loop>
void compare(const char* name, const Ours& ours, const Loop& loop) {
  if (!ours().ok()) std::abort();
  double our_time = 1e9;
  double loop_time = 1e9;
  for (int round = 0; round < 25; ++round) {
    our_time = std::min(our_time, time_of([&] { (void)ours(); }));
    loop_time = std::min(loop_time, time_of(loop));
  }
  std::printf("%-24s %5.2f  (%.3f ns, the loop %.3f)\n", name, loop_time / our_time, our_time,
              loop_time);
}

template <class Step, class U, class... T>
void each(const Step& step, U* __restrict out, const T* __restrict... in) {
  for (int i = 0; i < count; ++i) out[i] = static_cast<U>(step(in[i]...));
}

template <class U, class Op, class Step, class... T>
void compare_op(const char* name, const Op& op, const Step& step, const std::vector<T>&... in) {
  std::vector<U> out(count);
  compare(
      name, [&] { return lw::apply(op, lw::view(in)..., lw::view(out)); },
      [&] { each(step, out.data(), in.data()...); });
}

// [Rows, Columns] to [Columns, Rows].
template <int Rows, int Columns, class T>
void compare_transpose(const char* name, const std::vector<T>& x) {
  std::vector<T> y(count);
  compare(
      name,
      [&] {
        return lw::copy(lw::permute(lw::view(x, {Rows, Columns}), {1, 0}),
                        lw::view(y, {Columns, Rows}));
      },
      [in = x.data(), out = y.data()] {
        for (int c = 0; c < Columns; ++c) {
          for (int r = 0; r < Rows; ++r) out[c * Rows + r] = in[r * Columns + c];
        }
      });
}

}  // namespace

int main() {
  const auto x = ramp<float>(-20, 20);
  const auto positive = ramp<float>(0.01, 100);
  const auto doubles = ramp<double>(-20, 20);
  const auto bytes = ramp<std::uint8_t>(0, 255);
  const auto other_bytes = ramp<std::uint8_t>(200, 0);
  const auto shorts = ramp<std::int16_t>(-30000, 30000);
  const auto same = [](auto v) { return v; };
  const auto plus = [](auto a, auto b) { return a + b; };
  const auto exp = [](auto v) { return std::exp(v); };
  const auto log = [](float v) { return std::log(v); };
  const auto tanh = [](float v) { return std::tanh(v); };

  std::printf("back end: %s\n", lw::native::name);
  compare_op<float>("add", lw::add, plus, x, positive);
  compare_op<float>("div", lw::div, [](float a, float b) { return a / b; }, x, positive);
  compare_op<float>("sqrt", lw::sqrt, [](float v) { return std::sqrt(v); }, positive);
  compare_op<float>("relu", lw::relu, [](float v) { return v < 0 ? 0 : v; }, x);
  compare_op<float>(
      "affine, fused", lw::affine(0.3F, 0.1F), [](float v) { return v * 0.3F + 0.1F; }, x);
  compare_op<double>("add, doubles", lw::add, plus, doubles, ramp<double>(0, 1));
  compare_op<std::uint8_t>(
      "add, bytes", lw::add, [](int a, int b) { return std::min(a + b, 255); }, bytes, other_bytes);
  compare_op<float>("uint8 to float", lw::identity, same, bytes);
  compare_op<float>("int16 to float", lw::identity, same, shorts);
  compare_op<float>("double to float", lw::identity, same, doubles);
  compare_op<std::int16_t>(
      "float to int16", lw::identity, [](float v) { return std::clamp(v, -32768.0F, 32767.0F); },
      x);

  std::vector<std::int8_t> codes(count);
  const float scale = positive[1];
  compare(
      "quantize",
      [&] { return lw::copy(lw::view(x), lw::view(codes, lw::quantization{scale, 3})); },
      [&] {
        each([=](float v) { return std::clamp(std::nearbyint(v / scale) + 3, -128.0F, 127.0F); },
             codes.data(), x.data());
      });

  std::vector<float> y(count);
  compare(
      "bias add",
      [&] {
        return lw::apply(lw::add, lw::view(x, {rows, columns}),
                         lw::view(positive.data(), {columns}), lw::view(y, {rows, columns}));
      },
      [in = x.data(), bias = positive.data(), out = y.data()] {
        for (int r = 0; r < count; r += columns) {
          for (int c = 0; c < columns; ++c) out[r + c] = in[r + c] + bias[c];
        }
      });
  compare_transpose<rows, columns>("transpose", x);
  compare_transpose<count / 3, 3>("HWC to CHW, bytes", bytes);
  compare_transpose<3, count / 3>("CHW to HWC", x);
  compare_transpose<count / 2, 2>("stereo to planes", shorts);

  compare_op<float>("exp", lw::exp, exp, x);
  compare_op<float>("fast::exp", lw::fast::exp, exp, x);
  compare_op<float>("log", lw::log, log, positive);
  compare_op<float>("fast::log", lw::fast::log, log, positive);
  compare_op<float>("tanh", lw::tanh, tanh, x);
  compare_op<float>("fast::tanh", lw::fast::tanh, tanh, x);
  compare_op<double>("exp, doubles", lw::exp, exp, doubles);
}
