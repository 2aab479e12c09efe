#include "plan/writes.h"

#include <inttypes.h>
#include <sys/param.h>

struct planner {
    struct eltool_process *process;
    struct module *module;
    eltool_write_visitor *visit;
    void *data;
    struct eltool_relocation relocation;
    struct planned_write write;
    uint64_t symbol_value; /* 0 without a symbol */
};

static void set(struct planner *planner, enum eltool_action action, uint64_t value)
{
    planner->write.public.action = action;
    planner->write.public.value = value;
}

/* A call within one PowerPC64 object may skip the code that sets up the TOC. */
static uint64_t local_entry_offset(const struct planner *planner, const Elf64_Sym *symbol)
{
    const struct object *object = planner->module->object;
    if (!planner->process->traits->has_ppc64_optimisations ||
        planner->write.type->lookup_class != LOOKUP_PLT ||
        planner->write.definition.module != planner->module ||
        dynamic_value(object, DT_PPC64_OPT) & PPC64_OPT_MULTI_TOC)
        return 0;
    return (uint64_t)PPC64_LOCAL_ENTRY_OFFSET(symbol->st_other);
}

static void plan_address(struct planner *planner, enum eltool_action action)
{
    struct definition definition = planner->write.definition;
    const Elf64_Sym *symbol = definition.index ? symbol_of(definition) : NULL;
    const struct traits *traits = planner->process->traits;
    uint64_t value = planner->symbol_value + planner->write.addend;
    bool absolute = symbol ? symbol->st_shndx == SHN_ABS && !traits->biases_absolute_symbols
                           : !traits->biases_symbol_zero;
    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC &&
        symbol->st_shndx != SHN_UNDEF) {
        set(planner, ELTOOL_ACTION_IFUNC, planner->symbol_value);
    } else if (absolute && action == ELTOOL_ACTION_ADDRESS) {
        set(planner, ELTOOL_ACTION_CONSTANT, value);
    } else {
        set(planner, action, value + (symbol ? local_entry_offset(planner, symbol) : 0));
    }
}

/* PowerPC64 may turn the arguments of __tls_get_addr into module 0 and an offset from the thread
 * pointer. */
static bool shortcuts_tls(const struct planner *planner)
{
    const struct object *object = planner->module->object;
    return planner->process->traits->has_ppc64_optimisations &&
           planner->write.definition.module->tls_is_static &&
           dynamic_value(object, DT_PPC64_OPT) & PPC64_OPT_TLS;
}

static void plan_tls(struct planner *planner, enum formula formula)
{
    const struct module *owner = planner->write.definition.module;
    uint64_t in_block = planner->symbol_value + planner->write.addend;
    uint64_t block = (uint64_t)owner->tls_offset;
    if (formula == FORMULA_TLS_MODULE && shortcuts_tls(planner))
        set(planner, ELTOOL_ACTION_CONSTANT, 0);
    else if (formula == FORMULA_TLS_MODULE)
        set(planner, ELTOOL_ACTION_TLS_MODULE, owner->tls_module);
    else if (formula == FORMULA_TLS_DESCRIPTOR)
        set(planner, ELTOOL_ACTION_TLS_DESCRIPTOR, in_block);
    else if (formula == FORMULA_TLS_NEGATED)
        set(planner, ELTOOL_ACTION_TLS_STATIC,
            planner->write.addend - planner->symbol_value - block);
    else if (formula == FORMULA_TLS_STATIC || shortcuts_tls(planner))
        set(planner, ELTOOL_ACTION_TLS_STATIC, block + in_block);
    else
        set(planner, ELTOOL_ACTION_CONSTANT,
            in_block - planner->module->object->machine->tls_block_bias);
}

static void plan_copy(struct planner *planner)
{
    struct planned_write *write = &planner->write;
    uint64_t room = planner->module->object->symbols->entries[write->symbol].st_size;
    bool smaller = planner->process->traits->copies_smaller_size;
    write->public.size = smaller ? MIN(room, symbol_of(write->definition)->st_size) : room;
    set(planner, ELTOOL_ACTION_COPY, planner->symbol_value);
}

static void plan_bound(struct planner *planner, enum formula formula)
{
    struct definition definition = planner->write.definition;
    switch (formula) {
    case FORMULA_RELATIVE:
        set(planner, ELTOOL_ACTION_ADDRESS, planner->write.addend);
        break;
    case FORMULA_IRELATIVE:
        set(planner, ELTOOL_ACTION_IFUNC, planner->write.addend);
        break;
    case FORMULA_SYMBOL:
    case FORMULA_SLOT:
        plan_address(planner, ELTOOL_ACTION_ADDRESS);
        break;
    case FORMULA_PC_RELATIVE:
        plan_address(planner, ELTOOL_ACTION_PC_RELATIVE);
        break;
    case FORMULA_SIZE:
        set(planner, ELTOOL_ACTION_CONSTANT,
            (definition.index ? symbol_of(definition)->st_size : 0) + planner->write.addend);
        break;
    case FORMULA_COPY:
        if (definition.index)
            plan_copy(planner);
        break;
    case FORMULA_LINK_TIME:
    case FORMULA_NONE:
        break;
    default:
        plan_tls(planner, formula);
    }
}

