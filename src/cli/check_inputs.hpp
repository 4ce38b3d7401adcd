#pragma once

#include "cli/inputs.hpp"
#include "commands/check/check.hpp"

namespace convoke::cli {

/// What the command line of `check` says to read.
struct CheckInputs {
    std::string declarations;
    std::vector<std::string> against;
    std::vector<std::string> targets;
    std::string compiler;
    std::string against_target;
    std::string against_compiler;
    std::string against_language;
    std::vector<std::string> libraries;
    std::vector<std::string> references;
    Selection selection;
    SourceOptions source_options;
};

/// Reads both sides and checks them on each target. Throws InputError, also when nothing was checked.
CheckReport run_check(const CheckInputs& inputs);

}  // namespace convoke::cli
