// The loops that a user would write in place of a reduction. Their file is built with -ffast-math,
// which lets the compiler reorder their sums, and call the vector forms of exp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::loops {

struct extents {
  std::size_t rows;
  std::size_t columns;
};

// Along each row.
void sum(const float* x, float* out, extents size);
void maximum(const float* x, float* out, extents size);
void argmax(const float* x, std::int32_t* out, extents size);
void softmax(const float* x, float* out, extents size);
void rms_norm(const float* x, const float* weight, float* out, extents size);
void layer_norm(const float* x, const float* weight, const float* bias, float* out, extents size);
void matrix_times_vector(const float* matrix, const float* x, float* out, extents size);

// Down each column. `spare` has room for two rows.
void column_mean(const float* x, float* out, extents size);
void column_softmax(const float* x, float* out, float* spare, extents size);

// Reads the words as quickly as it can.
std::uint64_t read(const std::uint64_t* words, std::size_t count);

}  // namespace bench::loops