/* An absent weak symbol has the address 0. Its TLS words are left as they are in the file. */
static void plan_unbound(struct planner *planner, enum formula formula)
{
    const struct object *object = planner->module->object;
    const struct planned_write *write = &planner->write;
    if (!is_weak(&object->symbols->entries[write->symbol]))
        set(planner, ELTOOL_ACTION_MISSING, 0);
    else if (formula == FORMULA_PC_RELATIVE)
        set(planner, ELTOOL_ACTION_PC_RELATIVE, planner->write.addend);
    else if (formula == FORMULA_TLS_DESCRIPTOR)
        set(planner, ELTOOL_ACTION_TLS_DESCRIPTOR, planner->write.addend);
    else if (formula >= FORMULA_TLS_MODULE)
        set(planner, ELTOOL_ACTION_CONSTANT,
            (uint64_t)object_stored_value(object, planner->relocation.offset,
                                          (unsigned)write->public.size));
    else if (formula != FORMULA_COPY)
        set(planner, ELTOOL_ACTION_CONSTANT, planner->write.addend);
}

static void read_addend(struct planner *planner, const struct reloc *reloc, unsigned size)
{
    const struct object *object = planner->module->object;
    enum formula formula = planner->write.type->formula;
    bool unused = formula == FORMULA_SLOT || formula == FORMULA_TLS_SLOT ||
                  formula == FORMULA_COPY || formula == FORMULA_TLS_MODULE ||
                  formula == FORMULA_NONE;
    struct eltool_relocation *record = &planner->relocation;
    record->has_addend = planner->write.table->has_addends || !unused;
    record->addend = reloc->addend;
    if (!planner->write.table->has_addends && !unused) {
        /* A descriptor keeps the addend in its argument, which on i386 is the second word. */
        bool second = formula == FORMULA_TLS_DESCRIPTOR && object->header.e_machine == EM_386;
        record->addend = object_stored_value(object, reloc->offset + (second ? size : 0), size);
        /* ARM's lazy descriptors hold a symbol number there. */
        if (formula == FORMULA_TLS_DESCRIPTOR && object->header.e_machine == EM_ARM &&
            reloc->symbol &&
            ELF64_ST_BIND(object->symbols->entries[reloc->symbol].st_info) != STB_LOCAL)
            record->addend = 0;
    }
    planner->write.addend = unused ? 0 : (uint64_t)record->addend;
}

static bool read_binding(struct planner *planner, const struct reloc *reloc)
{
    struct module *module = planner->module;
    struct planned_write *write = &planner->write;
    const struct symbols *symbols = module->object->symbols;
    const struct references *references = module->binary->references;
    enum formula formula = write->type->formula;
    write->symbol = formula == FORMULA_NONE || formula == FORMULA_RELATIVE ? 0 : reloc->symbol;
    write->definition = (struct definition){module, 0};
    planner->relocation.symbol = planner->relocation.version = NULL;
    planner->symbol_value = 0;
    if (!write->symbol)
        return true;
    const struct reference *reference =
        write->symbol < symbols->count
            ? find_reference(references, write->symbol, write->type->lookup_class)
            : NULL;
    if (!reference)
        return malformed(&planner->process->failure, module->object,
                         "%s counts more relative entries than it has", write->table->tag);
    write->reference = (size_t)(reference - references->list.items);
    write->definition = module->bindings[write->reference];
    planner->relocation.symbol = reference->name;
    planner->relocation.version = symbol_version_name(symbols, write->symbol);
    planner->symbol_value = write->definition.module ? symbol_of(write->definition)->st_value : 0;
    return true;
}

