/* The public list of bindings: as the model has them, or as a running process does. */
#include "plan/slots.h"
#include "plan/writes.h"

static struct slot slot_of(const struct module *module, const struct slot *slots, size_t index)
{
    if (slots && slots[index].is_known)
        return slots[index];
    if (module->bindings[index].module)
        return (struct slot){ELTOOL_BOUND, .provider = module->bindings[index].module};
    uint32_t symbol = module->binary->references->list.items[index].symbol;
    return (struct slot){.status = is_weak(&module->object->symbols->entries[symbol])
                                       ? ELTOOL_UNBOUND_WEAK
                                       : ELTOOL_UNBOUND_MISSING};
}

/* Lookups of one symbol in two classes are one row, unless they end differently. */
static bool repeats_earlier(const struct module *module, const struct slot *slots,
                            const struct reference *reference, struct slot slot)
{
    const struct reference *all = module->binary->references->list.items;
    for (uint32_t link = reference->next; link; link = all[link - 1].next) {
        struct slot earlier = slot_of(module, slots, link - 1);
        if (earlier.provider == slot.provider && earlier.status == slot.status)
            return true;
    }
    return false;
}

static void list_bindings(struct eltool_process *process, struct module *module,
                          eltool_binding_visitor *visit, void *data)
{
    const struct symbols *symbols = module->object->symbols;
    const struct references *references = module->binary->references;
    const struct slot *slots = process->running ? read_slots(process, module) : NULL;
    if (process->running && !slots)
        return;
    list_each (reference, references->list) {
        size_t index = (size_t)(reference - references->list.items);
        struct slot slot = slot_of(module, slots, index);
        prefetch_references(symbols, references, reference);
        if (binds_without_lookup(process, symbols, reference->symbol) ||
            repeats_earlier(module, slots, reference, slot))
            continue;
        struct eltool_binding binding = {
            &module->public, public_of(slot.provider),
            reference->name, symbol_version_name(symbols, reference->symbol),
            slot.status,     .address = slot.address};
        if (slot.status == ELTOOL_HOOKED) {
            binding.displaced = public_of(module->bindings[index].module);
            binding.hook = name_of_hook(process, &slot);
        }
        visit(&binding, data);
    }
}

bool eltool_process_bindings(struct eltool_process *process, eltool_binding_visitor *visit,
                             void *data, struct eltool_error *error)
{
    if (process->running ? plan_ready(process) : bind_process(process))
        list_each (module, process->modules)
            list_bindings(process, *module, visit, data);
    return process_answered(process, error);
}
