// Jobs that between them take each path of the engine, with each size of element.
#pragma once

#include "support/make_job.hpp"

#include <cstdint>
#include <vector>

namespace support {

inline const std::vector<job>& copy_jobs() {
  static const std::vector<job> jobs{
      copy_job<std::uint8_t>(), copy_job<lw::float16>(), copy_job<opaque<3>>(),
      copy_job<float>(),        copy_job<double>(),      copy_job<opaque<12>>(),
      copy_job<opaque<16>>(),   copy_job<opaque<136>>(),
  };
  return jobs;
}

// Those with one size on both sides negate, so that an element done twice in place shows.
inline const std::vector<job>& apply_jobs() {
  using int8 = lw::quantized<std::int8_t>;
  using uint8 = lw::quantized<std::uint8_t>;
  static const std::vector<job> jobs{
      apply_job<float>(lw::neg, neg_model),
      apply_job<int8>(lw::neg, neg_model),
      apply_job<lw::float16, lw::bfloat16>(lw::neg, neg_model),
      apply_job<std::int64_t>(lw::neg, neg_model),
      apply_job<uint8, lw::quantized<std::int16_t>>(lw::neg, neg_model),
      convert_job<uint8, float>(),
      convert_job<float, uint8>(),
      convert_job<lw::float16, float>(),
      convert_job<float, lw::float16>(),
      convert_job<float, std::int64_t>(),
      convert_job<std::int64_t, std::uint8_t>(),
      convert_job<float, double>(),
      convert_job<double, float>(),
      convert_job<std::uint8_t, double>(),
  };
  return jobs;
}

inline std::vector<job> engine_jobs() {
  std::vector<job> jobs = copy_jobs();
  jobs.insert(jobs.end(), apply_jobs().begin(), apply_jobs().end());
  return jobs;
}

}  // namespace support
