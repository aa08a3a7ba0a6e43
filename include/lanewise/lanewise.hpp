// The typed interface: views, slices, ops, apply, copy, fill, reductions and indices.
#pragma once

#include "core/hide_macros.hpp"

#include "index/indices.hpp"
#include "map/apply.hpp"
#include "map/copy.hpp"
#include "map/fill.hpp"
#include "ops/chain.hpp"
#include "ops/list.hpp"
#include "reduce/reduce.hpp"
#include "reduce/rows.hpp"
#include "version.hpp"
#include "views/print.hpp"
#include "views/slice.hpp"
#include "views/view.hpp"

#include "core/restore_macros.hpp"
