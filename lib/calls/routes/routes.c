#include "calls/routes/routes.h"

#include "elf/linkage.h"

static bool exports_twin(struct routing *routing, const struct module *module)
{
    const struct symbols *symbols = module->object->symbols;
    struct name_budget budget = name_budget_of(module->object);
    for (size_t i = 1; i < symbols->count; i++) {
        const char *name = export_name(symbols, i);
        if (name && !spend_on_name(&budget, strlen(name), &routing->process->failure))
            return false;
        if (name && map_get(&routing->twins, name))
            return true;
    }
    return false;
}

/* A hook has to reach the real function, and its own way there is no fault. */
static bool is_meant_as_hook(struct routing *routing, struct module *module)
{
    return is_preloaded(module) &&
           (!routing->hook || exports_twin(routing, module) ||
            object_exports(module->object, routing->name, &routing->process->arena));
}

static void add_user(struct routing *routing, module_list *users, struct module *module)
{
    if (!module || !module->object || module->marked || is_meant_as_hook(routing, module))
        return;
    module->marked = true;
    list_add(&routing->process->arena, users, module);
}

/* The program first. What only a hook needs, such as libstdc++, is no part of the question. */
static module_list find_users(struct routing *routing)
{
    module_list users = {0};
    list_each (load, routing->process->loads)
        add_user(routing, &users, (*load)->root);
    for (size_t i = 0; i < users.count; i++)
        list_each (library, users.items[i]->dependencies)
            add_user(routing, &users, *library);
    list_each (user, users)
        (*user)->marked = false;
    return users;
}

static bool has_counting_route(const struct routing *routing)
{
    list_each (route, routing->routes)
        if (route->public.counts)
            return true;
    return false;
}

/* The program comes first, so a forwarder is known before any lookup ends in it. */
static void add_routes_of(struct routing *routing, struct module *user)
{
    add_runtime_lookups(routing, user);
    add_bindings(routing, user);
    if (user != routing->forwarder)
        add_direct_calls(routing, user);
}

static void find_routes(struct routing *routing)
{
    struct eltool_process *process = routing->process;
    bool is_static = process->program->object->kind == ELTOOL_KIND_STATIC_PROGRAM;
    if (!is_static && !bind_process(process))
        return;
    examine_preloads(routing);
    if (add_ignored_preloads(routing))
        return;
    find_twins(routing);
    module_list users = find_users(routing);
    list_each (user, users)
        if (!process_failed(process))
            add_routes_of(routing, *user);
    if (!routing->hook && !has_counting_route(routing))
        add_lookup(routing,
                   (struct eltool_route){.object = &process->file->public, .symbol = routing->name},
                   (struct definition){0});
}

bool eltool_process_routes(struct eltool_process *process, const char *name,
                           eltool_route_visitor *visit, void *data, struct eltool_error *error)
{
    size_t length = strcspn(name, "@");
    struct routing routing = {.process = process,
                              .wanted = name,
                              .name = arena_copy(&process->arena, name, length),
                              .version =
                                  name[length] ? name + length + strspn(name + length, "@") : NULL};
    find_routes(&routing);
    if (!process_answered(process, error))
        return false;
    sort_routes(&routing);
    list_each (route, routing.routes)
        visit(&route->public, data);
    return true;
}
