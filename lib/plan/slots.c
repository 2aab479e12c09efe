#include "plan/slots.h"

#include "plan/writes.h"
#include "system/running.h"

enum {
    BLOCK_SIZE = 4096 /* no page is smaller */
};

struct comparison {
    struct eltool_process *process;
    struct module *user;
    struct slot *slots;
    bool is_unreadable;
    uint64_t block_address;
    unsigned char block[BLOCK_SIZE];
};

/* Slots lie side by side, so most are in the block of the slot before. */
static bool read_word(struct comparison *comparison, uint64_t address, uint64_t *value)
{
    struct eltool_process *process = comparison->process;
    const struct object *object = comparison->user->object;
    uint64_t start = round_down(address, BLOCK_SIZE);
    struct eltool_error ignored;
    if (start != comparison->block_address &&
        !read_memory(&process->running->procfs, start, comparison->block, BLOCK_SIZE, &ignored))
        comparison->is_unreadable = true;
    if (comparison->is_unreadable)
        return false;
    comparison->block_address = start;
    *value = object_word(object, comparison->block + (address - start));
    return true;
}

static bool lies_in(const struct module *module, uint64_t address)
{
    return segment_holding(module->object, address - module->mapped->bias);
}

static struct module *module_at(const struct eltool_process *process, uint64_t address)
{
    list_each (module, process->modules)
        if (lies_in(*module, address))
            return *module;
    return NULL;
}

/* A variable that starts as a symbol's address is the program's own to change. */
static bool is_loaders_alone(const struct object *object, const struct planned_write *write)
{
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    return write->table->plt || write->type->formula == FORMULA_SLOT ||
           (relro && within(write->public.relocation->offset, relro->p_vaddr, relro->p_memsz));
}

/* An implicit addend is lost with the file. */
static bool can_be_compared(const struct module *user, const struct planned_write *write)
{
    enum formula formula = write->type->formula;
    uint64_t offset = write->public.relocation->offset;
    return (formula == FORMULA_SLOT ||
            (formula == FORMULA_SYMBOL &&
             (write->table->has_addends || !user->mapped->is_from_memory))) &&
           write->type->width == WIDTH_WORD && offset % user->object->word == 0 &&
           segment_holding(user->object, offset) && is_loaders_alone(user->object, write);
}

static bool is_ifunc(struct definition definition)
{
    return ELF64_ST_TYPE(symbol_of(definition)->st_info) == STT_GNU_IFUNC;
}

/* A resolver may choose a function that its object imports, as well as one of its own. */
static bool is_imported_by(const struct module *module, uint64_t address)
{
    for (size_t i = 0; module->bindings && i < module->binary->references->list.count; i++) {
        struct definition found = module->bindings[i];
        if (found.module && found.index &&
            (is_ifunc(found) ? lies_in(found.module, address)
                             : found.module->mapped->bias + symbol_of(found)->st_value == address))
            return true;
    }
    return false;
}

static bool leads_to(const struct eltool_process *process, struct definition definition,
                     uint64_t address)
{
    if (!definition.module || !definition.index)
        return false;
    if (!is_ifunc(definition))
        return address == definition.module->mapped->bias + symbol_of(definition)->st_value;
    const struct mapping *mapping = mapping_at(&process->running->procfs, address);
    return lies_in(definition.module, address) || (mapping && same_text(mapping->path, "[vdso]")) ||
           is_imported_by(definition.module, address);
}

static bool is_as_planned(const struct eltool_process *process, const struct planned_write *write,
                          uint64_t value)
{
    const struct module *provider = write->definition.module;
    uint64_t mask = UINT64_MAX >> (64 - 8 * process->program->object->word);
    if (write->public.action == ELTOOL_ACTION_ADDRESS)
        return value == ((provider->mapped->bias + write->public.value) & mask);
    if (write->public.action == ELTOOL_ACTION_CONSTANT)
        return value == write->public.value;
    return leads_to(process, write->definition, value - write->addend);
}

/*
 * The loader's list does not show the flags of dlopen. With RTLD_GLOBAL any opened library may
 * answer for what the start does not define, and with RTLD_DEEPBIND a library's own scope comes
 * first.
 */
static struct module *provider_by_flags(const struct comparison *comparison,
                                        const struct planned_write *write, uint64_t value)
{
    struct eltool_process *process = comparison->process;
    const struct module *user = comparison->user, *planned = write->definition.module;
    const struct reference *reference = &user->binary->references->list.items[write->reference];
    struct query query = query_for(
        reference->name, symbol_version(user->object->symbols, write->symbol), reference->class);
    list_each (module, process->modules) {
        bool may_answer = (user->load->by_dlopen && has_module(user->load->local_scope, *module)) ||
                          ((*module)->load->by_dlopen && (!planned || planned->load->by_dlopen));
        uint32_t index = may_answer ? find_in_provider(process, (*module)->provider, &query) : 0;
        if (leads_to(process, (struct definition){*module, index}, value - write->addend))
            return *module;
    }
    return NULL;
}

