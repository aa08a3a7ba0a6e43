// The OpenCL back end: context, workload, apply and reductions. Link with the OpenCL loader.
#pragma once

#include "core/hide_macros.hpp"

#include "lanewise.hpp"
#include "opencl/apply.hpp"
#include "opencl/context.hpp"
#include "opencl/device.hpp"
#include "opencl/reduce.hpp"
#include "opencl/workload.hpp"
#include "workload.hpp"

#include "core/restore_macros.hpp"
