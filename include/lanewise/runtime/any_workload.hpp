// A CPU workload of any back end. Files built with different -m flags can pass it between them:
// it runs the code of the file that configured it, and including it compiles no kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "../core/config.hpp"
#include "../core/limits.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "list_of.hpp"
#include "one_or_more.hpp"
#include "profile_sink.hpp"
#include "shared_block.hpp"

namespace lanewise {

class any_workload {
 public:
  using input_buffers = list_of<std::span<const std::byte>>;
  using output_buffers = list_of<std::span<std::byte>>;

  LANEWISE_SHARED any_workload() noexcept : any_workload("none", profiling{nullptr, {}, 0}) {}
  LANEWISE_SHARED any_workload(const any_workload&) noexcept = default;
  LANEWISE_SHARED any_workload& operator=(const any_workload&) noexcept = default;
  LANEWISE_SHARED ~any_workload() = default;

  // There is a buffer for each tensor, which starts where its info's offset counts from. Any number
  // of threads may call this at once. A call that fails has written nothing.
  LANEWISE_SHARED lanewise::status execute(const one_or_more<std::span<const std::byte>>& in,
                                           const one_or_more<std::span<std::byte>>& out,
                                           const part& which = {}) const {
    if (run_ == nullptr) return status_;
    return run_(configured_, reporter_, in.list(), out.list(), which);
  }

  [[nodiscard]] LANEWISE_SHARED const lanewise::status& status() const noexcept { return status_; }
  [[nodiscard]] LANEWISE_SHARED std::uint64_t id() const noexcept { return reporter_.id; }
  [[nodiscard]] LANEWISE_SHARED std::string_view name() const noexcept { return name_; }
  [[nodiscard]] LANEWISE_SHARED const char* backend() const noexcept { return backend_; }

  // The least that execute's buffers must hold; 0 if the status is an error.
  [[nodiscard]] LANEWISE_SHARED std::size_t input_bytes() const noexcept { return input_bytes_[0]; }
  [[nodiscard]] LANEWISE_SHARED std::size_t output_bytes() const noexcept {
    return output_bytes_[0];
  }
  // The same of one of several, or 0 if there is no such tensor.
  [[nodiscard]] LANEWISE_SHARED std::size_t input_bytes(int index) const noexcept {
    return index >= 0 && index < max_inputs ? input_bytes_[index] : 0;
  }
  [[nodiscard]] LANEWISE_SHARED std::size_t output_bytes(int index) const noexcept {
    return index >= 0 && index < max_outputs ? output_bytes_[index] : 0;
  }

 protected:
  LANEWISE_SHARED any_workload(const char* backend_name, const profiling& options) noexcept
      : status_{errc::invalid_argument, "the workload was never configured"},
        reporter_{options},
        backend_{backend_name} {}

  lanewise::status (*run_)(const std::byte* configured, const detail::reporter&, input_buffers,
                           output_buffers,
                           const part&) = nullptr;  // null if the status is an error
  lanewise::status status_;
  detail::reporter reporter_;
  const char* backend_;
  std::string_view name_;
  std::size_t input_bytes_[max_inputs] = {};
  std::size_t output_bytes_[max_outputs] = {};
  detail::shared_block owned_;             // the functor, the per-axis arrays and the name
  alignas(8) std::byte configured_[7936];  // of a type that only the back end knows
};

}  // namespace lanewise
