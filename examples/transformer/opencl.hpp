// Runs the decoder on an OpenCL device. Each step uploads its inputs and downloads its results,
// which is short to write and slow: an engine would use workloads on buffers that stay there.
#pragma once

#include "decoder.hpp"

#include <lanewise/opencl.hpp>

#include <cstdio>
#include <cstdlib>

namespace transformer {

struct opencl_device {
  lw::opencl::context context;

  void apply(const auto&... a) { require(lw::opencl::apply(context, a...)); }
  void reduce(const auto&... a) { require(lw::opencl::reduce(context, a...)); }
  void softmax(const auto&... a) { require(lw::opencl::softmax(context, a...)); }
  void rms_norm(const auto&... a) { require(lw::opencl::rms_norm(context, a...)); }

  // OpenCL has no gather.
  static void gather(const auto&... a) { require(lw::gather(a...)); }
  static void once(const auto& work) { work(); }
};

inline void generate_on_opencl(decoder& model, int prompt, int at_a_time, int /*threads*/) {
  opencl_device device;
  if (const lw::status& s = device.context.status(); !s.ok()) {
    std::fprintf(stderr, "%s\n", s.message().c_str());
    std::_Exit(77);  // a test runner's code for "skipped"
  }
  std::printf("device: %s\n", device.context.device().name.c_str());
  model.generate(device, prompt, at_a_time);
}

}  // namespace transformer
