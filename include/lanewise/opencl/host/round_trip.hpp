// Runs a task on host memory: upload, run, download.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <numeric>
#include <vector>

#include "../../call/call.hpp"
#include "../../call/double_range.hpp"
#include "../../call/plan.hpp"
#include "../../core/config.hpp"
#include "../../core/layout.hpp"
#include "../../core/status.hpp"
#include "../../lanes/native.hpp"
#include "../../map/copy_walk.hpp"
#include "api.hpp"
#include "task.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// A layout with the same order of axes and the same directions, but no gaps.
inline layout packed(const layout& places) {
  std::vector<int> order(static_cast<std::size_t>(places.extents.rank()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int axis) { return magnitude(places.steps[axis]); });
  strides steps = places.steps;
  std::int64_t next = 1;
  for (const int axis : order) {
    steps[axis] = steps[axis] < 0 ? -next : next;
    next *= places.extents[axis];
  }
  return {places.extents, steps};
}

class round_trip {
 public:
  // `starts` has the address of each tensor's element whose indices are all 0.
  round_trip(const task& work, const call& host, std::byte* const* starts)
      : work_{work}, host_{host}, starts_{starts}, buffers_{work.device()} {}

  // The data of a guarded call is checked on the host: its inputs before they go up, and all its
  // results before any is written.
  status run(bool is_guarded, run_events& events) {
    layouts_.reserve(max_tensors);  // the tensors point into it
    status s = is_guarded ? check_inputs_in_double(host_, starts_) : status{};
    for (int i = 0; i < host_.count() && s.ok(); ++i) {
      tensors_[i] = host_.tensors[i];
      if (tensors_[i].where->elements == 0) continue;
      s = i < host_.inputs ? upload(i) : add_packed(i, nullptr);
    }
    if (s.ok()) s = work_.enqueue({tensors_, host_.inputs, host_.outputs}, places_, {}, &events);
    for (int i = host_.inputs; i < host_.count() && s.ok() && is_guarded; ++i)
      s = check_results(i, events.last.get());
    for (int i = host_.inputs; i < host_.count() && s.ok(); ++i) s = download(i, events.last.get());
    return s;
  }

 private:
  // An input goes up as it lies, unless most of that is gaps.
  status upload(int index) {
    const tensor& t = host_.tensors[index];
    const std::int64_t span = span_of(*t.where);
    if (span / 2 <= t.where->elements && static_cast<std::uint64_t>(span * t.element_size) <=
                                             work_.device().device.max_buffer_bytes) {
      return buffers_.add(*t.where, t.element_size, starts_[index], places_[index]);
    }
    if (const status s = allocate(t); !s.ok()) return s;
    const layout dense = packed(*t.where);
    std::byte* const staged = staging_.get() - offsets_of(dense).low * t.element_size;
    copy_on_host(*t.where, starts_[index], dense, staged, t.element_size);
    return add_packed(index, staged);
  }

  status add_packed(int index, const std::byte* content) {
    tensor& t = tensors_[index];
    t.where = &layouts_.emplace_back(packed(*t.where));
    return buffers_.add(*t.where, t.element_size, content, places_[index]);
  }

  status check_results(int index, cl_event done) {
    const tensor& t = host_.tensors[index];
    if (t.integer_bits < 64) return {};
    status s = allocate(t);
    if (s.ok()) s = read(index, staging_.get(), done);
    return s.ok() ? check_double_range(host_, index, staging_.get(), 8, t.where->elements) : s;
  }

  // The gaps of an output may be another thread's, so they are never written back.
  status download(int index, cl_event done) {
    const tensor& t = host_.tensors[index];
    const std::int64_t below = places_[index].first_byte;
    if (span_of(*t.where) == t.where->elements) return read(index, starts_[index] - below, done);
    status s = allocate(t);
    if (s.ok()) s = read(index, staging_.get(), done);
    if (!s.ok()) return s;
    copy_on_host(*tensors_[index].where, staging_.get() + below, *t.where, starts_[index],
                 t.element_size);
    return s;
  }

  status read(int index, std::byte* to, cl_event done) const {
    return check(clEnqueueReadBuffer(work_.device().queue.get(), places_[index].memory, CL_TRUE, 0,
                                     bytes_of(tensors_[index]), to, 1, &done, nullptr),
                 "clEnqueueReadBuffer");
  }

  static void copy_on_host(const layout& in, std::byte* from, const layout& out, std::byte* to,
                           std::int64_t size) {
    const tensor both[] = {{&in, size, {}, {}, {}}, {&out, size, {}, {}, {}}};
    std::byte* const starts[] = {from, to};
    run_copy<native>(plan_for<2>{call{both, 1, 1}}, starts, {0, out.elements});
  }

  static std::size_t bytes_of(const tensor& t) {
    return static_cast<std::size_t>(t.where->elements * t.element_size);
  }

  status allocate(const tensor& t) {
    staging_.reset(new (std::nothrow) std::byte[bytes_of(t)]);
    if (staging_) return {};
    return {errc::out_of_memory, "there is no host memory to pack {} bytes in", bytes_of(t)};
  }

  const task& work_;
  const call& host_;
  std::byte* const* starts_;
  // The call as it is on the device.
  tensor tensors_[max_tensors]{};
  place places_[max_tensors]{};
  std::vector<layout> layouts_;
  own_buffers buffers_;
  std::unique_ptr<std::byte[]> staging_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
