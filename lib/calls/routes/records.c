/* Keeping the routes that are found. */
#include "calls/routes/routes.h"

bool is_libc(const struct eltool_process *process, const struct module *module)
{
    const char *soname = module ? module->object->dynamic.soname : NULL;
    return (module && module == process->interpreter) ||
           (soname && is_part_of_libc(process->loader, soname));
}

void add_route(struct routing *routing, struct eltool_route route)
{
    struct eltool_process *process = routing->process;
    if (route.kind != ELTOOL_ROUTE_HOOKED && is_libc(process, module_of(route.object)) &&
        is_libc(process, module_of(route.provider))) {
        route.counts = false;
        route.message = "the C library calls its own function, past any hook";
        route.advice = NULL;
    }
    const char *key = say(process, "%zu %d %s@%s %s", route.object->index, route.kind, route.symbol,
                          route.version ? route.version : "", route.message);
    if (map_add(&process->arena, &routing->seen, key, routing))
        list_add(&process->arena, &routing->routes, (struct route){route, routing->routes.count});
}

static int rank_of(const struct eltool_route *route)
{
    return route->counts ? route->kind == ELTOOL_ROUTE_HOOKED : 2;
}

static int compare_routes(const void *left, const void *right)
{
    const struct route *a = left, *b = right;
    int order = rank_of(&a->public) - rank_of(&b->public);
    order = order ? order : (int)a->public.kind - (int)b->public.kind;
    order = order ? order : strcmp(a->public.symbol, b->public.symbol);
    order = order ? order : strcmp(a->public.message, b->public.message);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void sort_routes(struct routing *routing)
{
    list_sort(routing->routes, compare_routes);
}

struct call_search search_module(struct routing *routing, struct module *module, const char *name)
{
    struct eltool_process *process = routing->process;
    struct call_search search = {
        .arena = &process->arena, .object = module->object, .name = name, .with_clones = true};
    if (process_failed(process) || !find_calls(&search, &process->failure))
        search.sites.count = 0;
    return search;
}
