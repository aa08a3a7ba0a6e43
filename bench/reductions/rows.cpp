// rows/ and fold/: reductions, softmax and the norms, beside the plain loop and oneDNN.
#include "build_info.hpp"
#include "layouts/versus_loop.hpp"
#include "reductions/loops.hpp"

#include <unordered_map>

#if BENCH_HAVE_ONEDNN
#include <oneapi/dnnl/dnnl.hpp>
#endif

namespace bench {
namespace {

using loops::extents;

// Speeds count the values that go in.
template <class T, class Call, class Loop>
contest folding(const std::string& what, extents size, const buffer<T>& out, const Call& call,
                const Loop& loop) {
  const std::string shape = std::to_string(size.rows) + ", " + std::to_string(size.columns);
  contest c = versus_loop(what + " [" + shape + "]", out, call, loop, 1e-3);
  c.elements = size.rows * size.columns;
  c.comparisons = {against("lanewise", "plain loop")};
  return c;
}

struct matrix {
  extents size;
  buffer<float> x = uniform<float>(size.rows * size.columns, -4, 4);
  buffer<float> weight = uniform<float>(size.columns, 0.5f, 1.5f);
  buffer<float> bias = uniform<float>(size.columns, -1, 1);
  buffer<float> y{x.size()};
  buffer<float> results{size.rows};

  [[nodiscard]] auto whole(const buffer<float>& b) const {
    return lw::view(b.data(), {size.rows, size.columns});
  }
  [[nodiscard]] auto row(const buffer<float>& b) const {
    return lw::view(b.data(), {size.columns});
  }
  template <class T>
  [[nodiscard]] auto column(const buffer<T>& b) const {
    return lw::view(b.data(), {size.rows, 1});
  }
};

#if BENCH_HAVE_ONEDNN
// A primitive is made before the timed calls, as an engine would make it.
struct onednn {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  std::unordered_map<int, dnnl::memory> arguments;

  dnnl::memory::desc bind(int name, const buffer<float>& data, std::size_t rows) {
    const auto columns = static_cast<dnnl::memory::dim>(data.size() / (rows == 0 ? 1 : rows));
    const dnnl::memory::dims dims{static_cast<dnnl::memory::dim>(rows), columns};
    const dnnl::memory::desc layout =
        rows == 0 ? dnnl::memory::desc{{columns}, dnnl::memory::data_type::f32, {1}}
                  : dnnl::memory::desc{dims, dnnl::memory::data_type::f32, {columns, 1}};
    arguments.emplace(name, dnnl::memory{layout, engine, data.data()});
    return layout;
  }

