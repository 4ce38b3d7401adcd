#include "common/input_error.hpp"

#include <map>

namespace convoke {
namespace {

struct SettingWords {
    std::string_view name;
    std::string_view stand_in{};
};

std::map<Setting, SettingWords>& setting_words() {
    static std::map<Setting, SettingWords> words{
        {Setting::target, {"the target"}},
        {Setting::compiler, {"the compiler"}},
        {Setting::language, {"the language"}},
        {Setting::function, {"the function name"}},
        {Setting::all_functions, {"a listing of all functions"}},
        {Setting::varargs, {"the list of variadic types"}},
        {Setting::include_folder, {"the compiler flag -I"}},
        {Setting::define, {"the compiler flag -D"}},
        {Setting::sysroot, {"a system root in the compiler flags"}},
        {Setting::compiler_flags, {"the compiler flags"}},
        {Setting::encoding, {"the text encoding"}},
        {Setting::callee_function, {"the callee's function name"}},
        {Setting::callee_varargs, {"the callee's list of variadic types"}},
        {Setting::types, {"a source of types"}},
        {Setting::against, {"the files to compare with"}},
        {Setting::library, {"the library's name"}},
        {Setting::reference, {"the referenced assemblies"}},
        {Setting::new_baseline, {"a request for a new baseline"}},
        {Setting::verbose, {"the full report"}},
        {Setting::format, {"the format"}},
        {Setting::role, {"the role"}},
        {Setting::adapter_convention, {"the adapter's convention"}},
        {Setting::symbol, {"the symbol's name"}},
    };
    return words;
}

}  // namespace

std::string setting_name(Setting setting, std::string_view value) {
    std::string text(setting_words().at(setting).name);
    return value.empty() ? text : text.append(" ").append(value);
}

std::string setting_usage(Setting setting) { return setting_name(setting, setting_words().at(setting).stand_in); }

void rename_setting(Setting setting, std::string_view name, std::string_view stand_in) {
    setting_words()[setting] = {name, stand_in};
}

}  // namespace convoke
