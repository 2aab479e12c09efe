/* The routes that the loader binds: where each lookup ends, and why that is not at the hook. */
#include "calls/routes/routes.h"

static void explain(struct eltool_route *route, enum eltool_route_kind kind, const char *message,
                    const char *advice)
{
    route->kind = kind;
    route->message = message;
    route->advice = advice;
}

static void explain_twin(struct routing *routing, struct eltool_route *route,
                         const struct twin *twin)
{
    struct eltool_process *process = routing->process;
    const char *relation = twin->is_alias     ? "is another name for"
                           : twin->is_certain ? "is a variant of"
                                              : "may be a variant of";
    route->counts = twin->is_certain;
    explain(route, ELTOOL_ROUTE_OTHER_NAME,
            say(process, "%s in %s %s %s", twin->name, short_name(twin->provider), relation,
                routing->name),
            say(process, "hook %s too%s", twin->name,
                twin->is_alias ? "" : ", with its own prototype"));
}

static void explain_version(struct routing *routing, struct eltool_route *route,
                            const struct module *hook)
{
    struct eltool_process *process = routing->process;
    explain(route, ELTOOL_ROUTE_OTHER_VERSION,
            say(process, "the lookup asks for %s%s, and %s does not have %s in that version",
                route->version ? "version " : "the default version",
                route->version ? route->version : "", short_name(hook), route->symbol),
            "export the hook in that version; one without a version answers every import, but not "
            "dlvsym");
}

/* A library comes after the preloads, so only its own lookups can end in it before them. */
static void explain_shadow(struct routing *routing, struct eltool_route *route)
{
    struct eltool_process *process = routing->process;
    const struct module *winner = module_of(route->provider);
    if (winner == process->program)
        explain(route, ELTOOL_ROUTE_SHADOWED,
                say(process, "%s defines %s itself, and comes before every preload",
                    short_name(winner), route->symbol),
                "have that definition pass the call on with dlsym(RTLD_NEXT), or patch the slot "
                "with eltool_hook_install");
    else if (winner->public.need_kind == ELTOOL_NEED_PRELOAD)
        explain(route, ELTOOL_ROUTE_SHADOWED,
                say(process, "%s is preloaded before the hook", short_name(winner)),
                "preload the hook first");
    else
        explain(route, ELTOOL_ROUTE_SHADOWED,
                winner->symbolic
                    ? "the library is linked with -Bsymbolic, so its own definition "
                      "comes first"
                    : "the symbol's visibility binds the library to its own definition",
                "link the library so that it can be interposed, or patch the slot with "
                "eltool_hook_install");
}

static bool is_shadowed(const struct routing *routing, const struct eltool_route *route,
                        struct definition found)
{
    return found.module == routing->process->program ||
           found.module->public.need_kind == ELTOOL_NEED_PRELOAD ||
           (route->provider == route->object &&
            (found.module->symbolic || ELF64_ST_VISIBILITY(symbol_of(found)->st_other)));
}

/* A program that takes a function's address lends its PLT entry to all, which leads on. */
static struct definition past_plt_entry(struct eltool_process *process, struct definition found)
{
    if (!found.index || symbol_of(found)->st_shndx != SHN_UNDEF)
        return found;
    struct reference call = reference_to(found.module->object->symbols, found.index, LOOKUP_PLT);
    return resolve(process, found.module, &call);
}

void add_lookup(struct routing *routing, struct eltool_route route, struct definition found)
{
    struct eltool_process *process = routing->process;
    const struct twin *twin = map_get(&routing->twins, route.symbol);
    const struct module *hook = hook_for(routing, route.symbol);
    found = past_plt_entry(process, found);
    route.provider = public_of(found.module);
    route.counts = true;
    if (is_in_preload(found))
        explain(&route, ELTOOL_ROUTE_HOOKED, say(process, "leads to %s", short_name(found.module)),
                NULL);
    else if (found.module && found.module == routing->forwarder && !twin)
        explain(&route, ELTOOL_ROUTE_HOOKED,
                say(process, "leads to %s, which passes the call on with RTLD_NEXT",
                    short_name(found.module)),
                NULL);
    else if (hook && found.module && is_shadowed(routing, &route, found))
        explain_shadow(routing, &route);
    else if (hook)
        explain_version(routing, &route, hook);
    else if (!twin)
        explain(&route, ELTOOL_ROUTE_NO_HOOK, routing->no_hook.message, routing->no_hook.advice);
    else if (found.module && found.module == twin->provider)
        explain_twin(routing, &route, twin);
    else
        return;
    add_route(routing, route);
}

void add_bindings(struct routing *routing, struct module *user)
{
    const struct references *references = user->binary->references;
    for (size_t i = 0; user->bindings && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        const struct twin *twin =
            map_get_bytes(&routing->twins, reference->name, reference->length);
        const char *version = symbol_version_name(user->object->symbols, reference->symbol);
        if (twin || (same_text(reference->name, routing->name) &&
                     (!routing->version || same_text(version, routing->version))))
            add_lookup(routing,
                       (struct eltool_route){.object = &user->public,
                                             .symbol = twin ? twin->name : routing->name,
                                             .version = version},
                       user->bindings[i]);
    }
}
