// XNNPACK's operators on int8. Each is created and set up once, and the call only runs it.
#pragma once

#include <lanewise/core/quantization.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace bench::xnnpack {

using call = std::function<void()>;
using lanewise::quantization;

call add(std::size_t count, const std::int8_t* a, const quantization& of_a, const std::int8_t* b,
         const quantization& of_b, std::int8_t* out, const quantization& of_out);

call quantize(std::size_t count, const float* in, std::int8_t* out, const quantization& of_out);

call column_means(std::size_t rows, std::size_t columns, const std::int8_t* in,
                  const quantization& of_in, std::int8_t* out, const quantization& of_out);

// Over windows of 2 by 2 pixels of a square image.
call max_pooling(std::size_t side, std::size_t channels, const std::int8_t* in, std::int8_t* out);

}  // namespace bench::xnnpack
