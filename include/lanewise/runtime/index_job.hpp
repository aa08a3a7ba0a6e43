// An index_descriptor and its infos, checked and lowered.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../index/checks.hpp"
#include "index_descriptor.hpp"
#include "job_tensor.hpp"
#include "list_of.hpp"
#include "tensor_info.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct index_job {
  status error;  // unless this is ok, nothing else may be used
  index_op op;
  int inputs;
  int outputs;
  int axis = -1;
  bool copies_bits = false;  // from the input to the first output
  union {
    job_tensor tensors[3];
  };

  index_job(const index_descriptor& what, list_of<tensor_info> in,
            list_of<tensor_info> out) noexcept
      : op{what.op}, inputs{picks() ? 2 : 1}, outputs{op == index_op::top_k ? 2 : 1} {
    error = is_named(op, index_op_names)
                ? check_counts(in.size(), out.size(), "infos")
                : status{errc::invalid_argument, "the op has the unknown value {}",
                         static_cast<int>(op)};
    if (!error.ok()) return;
    for (int i = 0; i < count(); ++i) {
      new (&tensors[i])
          job_tensor{i < inputs ? in[i] : out[i - inputs], tensor_name(i, inputs, outputs)};
    }
    index_call c = lowered();
    const bool has_bool = tensors[op == index_op::top_k ? 2 : 1].type == data_type::boolean;
    error = check_index_layouts(c, op, what.axis, has_bool);
    if (!error.ok()) return;
    axis = c.axis;
    const job_tensor& to = tensors[inputs];
    copies_bits =
        tensors[0].type == to.type &&
        (c.is_empty() || (keeps_channels(c) &&
                          same_scaling({tensors[0].whole, c.tensors[0].channels},
                                       {to.whole, c.tensors[inputs].channels}, to.where.extents)));
    if (!copies_bits || !picks()) error = check_scales(c.as_call());
  }

  [[nodiscard]] int count() const noexcept { return inputs + outputs; }
  [[nodiscard]] bool picks() const noexcept {
    return op == index_op::gather || op == index_op::scatter;
  }

  status check_counts(std::size_t in, std::size_t out, const char* things) const noexcept {
    const bool of_inputs = in != static_cast<std::size_t>(inputs);
    if (!of_inputs && out == static_cast<std::size_t>(outputs)) return {};
    return {errc::invalid_argument,
            "{} {} {} were given, and {} takes {}",
            of_inputs ? in : out,
            of_inputs ? "input" : "output",
            things,
            name_of(op),
            of_inputs ? inputs : outputs};
  }

  // A call with no addresses yet, which borrows the job.
  [[nodiscard]] index_call lowered() const noexcept {
    index_call c{inputs, outputs, {}, {}, {}, {}, axis};
    for (int i = 0; i < count(); ++i) {
      c.tensors[i] = tensors[i].lowered();
      c.formats[i] = tensors[i].format();
    }
    return c;
  }

  // Read plus written by all parts. Of a tensor that is picked from, only the picked elements
  // count.
  [[nodiscard]] std::uint64_t bytes_moved() const noexcept {
    const int picked = !picks() ? -1 : op == index_op::gather ? 0 : 2;
    std::uint64_t bytes = 0;
    for (int i = 0; i < count(); ++i) {
      auto elements = static_cast<std::uint64_t>(tensors[i == picked ? 2 : i].where.elements);
      if (i == picked && elements != 0) {
        elements /= static_cast<std::uint64_t>(tensors[2].where.extents[axis]);
        elements *= static_cast<std::uint64_t>(tensors[1].where.extents[axis]);
      }
      bytes += elements * static_cast<std::uint64_t>(tensors[i].element_size);
    }
    return bytes;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
