/* The engine as a client of convoke.h. */
#include <convoke/convoke.h>
#include <string.h>

#include "engine.h"

static convoke_type* types[max_types];
static uint32_t type_count;
static convoke_plan* plans[2];
static convoke_callback* callback;
static uint32_t callback_form;

/* What each parameter's lifetime needs to know. */
static struct Class {
    uint32_t size, destructors;
} classes[max_params];

static int succeeds(convoke_status status) { return require(status == CONVOKE_OK, convoke_status_text(status)); }

static void count_destructors(uint32_t count) { *(uint32_t*)(void*)(shared_ + SHARED_DESTROYED) += count; }

static void copy(void* to, void* from, void* user) {
    const struct Class* class = user;
    struct Life* life = &FINDINGS->lives[class - classes];
    memcpy(to, from, class->size);
    count_destructors(-class->destructors);
    ++life->copies;
    life->copied_to = (uint32_t)(Word)to;
}

/* Spoils the object, so that it shows if anybody still needs it. */
static void destroy(void* object, void* user) {
    const struct Class* class = user;
    struct Life* life = &FINDINGS->lives[class - classes];
    memset(object, 0x5c, class->size);
    count_destructors(class->destructors);
    ++life->destructions;
    life->destroyed_at = (uint32_t)(Word)object;
}

static convoke_status new_class(const struct TypeOrder* order, convoke_type** out) {
    if (!order->has_lifetime) return convoke_class_new(types[order->part], order->traits, NULL, out);
    classes[order->param] = (struct Class){order->size, order->destructors};
    const convoke_lifetime lifetime = {copy, order->traits & CONVOKE_DESTRUCTOR ? destroy : NULL,
                                       &classes[order->param]};
    return convoke_class_new(types[order->part], order->traits, &lifetime, out);
}

static convoke_status new_record(const struct TypeOrder* order, convoke_type** out) {
    const convoke_type* parts[max_fields];
    convoke_field fields[max_fields];
    size_t aligns[max_fields];
    for (uint32_t index = 0; index < order->count; ++index) {
        const struct FieldOrder* field = &order->fields[index];
        parts[index] = types[field->type];
        aligns[index] = field->align;
        fields[index] = (convoke_field){parts[index], field->offset, field->kind, field->bit_offset, field->bit_width};
    }
    const convoke_layout layout = {fields, order->count, order->size, order->align, (int)order->is_union};
    const convoke_alignments alignments = {aligns, order->required_align};
    const convoke_status status = order->form == form_aligned    ? convoke_layout_with(&layout, &alignments, out)
                                  : order->form == form_explicit ? convoke_layout_new(&layout, out)
                                  : order->form == form_packed   ? convoke_packed_struct_new(parts, order->count, out)
                                  : order->is_union              ? convoke_union_new(parts, order->count, out)
                                                                 : convoke_struct_new(parts, order->count, out);
    for (uint32_t index = 0; status == CONVOKE_OK && index < order->count; ++index) {
        require(convoke_field_offset(*out, index) == fields[index].offset, "the API puts a field elsewhere");
    }
    return status;
}

static convoke_status new_type(const struct TypeOrder* order, convoke_type** out) {
    switch (order->form) {
    case form_scalar:
        *out = convoke_type_share(convoke_scalar(order->part));
        require(*out != NULL, "the API lacks a scalar that the compiler has");
        return CONVOKE_OK;
    case form_array: return convoke_array_new(types[order->part], order->count, out);
    case form_vector: return convoke_vector_new(types[order->part], order->count, out);
    case form_complex: return convoke_complex_new(types[order->part], out);
    case form_class: return new_class(order, out);
    default: return new_record(order, out);
    }
}

void client_describe(const struct TypeOrder* order) {
    convoke_type** out = &types[type_count++];
    if (!succeeds(new_type(order, out))) return;
    require(convoke_type_size(*out) == order->size, "the API gives a type another size");
    require(convoke_type_align(*out) == order->align, "the API gives a type another alignment");
}

static const char* or_null(const char* place) { return place[0] != 0 ? place : NULL; }

