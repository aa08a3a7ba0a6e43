// The typed interface: views, slices, ops, apply, copy, fill and reductions.
#pragma once

#include "core/hide_macros.hpp"

#include "engine/apply.hpp"
#include "engine/copy.hpp"
#include "engine/fill.hpp"
#include "ops/chain.hpp"
#include "ops/list.hpp"
#include "reductions/reduce.hpp"
#include "reductions/rows.hpp"
#include "version.hpp"
#include "views/print.hpp"
#include "views/slice.hpp"
#include "views/view.hpp"

#include "core/restore_macros.hpp"
