/*
 * Which module a name stands for. That is written on the loader's names themselves, which spares
 * each process a table. A process that is asked after another one has written there writes again.
 */
#include "loader/process.h"

static void write_on_name(const struct eltool_process *process, struct naming naming)
{
    struct library_name *name = naming.name;
    if (name->process != process->number)
        memset(name->modules, 0, sizeof name->modules);
    name->process = process->number;
    name->modules[naming.kind] = naming.module;
}

static void take_over_names(const struct eltool_process *process)
{
    if (process->loader->named_for != process->number)
        list_each (naming, process->namings)
            write_on_name(process, *naming);
    process->loader->named_for = process->number;
}

void name_module(struct eltool_process *process, struct library_name *name, enum name_kind kind,
                 struct module *module)
{
    if (!name || module_by(process, name, kind))
        return;
    struct naming naming = {name, module, kind};
    list_add(&process->arena, &process->namings, naming);
    write_on_name(process, naming);
}

struct module *module_by(const struct eltool_process *process, const struct library_name *name,
                         enum name_kind kind)
{
    take_over_names(process);
    return name && name->process == process->number ? name->modules[kind] : NULL;
}

struct module *module_by_text(const struct eltool_process *process, const char *text,
                              enum name_kind kind)
{
    return module_by(process, map_get(&process->loader->names, text), kind);
}
