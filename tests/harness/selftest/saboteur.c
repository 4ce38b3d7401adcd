/* Linked between the engine and the runtime with --wrap, it commits the fault that $FAULT names. */
#define _GNU_SOURCE
#include <convoke/convoke.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../target/engine/engine.h"

#define WRAP(result, name, ...)            \
    extern __typeof__(name) __real_##name; \
    result __wrap_##name(__VA_ARGS__)

static int commits(const char* fault) { return strcmp(getenv("FAULT"), fault) == 0; }

static pid_t first_process;
__attribute__((constructor)) static void start(void) { first_process = getpid(); }

static int is_compiled;

WRAP(convoke_status, convoke_plan_compile, const convoke_plan* plan) {
    is_compiled = 1;
    return commits("never_compiles") ? CONVOKE_OK : __real_convoke_plan_compile(plan);
}

WRAP(void, client_call, Code* function, void* result, void** args) {
    __real_client_call(function, result, args);
    if (commits("writes_past_result")) ((char*)result)[SCENE->result.size] = 0;
    if (commits("changes_argument")) *(char*)args[0] = 0;
    if ((commits("wrong_once_compiled") && is_compiled && function == probe_entry) ||
        (commits("wrong_on_second_thread") && gettid() != getpid()) ||
        (commits("wrong_after_fork") && getpid() != first_process)) {
        *(char*)result ^= 1;
    }
}

WRAP(void, handle, void* result, void* const* args) {
    _Alignas(16) char room[64];
    void* moved = memcpy(room + 1, args[0], SCENE->params[0].size);
    __real_handle(result, commits("misaligns_argument") ? &moved : args);
}

WRAP(convoke_status, convoke_plan_from, const convoke_signature* given, convoke_plan** out) {
    convoke_signature signature = *given;
    if (commits("compiled_at_birth")) {
        const convoke_status status = __real_convoke_plan_from(given, out);
        return status != CONVOKE_OK ? status : __real_convoke_plan_compile(*out);
    }
    if (commits("other_compiler")) signature.compiler = CONVOKE_CLANG;
    if (commits("other_convention")) signature.convention = CONVOKE_SYSV64;
    if (commits("forgets_win64_registers") && signature.convention == CONVOKE_WIN64) {
        signature.convention = CONVOKE_USERCALL;
        return convoke_plan_with(&signature, &(convoke_details){.places = (const char*[]){"rcx"}}, out);
    }
    return __real_convoke_plan_from(&signature, out);
}

WRAP(convoke_status, convoke_plan_with, const convoke_signature* signature, const convoke_details* given,
     convoke_plan** out) {
    convoke_details details = *given;
    if (commits("forgets_this_offset")) details.this_offset = 0;
    if (commits("next_slot")) details.slot ^= 1;
    if (commits("forgets_places")) details.places = (const char* [max_params]){0};
    if (commits("forgets_spoiled")) details.spoiled = NULL;
    return __real_convoke_plan_with(signature, &details, out);
}

static convoke_lifetime honest;

static void copy(void* to, void* from, void* user) {
    char elsewhere[sizeof(int)];
    if (commits("copies_twice")) honest.copy(to, from, user);
    honest.copy(commits("moves_the_copy") ? elsewhere : to, from, user);
    if (commits("moves_the_copy")) memcpy(to, elsewhere, sizeof elsewhere);
    if (commits("destroys_early")) honest.destroy(to, user);
}

static void destroy(void* object, void* user) {
    if (commits("destroys_twice")) honest.destroy(object, user);
    if (!commits("never_destroys") && !commits("destroys_early")) honest.destroy(object, user);
}

WRAP(convoke_status, convoke_class_new, const convoke_type* members, unsigned traits, const convoke_lifetime* lifetime,
     convoke_type** out) {
    if (lifetime == NULL) return __real_convoke_class_new(members, traits, NULL, out);
    honest = *lifetime;
    return __real_convoke_class_new(
        members, traits, &(convoke_lifetime){copy, honest.destroy != NULL ? destroy : NULL, honest.user}, out);
}

WRAP(void, convoke_call_batch, const convoke_plan* plan, Code* function, size_t rows, const convoke_column* results,
     const convoke_column* args) {
    const convoke_column still = {args[0].data, 0};
    const convoke_column one_result = {results->data, 0};
    __real_convoke_call_batch(plan, function, commits("no_rows_is_one") && rows == 0 ? SCENE->rows > 1 : rows,
                              commits("forgets_result_stride") ? &one_result : results,
                              commits("forgets_stride") ? &still : args);
}

WRAP(convoke_status, convoke_adapter_new, const convoke_plan* from, const convoke_plan* to, Code* function,
     const void* const* bound, convoke_callback** out) {
    if (commits("binds_first_for_all") && bound != NULL) {
        const void* same[max_params] = {0};
        const void* first = NULL;
        for (uint32_t index = 0; index < SCENE->count; ++index) {
            if (first == NULL) first = bound[index];
            if (bound[index] != NULL) same[index] = first;
        }
        return __real_convoke_adapter_new(from, to, function, same, out);
    }
    return __real_convoke_adapter_new(from, to, function, bound, out);
}

WRAP(convoke_status, convoke_guarded_call, const convoke_plan* plan, Code* function, void* result, void* const* args,
     convoke_violation* violation) {
    const convoke_status status = __real_convoke_guarded_call(plan, function, result, args, violation);
    if (commits("false_alarm")) *violation = (convoke_violation){.direction_flag = 1, .message = "no"};
    if (commits("blames_next_register")) violation->integer_registers <<= 1;
    if (commits("drift_has_wrong_sign")) violation->stack_drift = -violation->stack_drift;
    if (commits("leaves_a_float") && status != CONVOKE_OK) __asm__ volatile("fld1");
    return commits("false_alarm") ? CONVOKE_VIOLATION : commits("keeps_quiet") ? CONVOKE_OK : status;
}

WRAP(convoke_status, convoke_guard_new, const convoke_plan* plan, Code* function, convoke_reporter* reporter,
     void* user, convoke_callback** out) {
    return commits("only_forwards") ? __real_convoke_adapter_new(plan, plan, function, NULL, out)
                                    : __real_convoke_guard_new(plan, function, reporter, user, out);
}
