#include "bundle/selection.h"

bool is_supplied_name(const struct selection *selection, const char *name)
{
    return platform_has_library(&selection->bundle->platform, selection->process->loader,
                                base_name(name)) == ANSWER_YES;
}

/* What the source preloads into every program is no part of a program that moves. */
bool is_supplied(const struct selection *selection, const struct module *module)
{
    const struct eltool_process *process = selection->process;
    const char *soname = module->object ? module->object->dynamic.soname : NULL;
    if (module == process->program || module->public.need_kind == ELTOOL_NEED_DLOPEN)
        return false;
    if (selection->bundle->options.relocatable &&
        (module == process->interpreter || module->public.need_kind == ELTOOL_NEED_PRELOAD))
        return true;
    return is_supplied_name(selection, module->public.name) ||
           (soname && is_supplied_name(selection, soname));
}

static void add(struct selection *selection, struct module *module)
{
    struct arena *arena = &selection->process->arena;
    if (module && module->object && !is_supplied(selection, module) &&
        map_add_bytes(arena, &selection->is_selected, &module->binary, sizeof(struct binary *),
                      module))
        list_add(arena, &selection->modules, module);
}

void select_module(struct selection *selection, struct module *module)
{
    size_t next = selection->modules.count;
    add(selection, module);
    for (; next < selection->modules.count; next++) {
        module_list dependencies = selection->modules.items[next]->dependencies;
        list_each (dependency, dependencies)
            add(selection, *dependency);
    }
}

struct selection select_all(struct bundle *bundle, struct eltool_process *process)
{
    struct selection selection = {bundle, .process = process};
    list_each (load, process->loads)
        select_module(&selection, (*load)->root);
    /* A provided library must get the parts of the root's own C library, for no others fit. */
    list_each (module, process->modules)
        if (!bundle->options.relocatable && (*module)->object &&
            comes_with_libc(process->traits, (*module)->object->dynamic.soname))
            select_module(&selection, *module);
    return selection;
}
