#include "jobs.hpp"

#include <lanewise/lanewise.hpp>

#include <cstdio>

int main() {
  std::printf("%-36s %12s %12s %9s\n", "job", lanewise::native::name, "plain loop", "speed-up");
  bool all_agree = true;
  for (const auto job : {camera_frame, log_mel, yolox_input, yolox_decoding, rotary_embedding,
                         ggml_blocks, snake, mu_law_audio}) {
    all_agree &= job();
  }
  return all_agree ? 0 : 1;
}
