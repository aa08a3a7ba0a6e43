// slice/: plain copies of the slices that real models take.
#include "build_info.hpp"
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "harness/slice_job.hpp"

#include <cstring>

namespace bench {
namespace {

std::size_t count(const index3& shape) {
  return static_cast<std::size_t>(shape[0] * shape[1] * shape[2]);
}

std::size_t offset(const index3& shape, const index3& at) {
  return static_cast<std::size_t>((((at[0] * shape[1]) + at[1]) * shape[2]) + at[2]);
}

bool piece_is_right(const slice_job& job, const slice_piece& piece, const std::uint8_t* in,
                    const std::uint8_t* out) {
  const auto width = static_cast<std::size_t>(job.type);
  for (std::int64_t i = 0; i < piece.size[0]; ++i) {
    for (std::int64_t j = 0; j < piece.size[1]; ++j) {
      for (std::int64_t k = 0; k < piece.size[2]; ++k) {
        const index3 from{piece.from[0] + (i * piece.step[0]), piece.from[1] + (j * piece.step[1]),
                          piece.from[2] + (k * piece.step[2])};
        const index3 to{piece.to[0] + i, piece.to[1] + j, piece.to[2] + k};
        if (std::memcmp(in + (width * offset(job.in_shape, from)),
                        out + (width * offset(job.out_shape, to)), width) != 0) {
          return false;
        }
      }
    }
  }
  return true;
}

contest slice_contest(const std::string& description, const slice_job& job) {
  const auto width = static_cast<std::size_t>(job.type);
  // No byte is above 0x7b, so no element is a NaN, which a copy through float might change.
  const auto in = uniform<std::uint8_t>(count(job.in_shape) * width, 0, 0x7b);
  const buffer<std::uint8_t> out(count(job.out_shape) * width);
  const auto is_right = [=] {
    return std::ranges::all_of(job.pieces, [&](const slice_piece& piece) {
      return piece_is_right(job, piece, in.data(), out.data());
    });
  };

  contest c{description, count(job.out_shape), out.bytes()};
  c.add("lanewise", role::ours, lanewise_slicer(job, in.data(), out.data())).check = is_right;
#if BENCH_HAVE_EIGEN
  c.add("Eigen Tensor", role::peer, eigen_slicer(job, in.data(), out.data())).check = is_right;
#endif
  c.add_memcpy(in.data());
  c.comparisons = {against("lanewise", "Eigen Tensor"), against("lanewise", "memcpy")};
  return c;
}

slice_job one_piece(element type, const index3& shape, const slice_piece& piece) {
  return {type, shape, piece.size, {piece}};
}

slice_job yolox_input(element type) {
  const auto phase = [](std::int64_t y, std::int64_t x) {
    return slice_piece{{0, y, x}, {3, 320, 320}, {1, 2, 2}, {3 * (y + (2 * x)), 0, 0}};
  };
  return {
      type, {3, 640, 640}, {12, 320, 320}, {phase(0, 0), phase(1, 0), phase(0, 1), phase(1, 1)}};
}

slice_job attention_split() {
  const auto third = [](std::int64_t i) {
    return slice_piece{{0, 0, 3072 * i}, {1, 128, 3072}, {1, 1, 1}, {i, 0, 0}};
  };
  return {element::float16, {1, 128, 9216}, {3, 128, 3072}, {third(0), third(1), third(2)}};
}

slice_job rotary_halves() {
  const auto half = [](std::int64_t from) {
    return slice_piece{{0, 0, from}, {32, 128, 48}, {1, 1, 1}, {0, 0, 48 - from}};
  };
  return {element::float16, {32, 128, 96}, {32, 128, 96}, {half(48), half(0)}};
}

void add_slices(suite& all) {
  const auto add = [&](const std::string& name, const std::string& description,
                       const slice_job& job) {
    all.push_back({"slice/" + name, [=] { return slice_contest(description, job); }});
  };

  add("whisper", "float32 [201, 3001][:, :-1]",
      one_piece(element::float32, {1, 201, 3001}, {{0, 0, 0}, {1, 201, 3000}}));
  add("yolox-input-uint8", "uint8 [3, 640, 640], four step-2 slices into [12, 320, 320]",
      yolox_input(element::byte));
  add("yolox-input-float32", "float32 [3, 640, 640], four step-2 slices into [12, 320, 320]",
      yolox_input(element::float32));
  const slice_piece box_sizes{{0, 0, 2}, {1, 8400, 2}};
  add("yolox-boxes-int8", "int8 [1, 8400, 85][..., 2:4]",
      one_piece(element::byte, {1, 8400, 85}, box_sizes));
  add("yolox-boxes-float32", "float32 [1, 8400, 85][..., 2:4]",
      one_piece(element::float32, {1, 8400, 85}, box_sizes));
  add("attention-split", "float16 [1, 128, 9216] split at 3072 and 6144", attention_split());
  for (const std::int64_t tokens : {1, 64, 2048}) {
    const std::string t = std::to_string(tokens);
    add("attention-cache-" + t, "float16 [32, 4096, 96][:, :" + t + "]",
        one_piece(element::float16, {32, 4096, 96}, {{0, 0, 0}, {32, tokens, 96}}));
  }
  add("rotary-halves", "float16 [32, 128, 96], the halves of each row swapped", rotary_halves());
  add("camera-rgba-to-rgb", "uint8 [480, 640, 4][..., :3]",
      one_piece(element::byte, {480, 640, 4}, {{0, 0, 0}, {480, 640, 3}}));
  add("camera-crop", "uint8 [256, 256, 3][16:240, 16:240]",
      one_piece(element::byte, {256, 256, 3}, {{16, 16, 0}, {224, 224, 3}}));
  add("camera-mirror", "uint8 [480, 640][:, ::-1]",
      one_piece(element::byte, {1, 480, 640}, {{0, 0, 639}, {1, 480, 640}, {1, 1, -1}}));
}

const group slices_group{add_slices};

}  // namespace
}  // namespace bench
