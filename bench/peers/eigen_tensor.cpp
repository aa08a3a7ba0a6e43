// Eigen's Tensor module, with the most specific expression that fits each piece.
#include "harness/slice_job.hpp"
#include "peers/quiet_intrinsics.hpp"

#include <stdexcept>
#include <unsupported/Eigen/CXX11/Tensor>

namespace bench {
namespace {

template <class T, int Rank = 3>
using input_map = Eigen::TensorMap<const Eigen::Tensor<T, Rank, Eigen::RowMajor>>;
template <class T, int Rank = 3>
using output_map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;
using indices = Eigen::DSizes<Eigen::Index, 3>;

Eigen::Index narrow(std::int64_t i) { return static_cast<Eigen::Index>(i); }
indices narrow(const index3& i) { return indices(narrow(i[0]), narrow(i[1]), narrow(i[2])); }

template <class T>
void copy_piece(const slice_job& job, const slice_piece& piece, const T* in, T* out) {
  const input_map<T> source(in, narrow(job.in_shape));
  const indices from = narrow(piece.from);
  const indices size = narrow(piece.size);
  const bool unit_steps = piece.step == index3{1, 1, 1};

  if (piece.size[1] != job.out_shape[1] || piece.size[2] != job.out_shape[2]) {
    if (!unit_steps) throw std::logic_error("a stepped piece must fill whole planes");
    output_map<T>(out, narrow(job.out_shape)).slice(narrow(piece.to), size) =
        source.slice(from, size);
    return;
  }
  // Whole planes are contiguous, and Eigen writes a plain tensor faster than a slice of one.
  T* const planes = out + (piece.to[0] * piece.size[1] * piece.size[2]);
  if (unit_steps) {
    output_map<T>(planes, size) = source.slice(from, size);
  } else if (piece.step == index3{1, 1, -1} && piece.size == job.in_shape) {
    const Eigen::Index rows = size[0] * size[1];
    output_map<T, 2>(planes, rows, size[2]) =
        input_map<T, 2>(in, rows, size[2]).reverse(Eigen::array<bool, 2>{false, true});
  } else {
    const indices step = narrow(piece.step);
    indices stop;
    for (std::size_t axis = 0; axis < 3; ++axis)
      stop[axis] = from[axis] + (size[axis] * step[axis]);
    output_map<T>(planes, size) = source.stridedSlice(from, stop, step);
  }
}

template <class T>
std::function<void()> tensor_slicer(const slice_job& job, const void* in, void* out) {
  return [=] {
    for (const auto& piece : job.pieces) {
      copy_piece(job, piece, static_cast<const T*>(in), static_cast<T*>(out));
    }
  };
}

}  // namespace

std::function<void()> eigen_slicer(const slice_job& job, const void* in, void* out) {
  if (job.type == element::byte) return tensor_slicer<std::uint8_t>(job, in, out);
  if (job.type == element::float16) return tensor_slicer<Eigen::half>(job, in, out);
  return tensor_slicer<float>(job, in, out);
}

}  // namespace bench