static bool plan_one(struct planner *planner, const struct reloc *reloc)
{
    const struct object *object = planner->module->object;
    struct eltool_write *write = &planner->write.public;
    const struct reloc_type *type = planner->write.type;

    if (type->formula == FORMULA_LINK_TIME)
        return fail(&planner->process->failure, ELTOOL_UNSUPPORTED, planner->module->public.path,
                    "no plan can be made for the relocation of type %s at %#" PRIx64,
                    reloc_type_name(object, reloc->type), reloc->offset);
    if (!read_binding(planner, reloc))
        return false;
    unsigned size = type->width == WIDTH_WORD ? object->word : type->width;
    read_addend(planner, reloc, size);
    planner->relocation.offset = reloc->offset;
    planner->relocation.type = type->name;
    write->size = type->formula == FORMULA_TLS_DESCRIPTOR ? 2 * size : size;
    set(planner, ELTOOL_ACTION_NONE, 0);
    (planner->write.definition.module ? plan_bound : plan_unbound)(planner, type->formula);
    if (size < 8)
        write->value &= (UINT64_C(1) << 8 * size) - 1;
    bool writes = write->action != ELTOOL_ACTION_NONE && write->action != ELTOOL_ACTION_MISSING;
    write->provider = writes ? public_of(planner->write.definition.module) : NULL;
    write->size *= writes;
    planner->visit(write, planner->data);
    return true;
}

enum selection {
    SELECT_ALL,
    SELECT_DIRECT,
    SELECT_IRELATIVE
};

static void plan_table(struct planner *planner, const struct reloc_table *table,
                       enum selection selection)
{
    const struct object *object = planner->module->object;
    struct reloc_cursor cursor;
    struct reloc reloc;
    if (process_failed(planner->process))
        return;
    planner->write.table = table;
    planner->relocation.section = table->tag;
    reloc_start(&cursor, object, table);
    if (selection == SELECT_IRELATIVE)
        reloc_skip_relative(&cursor);
    while (reloc_next(&cursor, &reloc)) {
        planner->write.type = machine_reloc(object->machine, reloc.type);
        bool irelative = planner->write.type->formula == FORMULA_IRELATIVE;
        if (selection != (irelative ? SELECT_DIRECT : SELECT_IRELATIVE) &&
            !plan_one(planner, &reloc))
            return;
    }
    reloc_finished(&cursor, &planner->process->failure);
}

/* Tables that adjoin are taken as one, whose resolvers may run last. */
static void plan_in_order(struct planner *planner, const struct reloc_tables *tables)
{
    bool deferring = planner->process->traits->defers_irelative;
    const struct reloc_table *first = tables->items, *end = tables->items + tables->count;
    for (const struct reloc_table *table = first; table < end; table++) {
        plan_table(planner, table, deferring ? SELECT_DIRECT : SELECT_ALL);
        if (table + 1 < end && table[1].plt &&
            table->address + table->bytes.size == table[1].address)
            continue;
        for (; deferring && first <= table; first++)
            plan_table(planner, first, SELECT_IRELATIVE);
    }
}

/* From the PLT to the packed table. */
static void plan_in_reverse(struct planner *planner, const struct reloc_tables *tables)
{
    for (size_t i = tables->count; i--;)
        plan_table(planner, &tables->items[i], SELECT_ALL);
}

bool plan_ready(struct eltool_process *process)
{
    const struct machine *machine = process->loader->machine;
    if (machine->no_plan)
        return fail(&process->failure, ELTOOL_UNSUPPORTED, process->file->public.name,
                    "no plan can be made for %s: %s", machine->name, machine->no_plan);
    return bind_process(process);
}

bool plan_sound(struct eltool_process *process, struct eltool_error *error)
{
    bool sound = process_answered(process, error);
    bool unbindable = process->bound && !process->open_loads;
    if (process->failure.status == ELTOOL_UNSUPPORTED && !unbindable)
        process->failure.status = ELTOOL_OK;
    return sound;
}

void plan_writes(struct eltool_process *process, struct module *module, eltool_write_visitor *visit,
                 void *data)
{
    struct planner planner = {.process = process, .module = module, .visit = visit, .data = data};
    struct reloc_tables tables;
    planner.write.public.object = &module->public;
    planner.write.public.relocation = &planner.relocation;
    if (process_failed(process) || !object_reloc_tables(module->object, &tables, &process->failure))
        return;
    list_each (table, tables) {
        if (table->android) {
            (void)fail(&process->failure, ELTOOL_UNSUPPORTED, module->public.path,
                       "no plan can be made: only Android's loader applies %s", table->tag);
            return;
        }
    }
    if (process->traits->applies_plt_first)
        plan_in_reverse(&planner, &tables);
    else
        plan_in_order(&planner, &tables);
}

bool eltool_process_writes(struct eltool_process *process, const struct eltool_object *object,
                           eltool_write_visitor *visit, void *data, struct eltool_error *error)
{
    if (!plan_ready(process))
        return plan_sound(process, error);
    list_each (load, process->loads)
        list_each (module, (*load)->relocation_order)
            if (!object || object == &(*module)->public)
                plan_writes(process, *module, visit, data);
    return plan_sound(process, error);
}
