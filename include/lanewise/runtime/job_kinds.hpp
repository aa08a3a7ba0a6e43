// The three kinds of descriptor, and the job that checks each. A job has an `error`, the counts
// `inputs` and count(), and its `tensors`, which is all that basic_workload and validate ask of it.
#pragma once

#include <type_traits>

#include "../core/config.hpp"
#include "descriptor.hpp"
#include "fold_descriptor.hpp"
#include "index_descriptor.hpp"
#include "index_job.hpp"
#include "job.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class What>
using kind_of = std::conditional_t<any_index<What>, index_descriptor,
                                   std::conditional_t<any_fold<What>, fold_descriptor, descriptor>>;

template <class What>
using job_of = std::conditional_t<any_index<What>, index_job, job>;

}  // namespace lanewise::detail::inline LANEWISE_ISA
