#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace convoke {

/// Bad usage or bad input. The message names the cause and the way out; the tool exits with 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What a message may ask its reader to change. Only the program at the top knows how its users do that.
enum class Setting {
    target,
    compiler,
    language,
    function,
    all_functions,
    varargs,
    include_folder,
    define,
    sysroot,
    compiler_flags,
    encoding,
    callee_function,
    callee_varargs,
    types,
    against,
    library,
    reference,
    new_baseline,
    verbose,
    format,
    role,
    adapter_convention,
    symbol,
};

/// For a sentence: "--target" on the command line, and "the target" in a library. A value follows: "--target win32".
std::string setting_name(Setting setting, std::string_view value = {});

/// As `setting_name`, with a stand-in for the value where the program has one: "--sysroot FOLDER".
std::string setting_usage(Setting setting);

/// Replaces the words for a setting. The texts must outlive all messages, and no other thread may run yet.
void rename_setting(Setting setting, std::string_view name, std::string_view stand_in = {});

}  // namespace convoke