/* The slot leads back into the PLT, or the loader has not come to its object yet. */
static bool is_still_lazy(const struct module *user, const struct planned_write *write,
                          uint64_t value)
{
    const struct object *object = user->object;
    bool is_inside = write->table->plt && lies_in(user, value);
    if (user->mapped->is_from_memory)
        return is_inside;
    uint64_t stored =
        (uint64_t)object_stored_value(object, write->public.relocation->offset, object->word);
    return value == stored || (is_inside && (!stored || value == stored + user->mapped->bias));
}

static struct slot judge_slot(const struct comparison *comparison,
                              const struct planned_write *write, uint64_t value)
{
    const struct module *user = comparison->user;
    struct module *planned = write->definition.module, *other;
    bool may_be_absent = is_weak(&user->object->symbols->entries[write->symbol]) &&
                         (!planned || planned->load->by_dlopen);
    if (may_be_absent && value == write->addend)
        return (struct slot){ELTOOL_UNBOUND_WEAK, NULL, value, true};
    if (planned && is_as_planned(comparison->process, write, value))
        return (struct slot){ELTOOL_BOUND, planned, value, true};
    if ((other = provider_by_flags(comparison, write, value)))
        return (struct slot){ELTOOL_BOUND, other, value, true};
    if (is_still_lazy(user, write, value))
        return (struct slot){ELTOOL_UNBOUND_LAZY, planned, value, true};
    return (struct slot){ELTOOL_HOOKED, module_at(comparison->process, value), value, true};
}

/* Of the slots for one reference, a hooked slot is the news. */
static void compare_slot(const struct eltool_write *public, void *data)
{
    struct comparison *comparison = data;
    const struct planned_write *write = planned(public);
    const struct module *user = comparison->user;
    uint64_t value;
    if (!write->symbol || process_failed(comparison->process) || !can_be_compared(user, write) ||
        !read_word(comparison, user->mapped->bias + public->relocation->offset, &value))
        return;
    struct slot slot = judge_slot(comparison, write, value),
                *kept = &comparison->slots[write->reference];
    if (!kept->is_known || slot.status == ELTOOL_HOOKED)
        *kept = slot;
}

static const struct slot *compare_slots(struct eltool_process *process, struct module *module)
{
    struct comparison comparison = {
        process, module,
        arena_new(&process->arena, struct slot, module->binary->references->list.count),
        .block_address = UINT64_MAX};
    if (comparison.slots)
        plan_writes(process, module, compare_slot, &comparison);
    return comparison.is_unreadable ? NULL : comparison.slots;
}

static const struct slot *first_hook(const struct module *module, const struct slot *slots)
{
    for (size_t i = 0; slots && i < module->binary->references->list.count; i++)
        if (slots[i].status == ELTOOL_HOOKED)
            return &slots[i];
    return NULL;
}

/* Whether another file has been mapped at the address since the list was read, or none is now. */
static bool has_changed_at(struct eltool_process *process, uint64_t address)
{
    struct arena scratch = {0};
    struct procfs now = process->running->procfs;
    bool has_changed =
        !read_mappings(&now, &scratch, &process->failure) ||
        !maps_same_file(mapping_at(&process->running->procfs, address), mapping_at(&now, address));
    arena_release(&scratch);
    return has_changed;
}

/* What looks like a hook may be the work of dlclose and dlopen, so a hook is read a second time. */
const struct slot *read_slots(struct eltool_process *process, struct module *module)
{
    const struct procfs *procfs = &process->running->procfs;
    const struct slot *slots = compare_slots(process, module), *hook = first_hook(module, slots);
    unsigned char byte;
    if (process_failed(process) || (slots && !hook))
        return process_failed(process) ? NULL : slots;
    bool is_gone = !hook || has_changed_at(process, module->mapped->dynamic) ||
                   has_changed_at(process, hook->address);
    const struct slot *again = is_gone ? NULL : first_hook(module, compare_slots(process, module));
    if (again && again->address == hook->address)
        return slots;
    if (!module->load->by_dlopen ||
        !read_memory(procfs, process->program->mapped->dynamic, &byte, 1, &process->failure))
        fail_to_read(procfs, EAGAIN, &process->failure);
    return NULL;
}

const char *name_of_hook(struct eltool_process *process, const struct slot *slot)
{
    struct eltool_error ignored;
    const struct mapping *mapping = mapping_at(&process->running->procfs, slot->address);
    if (!slot->provider)
        return !mapping ? "[unmapped]" : *mapping->path ? mapping->path : "[anonymous]";
    const struct functions *functions = object_functions(slot->provider->object, &ignored);
    const struct function *function =
        functions ? function_holding(functions, slot->address - slot->provider->mapped->bias)
                  : NULL;
    return function ? function->name : NULL;
}
