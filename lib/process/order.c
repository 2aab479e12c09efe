/* The orders in which loaders relocate modules and run their constructors. */
#include "process/rules.h"

module_list reversed(struct eltool_process *process, module_list modules)
{
    module_list result = {0};
    list_reserve(&process->arena, &result, modules.count);
    for (size_t i = modules.count; i--;)
        list_add(&process->arena, &result, modules.items[i]);
    return result;
}

/* With a stack of its own, since a chain of libraries can be of any length. */
void add_after_dependencies(struct eltool_process *process, struct module *module,
                            module_list *list)
{
    if (!module->marked)
        return;
    module->marked = false;
    module->walk.from = NULL;
    module->walk.next = 0;
    while (module) {
        if (module->walk.next == module->dependencies.count) {
            list_add(&process->arena, list, module);
            module = module->walk.from;
            continue;
        }
        struct module *dependency = module->dependencies.items[module->walk.next++];
        if (!dependency->marked)
            continue;
        dependency->marked = false;
        dependency->walk.from = module;
        dependency->walk.next = 0;
        module = dependency;
    }
}

module_list with_first(struct eltool_process *process, struct module *first, module_list modules)
{
    module_list list = {0};
    list_reserve(&process->arena, &list, modules.count + 1);
    list_add(&process->arena, &list, first);
    list_each (module, modules)
        if (*module != first)
            list_add(&process->arena, &list, *module);
    return list;
}

/* glibc 2.35 and later: the reverse of a depth-first walk that starts from the last module. */
void sort_depth_first(struct eltool_process *process, module_list modules)
{
    module_list finished = {0};
    list_reserve(&process->arena, &finished, modules.count);
    list_each (module, modules)
        (*module)->marked = true;
    for (size_t i = modules.count; i--;)
        add_after_dependencies(process, modules.items[i], &finished);
    for (size_t i = 0; i < finished.count; i++)
        modules.items[finished.count - 1 - i] = finished.items[i];
}

static size_t last_dependent(module_list modules, size_t place, uint64_t *work)
{
    for (size_t i = modules.count - 1; i > place; i--) {
        *work += 1 + modules.items[i]->dependencies.count;
        list_each (dependency, modules.items[i]->dependencies)
            if (*dependency == modules.items[place])
                return i;
    }
    return place;
}

/*
 * Earlier glibc: the module at each place moves behind its last dependent, until a module without a
 * later dependent comes. In a cycle, a module that has come round too often is left where it is.
 */
void sort_by_moving(struct eltool_process *process, module_list modules)
{
    static const uint64_t most_work = 2000000000;
    uint64_t work = 0;
    for (size_t place = 1; place < modules.count; place++) {
        struct module **slot = &modules.items[place];
        for (size_t i = place; i < modules.count; i++)
            modules.items[i]->walk.next = 0;
        for (size_t behind; (behind = last_dependent(modules, place, &work)) != place;) {
            struct module *moved = *slot;
            moved->walk.next++;
            memmove(slot, slot + 1, (behind - place) * sizeof(struct module *));
            modules.items[behind] = moved;
            if ((*slot)->walk.next > modules.count - place || work > most_work)
                break;
        }
        if (work > most_work) {
            (void)fail(&process->failure, ELTOOL_LIMIT, process->program->public.path,
                       "its libraries need each other in too many cycles to be ordered");
            return;
        }
    }
}
