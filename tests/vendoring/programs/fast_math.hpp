#pragma once

#include <span>
#include <string_view>

// These are compiled with -ffast-math.
bool apply_named(std::string_view op, std::span<const float> in, std::span<float> out);
bool divide_by_three(std::span<const float> in, std::span<float> out);
bool accepts_scale(float scale);
