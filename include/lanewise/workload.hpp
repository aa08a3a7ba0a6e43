// The run-time typed interface, for inference engines: validate, configure once, execute often.
#pragma once

#include "runtime/basic_workload.hpp"
#include "runtime/print.hpp"
#include "runtime/profiler.hpp"
#include "runtime/validate.hpp"
#include "version.hpp"
