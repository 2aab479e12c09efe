/* The routes to a function over a whole process, and whether each ends in a preloaded hook. */
#ifndef CALLS_ROUTES_ROUTES_H
#define CALLS_ROUTES_ROUTES_H

#include "calls/calls.h"
#include "process/bind.h"

/* A name under which a module of the process exports the function. */
struct twin {
    const char *name;
    struct module *provider;
    bool is_alias;   /* at the function's own address */
    bool is_certain; /* or else only the spelling suggests that the function is the same */
};

struct route {
    struct eltool_route public;
    size_t number; /* in the order of finding */
};

struct routing {
    struct eltool_process *process;
    const char *wanted;          /* NAME or NAME@VERSION */
    const char *name, *version;  /* its parts */
    struct map twins;            /* by name; the function's own name is not among them */
    struct module *original;     /* the first to export the name, the preloads aside */
    struct module *hook;         /* the first preload that exports the name */
    struct module *forwarder;    /* defines the function, and passes its calls on to the hook */
    struct eltool_route no_hook; /* the words for a lookup of the name, if there is no hook */

    LIST(struct route) routes;
    struct map seen;
};

/* The C library is the original, even if it is among the preloads. */
static inline bool is_preloaded(const struct module *module)
{
    return module->public.need_kind == ELTOOL_NEED_PRELOAD &&
           !(module->object && same_text(module->object->dynamic.soname, "libc.so.6"));
}

static inline bool is_in_preload(struct definition definition)
{
    return definition.module && is_preloaded(definition.module);
}

static inline const char *short_name(const struct module *module)
{
    return base_name(module->public.name);
}

/* records.c */
bool is_libc(const struct eltool_process *process, const struct module *module);
/* Drops a repeat. A route within the C library gets no advice, and counts only if it is hooked. */
void add_route(struct routing *routing, struct eltool_route route);
/* The misses come first, and routes with the same words are side by side. */
void sort_routes(struct routing *routing);
/* The module's calls of a function, with the process's arena. A failure stays in the process. */
struct call_search search_module(struct routing *routing, struct module *module, const char *name);

/* twins.c */
void find_twins(struct routing *routing);
/* The exports that cuGetProcAddress may answer the name with. The driver may be NULL. */
text_list driver_variants(struct routing *routing, struct object *driver);

/* preloads.c */
/* The first preload that exports the name in any version, or NULL. */
struct module *hook_for(struct routing *routing, const char *name);
/* Finds the hook, or else says what is wrong with the preloads. */
void examine_preloads(struct routing *routing);
/* Adds the preloads that the loader ignores, and gives whether it ignores all of them. */
bool add_ignored_preloads(struct routing *routing);

/* bindings.c */
/* The route of a lookup in the scopes that has ended at `found`. It names the user and symbol. */
void add_lookup(struct routing *routing, struct eltool_route route, struct definition found);
void add_bindings(struct routing *routing, struct module *user);

/* direct.c */
void add_direct_calls(struct routing *routing, struct module *user);

/* dlsym.c */
void add_runtime_lookups(struct routing *routing, struct module *user);

#endif
