// Runs the decoder on the CPU. Every thread takes every step, on its own part.
#pragma once

#include "decoder.hpp"

#include <barrier>
#include <thread>
#include <vector>

namespace transformer {

template <class Backend>
struct cpu_thread {
  lw::part part;
  std::barrier<>& all;

  void apply(const auto&... a) { finish(lw::apply<Backend>(a..., part)); }
  void reduce(const auto&... a) { finish(lw::reduce<Backend>(a..., part)); }
  void softmax(const auto&... a) { finish(lw::softmax<Backend>(a..., part)); }
  void rms_norm(const auto&... a) { finish(lw::rms_norm<Backend>(a..., part)); }
  void gather(const auto&... a) { finish(lw::gather<Backend>(a..., part)); }

  void once(const auto& work) {
    if (part.index == 0) work();
    finish({});
  }

  void finish(const lw::status& s) {
    require(s);
    if (part.count > 1) all.arrive_and_wait();
  }
};

template <class Backend>
void generate_on_cpu(decoder& model, int prompt, int at_a_time, int threads) {
  std::barrier all{threads};
  const auto run = [&](int index) {
    cpu_thread<Backend> device{{index, threads}, all};
    model.generate(device, prompt, at_a_time);
  };
  std::vector<std::thread> others;
  for (int i = 1; i < threads; ++i) others.emplace_back(run, i);
  run(0);
  for (std::thread& other : others) other.join();
}

}  // namespace transformer
