// A typed call on a device: it checks host views, records the op, and makes a round trip.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../call/arguments.hpp"
#include "../../call/call.hpp"
#include "../../call/lower.hpp"
#include "../../call/typed_arithmetic.hpp"
#include "../../core/config.hpp"
#include "../../core/status.hpp"
#include "../../map/misuse.hpp"
#include "../../reduce/typed_fold.hpp"
#include "../../runtime/fold_descriptor.hpp"
#include "../../runtime/profile_sink.hpp"
#include "../context.hpp"
#include "../record/fold_source.hpp"
#include "../record/source.hpp"
#include "../record/stages.hpp"
#include "round_trip.hpp"
#include "task.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// Builds the program of a valid call if need be, and runs it on host memory.
inline status run_call(connection& device, const source& code, const call& c,
                       std::byte* const* starts, bool is_guarded) {
  const status s = check_device(device.device, code, c);
  if (!s.ok() || c.result().elements == 0) return s;
  const task work{device, code, c, reporter{{nullptr, {}, 0}}};
  run_events events;
  return work.error().ok() ? round_trip{work, c, starts}.run(is_guarded, events) : work.error();
}

// A view as find_misuse should see it. On OpenCL, a format needs no scalar forms.
template <class View>
struct with_any_format {
  using element_type = typename View::element_type;
  using format_type = std::conditional_t<plain_format<typename View::format_type>,
                                         typename View::format_type, plain<float>>;
};

// In, Out and Weights are lists of views. A norm's weights are inputs that the op does not take.
template <ending End, class Op, class In, class Out, class Weights = type_list<>>
struct device_call;

template <ending End, class Op, class... In, class First, class... Second, class... Weights>
struct device_call<End, Op, type_list<In...>, type_list<First, Second...>, type_list<Weights...>> {
  // An elementwise call has no use for the step.
  static status run(const opencl::context& place, const Op& op, const fold_step& step,
                    const In&... in, const Weights&... weights, const First& first,
                    const Second&... second) {
    connection& device = *context_access::of(place);
    const tensor tensors[] = {tensor_of(in)..., tensor_of(weights)..., tensor_of(first),
                              tensor_of(second)...};
    std::byte* starts[max_operands] = {start_of(in)..., start_of(weights)..., start_of(first),
                                       start_of(second)...};
    const call c{tensors, sources + sizeof...(Weights), 1 + sizeof...(Second)};
    folding folded;
    status s = device.error;
    if (s.ok()) s = check(c, step, starts, folded);
    if constexpr (report_misuse_on_device()) {
      if (!s.ok()) return s;
      const auto formats = [&](int index, const auto& use) {
        const auto each = [&](const auto&... v) {
          ((index-- == 0 ? use(v.format()) : void()), ...);
        };
        each(in..., weights..., first, second...);
      };
      s = choice::visit(op, [&]<arithmetic How>() {
        const source code =
            record<values_of<recorder, How>>(device.device, op, c, step, folded, formats);
        return run_call(device, code, c, starts, How.is_guarded);
      });
    }
    return s;
  }

 private:
  static constexpr int sources = sizeof...(In);

  using choice =
      typed_arithmetic<recorder, Op, End, type_list<typename In::format_type...>,
                       type_list<typename First::format_type, typename Second::format_type...>,
                       typename Weights::format_type...>;

  // Says whether there is no mistake.
  static consteval bool report_misuse_on_device() {
    using Last =
        typename decltype((std::type_identity<First>{}, ..., std::type_identity<Second>{}))::type;
    constexpr bool takes_lanes = (records_decode<typename In::format_type> && ...) &&
                                 (records_decode<typename Weights::format_type> && ...) &&
                                 records_encode<typename First::format_type> &&
                                 records_encode<typename Last::format_type>;
    if constexpr (report_misuse<recorder, Op, End, sizeof...(Second) != 0, with_any_format<First>,
                                with_any_format<Last>, with_any_format<In>...>()) {
      static_assert(takes_lanes,
                    "lanewise: on OpenCL, a format needs its decode() or encode() over lanes");
      return takes_lanes;
    }
    return false;
  }

  static status check(const call& c, const fold_step& step, std::byte** starts, folding& folded) {
    if constexpr (End == ending::stored) {
      const status s = check_call(c, starts, {});
      return s.ok() ? check_scales(c) : s;
    } else if constexpr (End == ending::rescaled) {
      return prepare_rows(c, step.row, step.parameter, starts, {}, folded);
    } else {
      constexpr format_facts out = facts_of<typename First::format_type>;
      return prepare_reduction(c, step.reduction, out.has_bool ? 0 : out.integer_bits, starts, {},
                               folded);
    }
  }

  template <class V, class Formats>
  static source record(const opencl::device_info& device, const Op& op, const call& c,
                       const fold_step& step, const folding& folded, const Formats& formats) {
    recording r;
    const std::vector<V> results = [&]<int... Index>(std::integer_sequence<int, Index...>) {
      const V x[] = {record_input<V>(c, Index, formats)...};
      return record_op(op, x[Index]...);
    }(std::make_integer_sequence<int, sources>{});
    if constexpr (End == ending::stored) {
      int index = c.inputs;
      for (const V& y : results) record_output(c, index++, formats, y);
      return map_source(device, r, c);
    } else {
      return fold_source < End !=
             ending::rescaled > (device, r, c, step, folded, sources, results[0], formats);
    }
  }
};

// Returns use(last, others...).
template <class Use, class... All>
status with_last_first(const Use& use, const All&... all) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return use(nth<sizeof...(Index)>(all...), nth<Index>(all...)...);
  }(std::make_index_sequence<sizeof...(All) - 1>{});
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
