// The run-time typed interface, for inference engines: validate, configure once, execute often.
#pragma once

#include "core/hide_macros.hpp"

#include "profile/profiler.hpp"
#include "runtime/basic_workload.hpp"
#include "runtime/print.hpp"
#include "runtime/validate.hpp"
#include "version.hpp"

#include "core/restore_macros.hpp"
