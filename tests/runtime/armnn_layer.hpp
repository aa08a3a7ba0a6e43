// One layer on Arm NN's reference back end, for the differential test and the benchmark.
#pragma once

#include <armnn/ArmNN.hpp>

#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace runtime_test {

class armnn_layer {
 public:
  using adder = std::function<armnn::IConnectableLayer*(armnn::INetwork&)>;

  armnn_layer(const armnn::ElementwiseUnaryDescriptor& descriptor, const armnn::TensorInfo& in,
              const armnn::TensorInfo& out)
      : armnn_layer([&](armnn::INetwork& n) { return n.AddElementwiseUnaryLayer(descriptor); },
                    {in}, out) {}

  // Throws std::domain_error if the back end lacks the layer for these types.
  armnn_layer(const adder& add, std::vector<armnn::TensorInfo> in, const armnn::TensorInfo& out)
      : in_{std::move(in)}, out_{out} {
    const armnn::INetworkPtr network = armnn::INetwork::Create();
    armnn::IConnectableLayer* const layer = add(*network);
    for (unsigned i = 0; i < in_.size(); ++i) {
      armnn::IOutputSlot& source = network->AddInputLayer(static_cast<int>(i))->GetOutputSlot(0);
      source.Connect(layer->GetInputSlot(i));
      source.SetTensorInfo(in_[i]);
    }
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
    layer->GetOutputSlot(0).SetTensorInfo(out);
    auto optimized = armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime().GetDeviceSpec());
    if (!optimized) throw std::domain_error("Arm NN has no such layer");
    if (runtime().LoadNetwork(id_, std::move(optimized)) != armnn::Status::Success) {
      throw std::runtime_error("Arm NN could not load the layer");
    }
  }
  armnn_layer(const armnn_layer&) = delete;
  armnn_layer& operator=(const armnn_layer&) = delete;
  ~armnn_layer() { runtime().UnloadNetwork(id_); }

  void run(const void* in, void* out, const void* second_in = nullptr) const {
    armnn::InputTensors inputs{{0, {in_[0], in}}};
    if (in_.size() == 2) inputs.push_back({1, {in_[1], second_in}});
    if (runtime().EnqueueWorkload(id_, inputs, {{0, {out_, out}}}) != armnn::Status::Success) {
      throw std::runtime_error("Arm NN could not run the layer");
    }
  }

 private:
  // Never destroyed: at exit, Arm NN would unload the back end's library while still using it.
  static armnn::IRuntime& runtime() {
    static armnn::IRuntime* const only = armnn::IRuntime::CreateRaw({});
    return *only;
  }

  std::vector<armnn::TensorInfo> in_;
  armnn::TensorInfo out_;
  armnn::NetworkId id_ = 0;
};

}  // namespace runtime_test
