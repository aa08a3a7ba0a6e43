// A slicing job in terms that lanewise, Eigen and a plain index loop can all follow.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

// Every job has three axes, once a batch of one is dropped or an axis of one is added.
using index3 = std::array<std::int64_t, 3>;

// out[to + i] = in[from + i * step], for each index i below size.
struct slice_piece {
  index3 from;
  index3 size;
  index3 step{1, 1, 1};
  index3 to{0, 0, 0};
};

// The value is the size in bytes.
enum class element : std::size_t { byte = 1, float16 = 2, float32 = 4 };

// The pieces fill the output between them.
struct slice_job {
  element type;
  index3 in_shape;
  index3 out_shape;
  std::vector<slice_piece> pieces;
};

// Each returns a call that describes the slices to its library and copies them.
std::function<void()> lanewise_slicer(const slice_job& job, const void* in, void* out);
std::function<void()> eigen_slicer(const slice_job& job, const void* in, void* out);

}  // namespace bench
