#include "harness/slice_job.hpp"
#include "ours/require.hpp"

#include <span>

namespace bench {
namespace {

namespace lw = lanewise;

using range3 = std::array<lw::range, 3>;

range3 ranges(const index3& first, const index3& size, const index3& step) {
  const auto along = [&](std::size_t axis) {
    const std::int64_t stop = first[axis] + (size[axis] * step[axis]);
    return stop < 0 ? lw::range{first[axis], {}, step[axis]}
                    : lw::range{first[axis], stop, step[axis]};
  };
  return {along(0), along(1), along(2)};
}

template <class T>
std::function<void()> slicer(const slice_job& job, const void* in, void* out) {
  return [=] {
    const auto source = lw::view(static_cast<const T*>(in), lw::shape(job.in_shape));
    const auto target = lw::view(static_cast<T*>(out), lw::shape(job.out_shape));
    for (const auto& piece : job.pieces) {
      const range3 from = ranges(piece.from, piece.size, piece.step);
      const auto part = lw::slice(source, std::span<const lw::range>{from});
      require(job.pieces.size() == 1 ? lw::copy(part, target)
                                     : lw::copy(part, lw::slice(target, piece.to, piece.size)));
    }
  };
}

}  // namespace

std::function<void()> lanewise_slicer(const slice_job& job, const void* in, void* out) {
  if (job.type == element::byte) return slicer<std::uint8_t>(job, in, out);
  if (job.type == element::float16) return slicer<lw::float16>(job, in, out);
  return slicer<float>(job, in, out);
}

}  // namespace bench
