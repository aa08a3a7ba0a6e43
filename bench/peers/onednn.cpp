// oneDNN's elementwise primitive, on as many threads as OMP_NUM_THREADS says. It picks its
// instruction set at run time: for AVX2 on a CPU with AVX-512, set ONEDNN_MAX_CPU_ISA=AVX2.
#include "peers/peer.hpp"

#include <oneapi/dnnl/dnnl.hpp>

#include <unordered_map>

namespace bench {
namespace {

// A primitive for one length, made before the timed calls as an engine would make it.
class eltwise {
 public:
  eltwise(dnnl::algorithm kind, std::size_t count)
      : row_{{static_cast<dnnl::memory::dim>(count)},
             dnnl::memory::data_type::f32,
             dnnl::memory::format_tag::a},
        primitive_{{engine_, dnnl::prop_kind::forward_inference, kind, row_, row_, 1.0F, 0.0F}} {}

  void operator()(const float* in, float* out) {
    arguments_.at(DNNL_ARG_SRC).set_data_handle(const_cast<float*>(in));  // it only reads
    arguments_.at(DNNL_ARG_DST).set_data_handle(out);
    primitive_.execute(stream_, arguments_);
    stream_.wait();
  }

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::memory::desc row_;
  dnnl::eltwise_forward primitive_;
  std::unordered_map<int, dnnl::memory> arguments_{{DNNL_ARG_SRC, {row_, engine_, nullptr}},
                                                   {DNNL_ARG_DST, {row_, engine_, nullptr}}};
};

template <dnnl::algorithm Kind>
void run(const float* in, float* out, std::size_t count) {
  static std::unordered_map<std::size_t, eltwise> by_length;
  by_length.try_emplace(count, Kind, count).first->second(in, out);
}

const peer onednn{"oneDNN",
                  role::peer,
                  {
                      {"tanh", run<dnnl::algorithm::eltwise_tanh>},
                      {"sigmoid", run<dnnl::algorithm::eltwise_logistic>},
                      {"silu", run<dnnl::algorithm::eltwise_swish>},
                      {"softplus", run<dnnl::algorithm::eltwise_soft_relu>},
                      {"gelu", run<dnnl::algorithm::eltwise_gelu_erf>},
                      {"gelu_tanh", run<dnnl::algorithm::eltwise_gelu_tanh>},
                  }};

}  // namespace
}  // namespace bench
