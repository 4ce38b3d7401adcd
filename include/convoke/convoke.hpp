// Convoke's C++20 API. It is a thin layer of templates over the C API, and adds no cost to a call.
#pragma once

#include <convoke/adapter.hpp>
#include <convoke/callback.hpp>
#include <convoke/guard.hpp>
#include <convoke/plan.hpp>
#include <convoke/variadic.hpp>
#include <convoke/vtable.hpp>
