// A job configured once for a CPU back end, to be executed often.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/native.hpp"
#include "any_workload.hpp"
#include "configured_job.hpp"
#include "descriptor.hpp"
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
  map.step = 1;
  return to;
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// It adds only a constructor, so nothing is lost by copying it into an any_workload.
template <class Backend>
class basic_workload : public any_workload {
 public:
  // Borrows nothing but the sink. One that was described wrongly keeps its error.
  basic_workload(const descriptor& what, const tensor_info& in, const tensor_info& out,
                 const profiling& options = {})
      : any_workload{Backend::name, options} {
    static_assert(sizeof(configured) <= sizeof(configured_) && alignof(configured) <= 8 &&
                  std::is_trivially_copyable_v<configured>);
    auto& self = *new (configured_) configured{what, in, out};
    status_ = self.work.error;
    status_.update(own(self.work, options.name));
    if (!status_.ok()) return;
    reporter_.describe(name_, backend_, what, in, out);
    const detail::scoped_event event{reporter_, event_kind::configure};
    self.prepare();
    input_bytes_ = static_cast<std::size_t>(self.work.in.buffer_bytes);
    output_bytes_ = static_cast<std::size_t>(self.work.out.buffer_bytes);
    run_ = &configured::execute;
  }

 private:
  using configured = detail::configured_job<Backend>;

  lanewise::status own(detail::job& work, std::string_view text) noexcept {
    const std::size_t arrays =
        work.error.ok() ? channel_bytes(work.in) + channel_bytes(work.out) : 0;
    if (arrays + text.size() == 0) return {};
    std::byte* const block = owned_.allocate(arrays + text.size());
    if (block == nullptr) {
      return {errc::out_of_memory, "no memory for the {} bytes of a workload's arrays and name",
              arrays + text.size()};
    }
    if (arrays != 0) move_channels(work.out, move_channels(work.in, block));
    char* const letters = reinterpret_cast<char*>(block + arrays);
    name_ = {letters, text.copy(letters, text.size())};
    return {};
  }
};

using workload = basic_workload<native>;

}  // namespace LANEWISE_ISA
}  // namespace lanewise
