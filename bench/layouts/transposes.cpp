// transpose/: float32 matrices, beside oneDNN's reorder if it is there.
#include "build_info.hpp"
#include "layouts/versus_loop.hpp"

#if BENCH_HAVE_ONEDNN
#include <oneapi/dnnl/dnnl.hpp>
#endif

namespace bench {
namespace {

[[gnu::noinline]] void transpose(const float* __restrict in, float* __restrict out,
                                 std::size_t rows, std::size_t columns) {
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < rows; ++row)
      out[column * rows + row] = in[row * columns + column];
  }
}

template <int Rows, int Columns>
contest transposing() {
  const auto in = uniform<float>(std::size_t{Rows} * Columns, -1, 1);
  const buffer<float> out(in.size());
  const auto from = lw::permute(lw::view(in.data(), {Rows, Columns}), {1, 0});
  const auto to = lw::view(out.data(), {Columns, Rows});
  contest c = versus_loop(
      "float32 [" + std::to_string(Rows) + ", " + std::to_string(Columns) + "] transposed", out,
      [=] { return lw::copy(from, to); },
      [=] {
        transpose(in.data(), out.data(), unknown(std::size_t{Rows}), unknown(std::size_t{Columns}));
      });
#if BENCH_HAVE_ONEDNN
  const dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  const auto memory = [&](dnnl::memory::format_tag order, float* data) {
    return dnnl::memory{{{Rows, Columns}, dnnl::memory::data_type::f32, order}, engine, data};
  };
  const dnnl::memory source = memory(dnnl::memory::format_tag::ab, in.data());
  const dnnl::memory target = memory(dnnl::memory::format_tag::ba, out.data());
  c.add("oneDNN", role::peer,
        [=, reorder = dnnl::reorder{source, target}, stream = dnnl::stream{engine}] {
          reorder.execute(stream, {{DNNL_ARG_FROM, source}, {DNNL_ARG_TO, target}});
        });
  c.comparisons.push_back(against("lanewise", "oneDNN"));
#endif
  return c;
}

const group transposes_group{[](suite& all) {
  all.insert(all.end(), {
                            {"transpose/256", transposing<256, 256>},
                            {"transpose/1000", transposing<1000, 1000>},
                            {"transpose/4096", transposing<4096, 4096>},
                            {"transpose/3136x64", transposing<3136, 64>},
                        });
}};

}  // namespace
}  // namespace bench
