#pragma once

#include <convoke/convoke.h>
#include <dlfcn.h>

namespace convoke::stress {

// clang-format off
#define CONVOKE_EACH_FUNCTION(each) \
    each(scalar) each(struct_new) each(packed_struct_new) each(union_new) each(array_new) each(type_free) \
    each(type_size) each(field_offset) each(plan_new) each(plan_free) each(plan_compile) each(plan_is_compiled) \
    each(call_batch) each(callback_new) each(callback_address) each(callback_compile) each(callback_free) \
    each(adapter_new) each(guarded_call) each(guard_new)
// clang-format on

/// One copy of the runtime: the one that is linked in, or else one that `dlopen` has loaded.
struct Api {
    Api() = default;
    explicit Api(void* library){
#define CONVOKE_FIND(name) name = reinterpret_cast<decltype(name)>(dlsym(library, "convoke_" #name));
        CONVOKE_EACH_FUNCTION(CONVOKE_FIND)}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declarator.
#define CONVOKE_MEMBER(name) decltype(&convoke_##name) name = convoke_##name;
    CONVOKE_EACH_FUNCTION(CONVOKE_MEMBER)
};

}  // namespace convoke::stress
