#include "jobs.hpp"

#include <lanewise/lanewise.hpp>

#include <cstdio>

int main() {
  std::printf("%-36s %12s %12s %9s\n", "job", lanewise::native::name, "plain loop", "speed-up");
  bool all_agree = true;
  for (const auto job :
       {log_mel, yolox_input, yolox_boxes, rotary_embedding, snake, mu_law_audio}) {
    all_agree &= job();
  }
  return all_agree ? 0 : 1;
}
