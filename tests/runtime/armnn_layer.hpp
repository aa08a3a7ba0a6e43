// One layer on Arm NN's reference back end, for the differential test and the benchmark.
#pragma once

#include <armnn/ArmNN.hpp>

#include <stdexcept>
#include <type_traits>
#include <utility>

namespace runtime_test {

class armnn_layer {
 public:
  // Throws std::domain_error if the back end lacks the layer for these types.
  template <class Descriptor>
  armnn_layer(const Descriptor& descriptor, const armnn::TensorInfo& in,
              const armnn::TensorInfo& out)
      : in_{in}, out_{out} {
    const armnn::INetworkPtr network = armnn::INetwork::Create();
    armnn::IConnectableLayer* const source = network->AddInputLayer(0);
    armnn::IConnectableLayer* layer = nullptr;
    if constexpr (std::is_same_v<Descriptor, armnn::SliceDescriptor>) {
      layer = network->AddSliceLayer(descriptor);
    } else {
      layer = network->AddElementwiseUnaryLayer(descriptor);
    }
    source->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
    source->GetOutputSlot(0).SetTensorInfo(in);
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

  void run(const void* in, void* out) const {
    if (runtime().EnqueueWorkload(id_, {{0, {in_, in}}}, {{0, {out_, out}}}) !=
        armnn::Status::Success) {
      throw std::runtime_error("Arm NN could not run the layer");
    }
  }

 private:
  // Never destroyed: at exit, Arm NN would unload the back end's library while still using it.
  static armnn::IRuntime& runtime() {
    static armnn::IRuntime* const only = armnn::IRuntime::CreateRaw({});
    return *only;
  }

  armnn::TensorInfo in_;
  armnn::TensorInfo out_;
  armnn::NetworkId id_ = 0;
};

}  // namespace runtime_test
