// The programs of one context, each built once, with their binaries on disk if the user asks.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <system_error>
#include <unordered_map>

#include "../../core/config.hpp"
#include "../../core/status.hpp"
#include "../../runtime/profile_sink.hpp"
#include "../device.hpp"
#include "../record/source.hpp"
#include "api.hpp"
#include "binary_cache.hpp"
#include "program.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

class program_cache {
 public:
  // An empty directory means none.
  status open(cl_context context, const opencl::device_info& device,
              const std::filesystem::path& directory) {
    target_ = {context, device.id, "-cl-std=CL1.2 -w", device.max_group_size};
    if (device.rounds_divide_and_sqrt) target_.options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (directory.empty()) return {};
    key_start_ =
        device.platform + '\n' + device.name + '\n' + device.driver + '\n' + target_.options + '\n';
    std::error_code error;
    directory_ = std::filesystem::absolute(directory, error);
    if (!error) std::filesystem::create_directories(directory_, error);
    if (!error) return {};
    return {errc::invalid_argument, "the cache directory '{}' cannot be used: {}",
            lasting(directory.string()), lasting(error.message())};
  }

  // The program lasts as long as the cache. Only threads that want the same one wait for its build,
  // and a failed build is tried again by the next caller.
  status get(const source& from, const reporter& to, const program*& result) {
    slot& found = slot_for(from.text);
    const std::lock_guard lock{found.guard};
    if (!found.ready) {
      const scoped_event event{to, event_kind::build};
      if (const status s = build(from, found.built); !s.ok()) return s;
      found.ready = true;
    }
    result = &found.built;
    return {};
  }

 private:
  struct slot {
    std::mutex guard;
    program built;
    bool ready = false;
  };

  slot& slot_for(const std::string& text) {
    const std::lock_guard lock{guard_};
    return slots_[text];
  }

  status build(const source& from, program& result) const {
    if (directory_.empty()) return result.build_source(target_, from);
    const cache_entry entry{directory_, key_start_ + from.text};
    const std::string cached = entry.read();
    if (!cached.empty() && result.build_binary(target_, from, cached).ok()) return {};
    if (const status s = result.build_source(target_, from); !s.ok()) return s;
    if (const std::string fresh = result.binary(target_.device); !fresh.empty()) entry.write(fresh);
    return {};
  }

  build_target target_{};
  std::filesystem::path directory_;
  std::string key_start_;
  std::mutex guard_;
  std::unordered_map<std::string, slot> slots_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
