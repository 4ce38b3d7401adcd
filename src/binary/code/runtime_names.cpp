#include "binary/code/runtime_names.hpp"

#include "binary/code/lift.hpp"
#include "symbols/name.hpp"

namespace convoke::binary {
namespace {

std::string_view bare(std::string_view name) {
    name.remove_prefix(std::min(name.find_first_not_of("_@"), name.size()));
    return name.substr(0, name.find('@'));
}

}  // namespace

bool never_returns(std::string_view name) {
    name = bare(name);
    const bool is_of_c = is_one_of(name, {"abort", "exit", "Exit", "quick_exit", "thrd_exit", "pthread_exit", "longjmp",
                                          "siglongjmp", "longjmp_chk"});
    const bool is_failed_check =
        is_one_of(name, {"assert_fail", "assert_perror_fail", "assert_rtn", "assert_func", "stack_chk_fail",
                         "stack_chk_fail_local", "chk_fail", "fortify_fail", "libc_fatal"});
    const bool is_of_itanium =
        (name.find("__throw_") != name.npos && starts_with_any(name, {"ZSt", "ZNSt"})) ||
        is_one_of(name, {"cxa_throw", "cxa_rethrow", "cxa_bad_cast", "cxa_bad_typeid", "cxa_call_unexpected",
                         "cxa_end_cleanup", "cxa_throw_bad_array_new_length", "Unwind_Resume", "ZSt9terminatev"});
    const bool is_of_microsoft = is_one_of(
        name, {"ExitProcess", "ExitThread", "FreeLibraryAndExitThread", "CxxThrowException",
               "invalid_parameter_noinfo_noreturn", "invoke_watson", "report_gsfailure", "report_rangecheckfailure",
               "std_terminate", "?_Xbad_alloc", "?_Xbad_function_call", "?_Xinvalid_argument", "?_Xlength_error",
               "?_Xout_of_range", "?_Xoverflow_error", "?_Xruntime_error"});
    return is_of_c || is_failed_check || is_of_itanium || is_of_microsoft;
}

bool keeps_arguments(std::string_view name) {
    return is_one_of(bare(name), {"chkstk_ms", "chkstk_darwin", "fentry__"});
}

bool allocates_frame(std::string_view name) { return is_one_of(bare(name), {"chkstk", "alloca_probe"}); }

bool builds_frame(std::string_view name) {
    return starts_with_any(bare(name), {"SEH_prolog", "SEH_epilog", "EH_prolog", "EH_epilog"});
}

std::optional<unsigned> named_parameters(std::string_view name) {
    name = bare(name);
    if (name.ends_with("64")) name.remove_suffix(2);
    if (is_one_of(name, {"ulimit", "prctl", "syscall", "ptrace"})) return 1;
    if (is_one_of(name, {"open", "wopen", "fcntl", "ioctl", "sem_open", "mq_open"})) return 2;
    if (is_one_of(name, {"openat", "sopen", "wsopen", "semctl"})) return 3;
    return name == "mremap" ? std::optional(4U) : std::nullopt;
}

bool copies_memory(std::string_view name) {
    return is_one_of(bare(name), {"memcpy", "memmove", "aeabi_memcpy", "aeabi_memcpy4", "aeabi_memcpy8"});
}

unsigned helper_registers(std::string_view name) {
    constexpr std::string_view prefix = "__aeabi_";
    if (!name.starts_with(prefix)) return 0;
    name.remove_prefix(prefix.size());
    if (starts_with_any(name, {"i2", "ui2", "f2"})) return 1;
    if (starts_with_any(name, {"idiv", "uidiv", "l2", "ul2", "d2", "fadd", "fsub", "fmul", "fdiv", "fcmp"}))
        return name.ends_with('0') ? 0 : 2;
    return starts_with_any(name, {"ldivmod", "uldivmod", "lmul", "dadd", "dsub", "dmul", "ddiv", "dcmp"}) ? 4 : 0;
}

std::optional<std::uint32_t> decorated_bytes(std::string_view name) {
    const std::optional<SymbolName> plain = undecorate(name, *find_target("i686-windows-msvc"));
    return plain && plain->convention == Convention::x86_stdcall && !plain->is_export_name ? plain->argument_bytes
                                                                                           : std::nullopt;
}

}  // namespace convoke::binary
