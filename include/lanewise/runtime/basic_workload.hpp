// A job configured once for a CPU back end, to be executed often.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/native.hpp"
#include "../lanes/upper_halves.hpp"
#include "any_workload.hpp"
#include "configured_fold.hpp"
#include "configured_index.hpp"
#include "configured_job.hpp"
#include "descriptor.hpp"
#include "functor.hpp"
#include "job_kinds.hpp"
#include "list_of.hpp"
#include "one_or_more.hpp"
#include "profile_sink.hpp"
#include "tensor_info.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// The bytes of the scales and zero points that a side uses.
inline std::size_t channel_bytes(const job_tensor& side) noexcept {
  if (side.scaled != scheme::per_axis) return 0;
  const auto count = static_cast<std::size_t>(channel_count(side.channels, side.where.extents));
  return count * (side.channels.zero_points == nullptr ? 4 : 8);
}

// Gives a side its own copy of those, at `to`, and returns the end of it.
inline std::byte* move_channels(job_tensor& side, std::byte* to) noexcept {
  if (side.scaled != scheme::per_axis) return to;
  channel_map& map = side.channels;
  const std::int64_t count = channel_count(map, side.where.extents);
  const auto move = [&]<class T>(const T*& array) {
    if (array == nullptr) return;
    T* const own = reinterpret_cast<T*>(to);
    for (std::int64_t i = 0; i < count; ++i) own[i] = array[i * map.step];
    array = own;
    to += 4 * count;
  };
  move(map.scales);
  move(map.zero_points);
  if (map.step != 0) map.step = 1;  // a step of 0 means that one entry serves all channels
  return to;
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// It adds only constructors, so nothing is lost by copying it into an any_workload. They borrow
// nothing but the sink. A workload that was described wrongly keeps its error.
template <class Backend>
class basic_workload : public any_workload {
  using infos = list_of<tensor_info>;

 public:
  // Braces stand for a plain descriptor.
  template <detail::any_descriptor What = descriptor>
  basic_workload(const What& what, const one_or_more<tensor_info>& in,
                 const one_or_more<tensor_info>& out, const profiling& options = {})
      : any_workload{Backend::name, options} {
    configure<detail::kind_of<What>>(what, in.list(), out.list(), options.name);
  }

  // Only as a descriptor does `where` copy bits.
  template <std::same_as<detail::where_op> Where>
    requires detail::typed_op<Where>
  basic_workload(const Where& /*where*/, const one_or_more<tensor_info>& in,
                 const one_or_more<tensor_info>& out, const profiling& options = {})
      : basic_workload{where_descriptor{}, in, out, options} {}

  // From a typed op or a lambda, of which it keeps a copy.
  template <detail::typed_op Op>
  basic_workload(const Op& op, const one_or_more<tensor_info>& in,
                 const one_or_more<tensor_info>& out, const profiling& options = {})
      : any_workload{Backend::name, options} {
    const detail::functor_facts facts =
        detail::facts_of_functor<detail::real_lanes<Backend, float>,
                                 detail::real_lanes<Backend, double>>(op);
    auto& self = make<detail::configured_job<Backend>>(descriptor{}, in.list(), out.list(), &facts);
    std::byte* const room = begin(self.work, {sizeof(Op), alignof(Op)}, options.name);
    if (room == nullptr) return;
    const Op& own = *new (room) Op(op);
    owned_.on_release([](std::byte* bytes) { std::launder(reinterpret_cast<Op*>(bytes))->~Op(); });
    reporter_.describe(name_, backend_, descriptor{}, in.list(), out.list(), true);
    finish(self, [&](auto stages) { stages.add_functor(own); });
  }

 private:
  template <class Kind>
  void configure(const Kind& what, infos in, infos out, std::string_view text) {
    if constexpr (std::same_as<Kind, descriptor>) {
      auto& self = make<detail::configured_job<Backend>>(what, in, out, nullptr);
      if (begin(self.work, {0, 1}, text) == nullptr) return;
      reporter_.describe(name_, backend_, what, in, out);
      finish(self, [](auto stages) { stages.add_chain(); });
    } else {
      auto& self = make<std::conditional_t<detail::any_fold<Kind>, detail::configured_fold<Backend>,
                                           detail::configured_index<Backend>>>(what, in, out);
      if (begin(self.work, {0, 1}, text) == nullptr) return;
      reporter_.describe(name_, backend_, what, in, out);
      finish(self);
    }
  }

  struct footprint {
    std::size_t bytes;
    std::size_t alignment;
  };

  template <class Configured, class... Arguments>
  Configured& make(const Arguments&... arguments) noexcept {
    static_assert(sizeof(Configured) <= sizeof(configured_) && alignof(Configured) <= 8 &&
                  std::is_trivially_copyable_v<Configured>);
    return *new (configured_) Configured{arguments...};
  }

  // Copies what the job would borrow. It gives room for a functor, or null if the status is an
  // error.
  template <class Job>
  std::byte* begin(Job& work, footprint functor, std::string_view text) noexcept {
    status_ = work.error;
    const int tensors = status_.ok() ? work.count() : 0;
    const std::size_t arrays_at = (functor.bytes + 3) / 4 * 4;
    std::size_t bytes = arrays_at + text.size();
    for (int i = 0; i < tensors; ++i) bytes += channel_bytes(work.tensors[i]);
    std::byte* room = configured_;  // never written, as long as nothing needs room
    if (bytes != 0) room = owned_.allocate(bytes, functor.alignment < 4 ? 4 : functor.alignment);
    if (room == nullptr) {
      status_.update({errc::out_of_memory,
                      "no memory for the {} bytes of a workload's arrays and name", bytes});
      return nullptr;
    }
    std::byte* next = room + arrays_at;
    for (int i = 0; i < tensors; ++i) next = move_channels(work.tensors[i], next);
    char* const letters = reinterpret_cast<char*>(next);
    if (!text.empty()) name_ = {letters, text.copy(letters, text.size())};
    return status_.ok() ? room : nullptr;
  }

  template <class Configured, class... AddOps>
  void finish(Configured& self, const AddOps&... add_ops) {
    const auto& work = self.work;
    const detail::upper_halves_guard guard;
    const detail::scoped_event event{reporter_, event_kind::configure};
    self.prepare(add_ops...);
    for (int i = 0; i < work.count(); ++i) {
      (i < work.inputs ? input_bytes_[i] : output_bytes_[i - work.inputs]) =
          static_cast<std::size_t>(work.tensors[i].buffer_bytes);
    }
    run_ = &Configured::execute;
  }
};

using workload = basic_workload<native>;

}  // namespace LANEWISE_ISA
}  // namespace lanewise
