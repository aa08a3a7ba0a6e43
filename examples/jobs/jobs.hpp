// Jobs from real models. Each says whether lanewise and a plain loop agree.
#pragma once

bool camera_frame();
bool ggml_blocks();
bool log_mel();
bool mu_law_audio();
bool rotary_embedding();
bool snake();
bool yolox_decoding();
bool yolox_input();
