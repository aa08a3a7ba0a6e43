// All that a CPU workload with an index_descriptor prepares once, and how it runs from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>

#include "../call/arithmetic.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../index/pick.hpp"
#include "../index/sums.hpp"
#include "../index/top_k.hpp"
#include "../lanes/upper_halves.hpp"
#include "assembler.hpp"
#include "index_job.hpp"
#include "kernels.hpp"
#include "list_of.hpp"
#include "profile_sink.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
class configured_index {
 public:
  index_job work;

  configured_index(const index_descriptor& what, list_of<tensor_info> in,
                   list_of<tensor_info> out) noexcept
      : work{what, in, out} {}

  void prepare() noexcept {
    const job_tensor& x = work.tensors[0];
    const job_tensor& out = work.tensors[work.inputs];
    if (work.op == index_op::cumsum) {
      const summation how = choose_summation(x.facts(), out.facts(),
                                             x.type == data_type::float32 && out.type == x.type);
      const add_function adders[] = {adder_of<B, value_kind::float32>,
                                     adder_of<B, value_kind::float64>, &add_exactly, &add_exactly};
      summer_ = {how, adders[static_cast<int>(how.in)], converter_for(x, tile_of(how.in)),
                 converter_for(tile_of(how.out), out)};
      return;
    }
    if (!work.copies_bits) to_output_ = converter_for(x, out);
    if (work.picks()) return;
    const value_kind kind = kind_to_rank(x.facts(), out.facts());
    constexpr decltype(run_top_k_) runners[] = {&top_k_on<B, float>::run, &top_k_on<B, double>::run,
                                                &top_k_on<B, std::int64_t>::run,
                                                &top_k_on<B, std::uint64_t>::run};
    run_top_k_ = runners[static_cast<int>(kind)];
    to_keys_ = converter_for(x, tile_of(kind));
  }

  static status execute(const std::byte* storage, const reporter& report,
                        list_of<std::span<const std::byte>> in, list_of<std::span<std::byte>> out,
                        const part& which) {
    const auto& self = *std::launder(reinterpret_cast<const configured_index*>(storage));
    const index_job& job = self.work;
    const upper_halves_guard guard;
    if (const status s = job.check_counts(in.size(), out.size(), "buffers"); !s.ok()) return s;
    index_call c = job.lowered();
    c.which = which;
    for (int i = 0; i < job.count(); ++i) {
      const std::span<const std::byte> buffer = i < job.inputs ? in[i] : out[i - job.inputs];
      const job_tensor& t = job.tensors[i];
      if (const status s = t.check_buffer(buffer.data(), buffer.size()); !s.ok()) return s;
      c.starts[i] = const_cast<std::byte*>(buffer.data()) + t.first_byte();
    }
    if (const status s = check_index_memory(c, job.op); !s.ok()) return s;
    const std::uint64_t bytes =
        report.sink == nullptr ? 0 : job.bytes_moved() / static_cast<std::uint64_t>(which.count);
    if (job.picks()) return self.run_picks(c, report, bytes);
    const scoped_event event{report, event_kind::execute, bytes, which};
    if (c.is_empty()) return {};
    if (job.op == index_op::cumsum) run_cumsum<B>(c, self.summer_);
    if (job.op == index_op::top_k) self.run_top_k_(c, self.to_keys_, self.to_output_);
    return {};
  }

 private:
  // A call that is refused reports nothing, so the event begins once the indices are checked.
  [[gnu::noinline]] status run_picks(const index_call& c, const reporter& report,
                                     std::uint64_t bytes) const {
    const picking checked{c, work.op == index_op::scatter, nullptr};
    if (!checked.error.ok()) return checked.error;
    const scoped_event event{report, event_kind::execute, bytes, c.which};
    checked.move(to_output_);
    return {};
  }

  static job_tensor tile_of(value_kind kind) noexcept {
    constexpr data_type types[] = {data_type::float32, data_type::float64, data_type::int64,
                                   data_type::uint64};
    return {{types[static_cast<int>(kind)], {}}, "tile"};
  }

  // The stages that a workload with no ops would have.
  [[gnu::noinline]] static line_converter converter_for(const job_tensor& from,
                                                        const job_tensor& to) noexcept {
    if (from.type == to.type && from.scaled == scheme::plain && to.scaled == scheme::plain)
      return {};
    const op_facts copying{needs_of_inputs(from.facts().integer_bits), false, true, true};
    line_converter way{convert_line_on<B>};
    // An element between two stages is a value, or has 4 bytes and is no wider than one.
    const auto add = [&](const kernel* stage, std::int64_t size) {
      if (size > way.widest) way.widest = size;
      if (stage == nullptr) return;
      way.stages[way.count++] = stage;
      if (stage->block > way.block) way.block = stage->block;
    };
    const auto add_stages = [&]<class V>(std::type_identity<V>) {
      const conversion in = conversion_for<B, V, true>(from);
      const conversion out = conversion_for<B, V, false>(to);
      add(in.narrow, from.element_size);
      way.decoding = way.count;
      add(in.main, from.element_size);
      way.encoding = way.count;
      add(out.main, sizeof(typename slot_format<V>::type::storage));
      add(out.narrow, to.element_size);
    };
    visit_values<B>(choose_arithmetic(from.facts(), to.facts(), copying, ending::stored),
                    add_stages);
    return way;
  }

  line_converter to_output_;
  line_converter to_keys_;
  void (*run_top_k_)(const index_call&, const line_converter&, const line_converter&) = nullptr;
  summer summer_{};
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
