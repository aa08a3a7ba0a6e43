// Jobs from real models. Each says whether lanewise and a plain loop agree.
#pragma once

bool log_mel();
bool mu_law_audio();
bool rotary_embedding();
bool snake();
bool yolox_boxes();
bool yolox_input();