  // Through the C interface, since the C++ one allocates in every call.
  void enter(contest& c, const dnnl::primitive& primitive) const {
    std::vector<dnnl_exec_arg_t> list;
    for (const auto& [name, memory] : arguments) list.push_back({name, memory.get()});
    c.add("oneDNN", role::peer, [=, owner = *this, stream = dnnl::stream{engine}] {
       dnnl_primitive_execute(primitive.get(), stream.get(), static_cast<int>(list.size()),
                              list.data());
     }).check = c.contenders[0].check;
    c.comparisons.push_back(against("lanewise", "oneDNN"));
  }
};

constexpr auto inference = dnnl::prop_kind::forward_inference;
#endif

contest softmax(extents size) {
  const matrix m{size};
  contest c = folding(
      "softmax of float32", size, m.y,
      [x = m.whole(m.x), y = m.whole(m.y)] { return lw::softmax(x, y); },
      [=] { loops::softmax(m.x.data(), m.y.data(), size); });
#if BENCH_HAVE_ONEDNN
  onednn peer;
  peer.enter(c, dnnl::softmax_forward{{peer.engine, inference, dnnl::algorithm::softmax_accurate,
                                       peer.bind(DNNL_ARG_SRC, m.x, size.rows),
                                       peer.bind(DNNL_ARG_DST, m.y, size.rows), 1}});
#endif
  return c;
}

contest layer_norm(extents size) {
  const matrix m{size};
  contest c = folding(
      "layer_norm of float32", size, m.y,
      [x = m.whole(m.x), w = m.row(m.weight), b = m.row(m.bias), y = m.whole(m.y)] {
        return lw::layer_norm(x, w, b, y, 1e-5f);
      },
      [=] { loops::layer_norm(m.x.data(), m.weight.data(), m.bias.data(), m.y.data(), size); });
#if BENCH_HAVE_ONEDNN
  onednn peer;
  peer.bind(DNNL_ARG_SCALE, m.weight, 0);
  peer.bind(DNNL_ARG_SHIFT, m.bias, 0);
  peer.enter(c, dnnl::layer_normalization_forward{
                    {peer.engine, inference, peer.bind(DNNL_ARG_SRC, m.x, size.rows),
                     peer.bind(DNNL_ARG_DST, m.y, size.rows), 1e-5f,
                     dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift}});
#endif
  return c;
}

contest row_sums(extents size) {
  const matrix m{size};
  contest c = folding(
      "row sums of float32", size, m.results,
      [x = m.whole(m.x), y = m.column(m.results)] { return lw::reduce(lw::sum, x, y); },
      [=] { loops::sum(m.x.data(), m.results.data(), size); });
#if BENCH_HAVE_ONEDNN
  onednn peer;
  peer.enter(c, dnnl::reduction{{peer.engine, dnnl::algorithm::reduction_sum,
                                 peer.bind(DNNL_ARG_SRC, m.x, size.rows),
                                 peer.bind(DNNL_ARG_DST, m.results, size.rows), 0, 0}});
#endif
  return c;
}

contest rms_norm(extents size) {
  const matrix m{size};
  return folding(
      "rms_norm of float32", size, m.y,
      [x = m.whole(m.x), w = m.row(m.weight), y = m.whole(m.y)] {
        return lw::rms_norm(x, w, y, 1e-5f);
      },
      [=] { loops::rms_norm(m.x.data(), m.weight.data(), m.y.data(), size); });
}

contest row_maxima(extents size) {
  const matrix m{size};
  return folding(
      "row maxima of float32", size, m.results,
      [x = m.whole(m.x), y = m.column(m.results)] { return lw::reduce(lw::maximum, x, y); },
      [=] { loops::maximum(m.x.data(), m.results.data(), size); });
}

contest row_argmax(extents size) {
  const matrix m{size};
  const buffer<std::int32_t> places{size.rows};
  return folding(
      "row argmax of float32", size, places,
      [x = m.whole(m.x), y = m.column(places)] { return lw::reduce(lw::argmax, x, y); },
      [=] { loops::argmax(m.x.data(), places.data(), size); });
}

contest column_means(extents size) {
  const matrix m{size};
  return folding(
      "column means of float32", size, m.bias,
      [x = m.whole(m.x), y = lw::view(m.bias.data(), {1, size.columns})] {
        return lw::reduce(lw::mean, x, y);
      },
      [=] { loops::column_mean(m.x.data(), m.bias.data(), size); });
}

contest softmax_of_bins() {
  const matrix m{{64, 8400}};
  const buffer<float> spare{2 * m.size.columns};
  const auto turned = [](const buffer<float>& b) {
    return lw::permute(lw::view(b.data(), {4, 16, 8400}), {0, 2, 1});
  };
  return folding(
      "softmax over each 16 rows of float32", m.size, m.y,
      [x = turned(m.x), y = turned(m.y)] { return lw::softmax(x, y); },
      [=] {
        for (std::size_t at = 0; at < m.x.size(); at += m.x.size() / 4)
          loops::column_softmax(&m.x[at], &m.y[at], spare.data(), {16, 8400});
      });
}

contest float_matrix_times_vector(extents size) {
  const matrix m{size};
  return folding(
      "a vector times float32", size, m.results,
      [w = m.whole(m.x), x = m.row(m.bias), y = m.column(m.results)] {
        return lw::reduce(lw::sum, lw::mul, w, x, y);
      },
      [=] { loops::matrix_times_vector(m.x.data(), m.bias.data(), m.results.data(), size); });
}

contest half_matrix_times_vector(extents size) {
  const auto weights = uniform<lw::float16>(size.rows * size.columns, -1, 1);
  const auto x = uniform<float>(size.columns, -1, 1);
  const buffer<float> y{size.rows};
  contest c{"a vector times float16 [" + std::to_string(size.rows) + ", " +
                std::to_string(size.columns) + "]",
            weights.size(), y.bytes()};
  c.add("lanewise", role::ours, [=] {
     require(lw::reduce(lw::sum, lw::mul, lw::view(weights.data(), {size.rows, size.columns}),
                        lw::view(x.data(), {size.columns}), lw::view(y.data(), {size.rows, 1})));
   }).check = [=] {
    return holds_throughout(size.rows, [&](std::size_t row) {
      double total = 0;
      for (std::size_t i = 0; i < size.columns; ++i)
        total += double{static_cast<float>(weights[row * size.columns + i])} * double{x[i]};
      return std::abs(total - double{y[row]}) < 1e-3;
    });
  };
  c.add("reading it", role::yardstick, [=] {
    loops::read(reinterpret_cast<const std::uint64_t*>(weights.data()), weights.size() / 4);
  });
  c.comparisons = {against("lanewise", "reading it")};
  return c;
}

const group rows_group{[](suite& all) {
  const std::pair<const char*, contest (*)(extents)> kinds[] = {
      {"softmax", softmax},   {"layer_norm", layer_norm}, {"sum", row_sums},
      {"rms_norm", rms_norm}, {"maximum", row_maxima},    {"argmax", row_argmax}};
  for (const auto& kind : kinds) {
    for (const extents size : {extents{1, 4096}, {64, 1024}, {512, 128}, {600, 197}}) {
      all.push_back({"rows/" + std::string{kind.first} + "/" + std::to_string(size.rows) + "x" +
                         std::to_string(size.columns),
                     [=] { return kind.second(size); }});
    }
  }
  all.insert(all.end(),
             {
                 {"fold/pooling", [] { return column_means({49, 1280}); }},
                 {"fold/softmax-of-bins", softmax_of_bins},
                 {"fold/float16-matrix", [] { return half_matrix_times_vector({4096, 4096}); }},
                 {"fold/float16-in-cache", [] { return half_matrix_times_vector({1024, 1024}); }},
                 {"fold/float32-matrix", [] { return float_matrix_times_vector({256, 256}); }},
                 {"fold/tall-columns", [] { return column_means({2048, 2048}); }},
                 {"fold/narrow-columns", [] { return column_means({20000, 3}); }},
                 {"fold/short-sums", [] { return row_sums({8000, 8}); }},
                 {"fold/short-softmax", [] { return softmax({6000, 10}); }},
                 {"fold/tiny-softmax", [] { return softmax({1, 64}); }},
             });
}};

}  // namespace
}  // namespace bench
