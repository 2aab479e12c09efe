/* Constructors and destructors. The arrays that list them are known only once relocated. */
#include "plan/steps.h"
#include "plan/writes.h"

static const struct phase {
    enum eltool_step_kind kind;
    const char *function_name, *array_name;
    int64_t function_tag, array_tag, size_tag;
    uint32_t section_type;
} phases[] = {
    [PHASE_PREINIT] = {ELTOOL_STEP_CONSTRUCTOR, NULL, "DT_PREINIT_ARRAY", DT_NULL, DT_PREINIT_ARRAY,
                       DT_PREINIT_ARRAYSZ, SHT_PREINIT_ARRAY},
    [PHASE_INIT] = {ELTOOL_STEP_CONSTRUCTOR, "DT_INIT", "DT_INIT_ARRAY", DT_INIT, DT_INIT_ARRAY,
                    DT_INIT_ARRAYSZ, SHT_INIT_ARRAY},
    [PHASE_FINI] = {ELTOOL_STEP_DESTRUCTOR, "DT_FINI", "DT_FINI_ARRAY", DT_FINI, DT_FINI_ARRAY,
                    DT_FINI_ARRAYSZ, SHT_FINI_ARRAY},
};

struct call {
    struct module *provider; /* NULL if only the running process knows the function */
    uint64_t address;
};

struct call_array {
    uint64_t address, word, count;
    struct call *calls;
};

static void note_write(const struct eltool_write *write, void *data)
{
    struct call_array *array = data;
    uint64_t offset = write->relocation->offset;
    bool known = write->action == ELTOOL_ACTION_ADDRESS;
    if (within(offset, array->address, array->count * array->word) &&
        write->action != ELTOOL_ACTION_NONE)
        array->calls[(offset - array->address) / array->word] =
            (struct call){known ? module_of(write->provider) : NULL, known ? write->value : 0};
}

/* A static program has no dynamic table; its start-up code finds the arrays by their sections. */
static void find_array(struct eltool_process *process, struct object *object,
                       const struct phase *phase, struct call_array *array)
{
    const struct section *section = NULL;
    if (!object->dynamic.present && object_read_sections(object, &process->failure))
        section = section_of_type(object, phase->section_type);
    uint64_t size = section ? section->header.sh_size : dynamic_value(object, phase->size_tag);
    array->address = section ? section->header.sh_addr : dynamic_value(object, phase->array_tag);
    array->word = object->word;
    if (array->address && size > object_bytes_at(object, array->address).size)
        (void)malformed(&process->failure, object, "%s lies outside the loaded part of the file",
                        phase->array_name);
    else if (array->address)
        array->count = size / object->word;
}

static struct call_array read_array(const struct stepper *stepper, struct module *module,
                                    const struct phase *phase)
{
    struct eltool_process *process = stepper->process;
    struct call_array array = {0};
    find_array(process, module->object, phase, &array);
    if (!array.count || !(array.calls = arena_new(&process->arena, struct call, array.count)))
        return (struct call_array){0};
    struct span stored = object_bytes_at(module->object, array.address);
    for (size_t i = 0; i < array.count; i++)
        array.calls[i] =
            stepper->gives_entries
                ? (struct call){NULL, array.address + i * array.word}
                : (struct call){module, object_word(module->object, stored.data + i * array.word)};
    if (!stepper->gives_entries)
        plan_writes(process, module, note_write, &array);
    return array;
}

static void take_call(const struct stepper *stepper, struct module *module,
                      const struct phase *phase, const char *source, struct call call,
                      struct name_budget *budget)
{
    const struct functions *functions = NULL;
    if (call.provider && !stepper->gives_entries)
        functions = object_functions(call.provider->object, &stepper->process->failure);
    const struct function *function = functions ? function_holding(functions, call.address) : NULL;
    struct eltool_step step = {.object = &module->public,
                               .kind = phase->kind,
                               .provider = public_of(call.provider),
                               .address = call.address,
                               .source = source,
                               .symbol = function ? function->name : NULL};
    if (!process_failed(stepper->process) &&
        (!function || spend_on_name(budget, strlen(function->name), &stepper->process->failure)))
        stepper->visit(&step, stepper->data);
}

static void take_lone_function(const struct stepper *stepper, struct module *module,
                               const struct phase *phase)
{
    uint64_t address = dynamic_value(module->object, phase->function_tag);
    struct name_budget budget = name_budget_of(module->object);
    if (address && stepper->process->traits->calls_init_and_fini)
        take_call(stepper, module, phase, phase->function_name, (struct call){module, address},
                  &budget);
}

void step_through_functions(const struct stepper *stepper, struct module *module,
                            enum lifetime_phase which)
{
    const struct phase *phase = &phases[which];
    struct call_array array = read_array(stepper, module, phase);
    struct name_budget budget = name_budget_of(module->object);
    if (which == PHASE_INIT)
        take_lone_function(stepper, module, phase);
    for (size_t i = 0; i < array.count; i++)
        take_call(stepper, module, phase, phase->array_name,
                  array.calls[which == PHASE_FINI ? array.count - 1 - i : i], &budget);
    if (which == PHASE_FINI)
        take_lone_function(stepper, module, phase);
}