void client_plan(const struct PlanOrder* order) {
    const convoke_type* params[max_params];
    const char* places[max_params];
    for (uint32_t index = 0; index < order->count; ++index) {
        params[index] = types[order->params[index]];
        places[index] = or_null(order->places[index]);
    }
    const convoke_signature signature = {order->convention, order->compiler,         types[order->result], params,
                                         order->count,      (int)order->is_variadic, order->named_count};
    const convoke_details details = {.role = order->role,
                                     .this_offset = order->this_offset,
                                     .is_virtual = (int)order->is_virtual,
                                     .slot = order->slot,
                                     .regparm = order->regparm,
                                     .places = order->is_custom ? places : NULL,
                                     .result_place = or_null(order->result_place),
                                     .spoiled = order->has_spoiled ? order->spoiled : NULL};
    convoke_plan** out = &plans[order->plan];
    const int is_plain = order->role == CONVOKE_FUNCTION && order->regparm == 0 && !order->is_custom;
    succeeds(is_plain ? convoke_plan_from(&signature, out) : convoke_plan_with(&signature, &details, out));
}

static void forward(void* result, void* const* args, void* user) {
    require(user == &callback, "the handler gets another user pointer");
    handle(result, args);
}

static void note(const convoke_violation* violation, void* user) {
    require(user == &callback, "the reporter gets another user pointer");
    const char* end = memchr(violation->message, 0, sizeof violation->message);
    require(end != NULL && end != violation->message, "a violation has no message");
    ++FINDINGS->violations;
    FINDINGS->violation =
        (struct Reported){(int32_t)violation->stack_drift, violation->x87_drift, (uint32_t)violation->integer_registers,
                          (uint32_t)violation->vector_registers, violation->direction_flag != 0};
}

static convoke_status new_adapter(const struct CallbackOrder* order, Code* function) {
    const void* bound[max_params] = {0};
    for (uint32_t index = 0; index < SCENE->count; ++index) {
        if (order->bound >> index & 1)
            bound[index] = shared_ + ENGINE_ROWS + (SCENE->params[index].offset - SHARED_GIVEN);
    }
    return convoke_adapter_new(plans[0], plans[1], function, order->bound != 0 ? bound : NULL, &callback);
}

static void free_plans(void) {
    for (int index = 0; index < 2; ++index) {
        convoke_plan_free(plans[index]);
        plans[index] = NULL;
    }
}

Code* client_callback(const struct CallbackOrder* order) {
    Code* function = (Code*)symbols_[order->function];
    callback_form = order->form;
    succeeds(order->form == form_handler   ? convoke_callback_new(plans[0], forward, &callback, &callback)
             : order->form == form_adapter ? new_adapter(order, function)
                                           : convoke_guard_new(plans[0], function, note, &callback, &callback));
    /* An object may outlive those that it was made from. */
    if (order->form != form_handler) free_plans();
    return convoke_callback_address(callback);
}

void client_free_types(void) {
    for (uint32_t index = 0; index < type_count; ++index) {
        convoke_type_free(types[index]);
        types[index] = NULL;
    }
    type_count = 0;
}

void client_free_all(void) {
    client_free_types();
    free_plans();
    convoke_callback_free(callback);
    callback = NULL;
}

static void call_batch(Code* function, void* result, void** args) {
    convoke_column columns[max_params];
    for (uint32_t index = 0; index < SCENE->count; ++index) {
        columns[index] = (convoke_column){args[index], SCENE->params[index].stride};
    }
    const convoke_column results = {result, SCENE->result.stride};
    convoke_call_batch(plans[0], function, 0, &results, columns);
    convoke_call_batch(plans[0], function, SCENE->rows, &results, columns);
}

void client_call(Code* function, void* result, void** args) {
    if (SCENE->manner == manner_plain) {
        convoke_call(plans[0], function, result, args);
    } else if (SCENE->manner == manner_batch) {
        call_batch(function, result, args);
    } else {
        convoke_violation violation;
        memset(&violation, 0x5a, sizeof violation);
        const convoke_status status = convoke_guarded_call(plans[0], function, result, args, &violation);
        if (status == CONVOKE_VIOLATION) {
            note(&violation, &callback);
        } else {
            succeeds(status);
        }
    }
}

void client_compile(void (*use)(void)) {
    (void)use;
    const convoke_status status =
        plans[0] != NULL ? convoke_plan_compile(plans[0]) : convoke_callback_compile(callback);
    if (status == CONVOKE_LIMIT_EXCEEDED) {
        FINDINGS->stays_interpreted = 1;
    } else {
        succeeds(status);
    }
}

void client_expect(int compiled) {
    if (FINDINGS->stays_interpreted) return;
    if (plans[0] != NULL) {
        require(!convoke_plan_is_compiled(plans[0]) == !compiled,
                compiled ? "the plan stays interpreted" : "the plan is not interpreted");
    }
    if (callback != NULL && callback_form != form_guard) {
        require(!convoke_callback_is_compiled(callback) == !compiled,
                compiled ? "the callback stays interpreted" : "the callback is not interpreted");
    }
}
