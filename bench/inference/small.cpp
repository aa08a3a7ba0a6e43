// small/: calls of 100 to 200 elements on slices, where checks and planning would outweigh the
// work.
#include "layouts/versus_loop.hpp"

namespace bench {
namespace {

using std::size_t;

constexpr size_t pitch = 50;
constexpr size_t plane_pitch = 9 * pitch;

[[gnu::noinline]] void negate(const float* __restrict in, float* __restrict out, size_t planes,
                              size_t rows, size_t columns) {
  for (size_t p = 0; p < planes; ++p) {
    for (size_t r = 0; r < rows; ++r, out += columns) {
      for (size_t c = 0; c < columns; ++c) out[c] = -in[p * plane_pitch + r * pitch + c];
    }
  }
}

// A corner of a larger tensor, and room for it without gaps.
struct corner {
  buffer<float> in = uniform<float>(4 * plane_pitch, -1, 1);
  buffer<float> out;
  lw::tensor_view<float> from;
  lw::tensor_view<float> to;

  corner(size_t planes, size_t rows, size_t columns) : out(planes * rows * columns) {
    from = lw::strided_view(in.data(), {planes, rows, columns}, {plane_pitch, pitch, 1});
    to = lw::view(out.data(), from.shape());
    if (planes != 1) return;
    from = lw::index_axis(from, 0, 0);
    to = lw::index_axis(to, 0, 0);
  }
};

contest negated(size_t planes, size_t rows, size_t columns) {
  const corner t{planes, rows, columns};
  contest c = versus_loop(
      "neg of a slice, " + lw::to_string(t.from), t.out,
      [=] { return lw::apply(lw::neg, t.from, t.to); },
      [=] { negate(t.in.data(), t.out.data(), unknown(planes), unknown(rows), unknown(columns)); });
  c.add("copy", role::ours, [=] { require(lw::copy(t.from, t.to)); });
  c.comparisons.push_back(against("copy", "lanewise"));
  return c;
}

const group small_group{[](suite& all) {
  all.insert(all.end(), {
                            {"small/4x32", [] { return negated(1, 4, 32); }},
                            {"small/5x40", [] { return negated(1, 5, 40); }},
                            {"small/10x12", [] { return negated(1, 10, 12); }},
                            {"small/2x2x32", [] { return negated(2, 2, 32); }},
                            {"small/3x4x16", [] { return negated(3, 4, 16); }},
                        });
}};

}  // namespace
}  // namespace bench
