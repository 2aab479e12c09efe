/*
 * The routes that start while the program runs. A name among an object's strings is weak evidence,
 * so the name must be seen on its way into dlsym, or the object must also name a library that has
 * it.
 */
#include "calls/routes/routes.h"
#include "elf/linkage.h"
#include "elf/mentions.h"
#include "process/search.h"

#define DRIVER "libcuda.so.1"
/* RTLD_DEFAULT and RTLD_NEXT, in glibc and in musl. */
#define DEFAULT_HANDLE UINT64_C(0)
#define NEXT_HANDLE UINT64_MAX

enum {
    LONGEST_TWIN = 4096
};

/* What dlopen would give. There is no object if the search fails. */
struct opened {
    struct object *object;
    struct module *module; /* if the library is in the process already */
    const char *path;      /* with its links, for a shim needs the name that is asked for */
    bool by_path;
};

struct asker {
    struct routing *routing;
    struct module *module;
    const char *version;  /* that the call of dlvsym in hand asks for; or NULL */
    bool asks_by_name;    /* some call is seen to ask for the function */
    bool may_use_library; /* some call may be on a library's handle */
    bool opens_program, opens_library, opens_namespace;
    bool knows_mentions;
    mention_list mentions;
};

static struct opened open_for(struct eltool_process *process, struct module *user, const char *name)
{
    struct search search = {.process = process,
                            .name = name,
                            .requester = searcher_for(process, user),
                            .by_dlopen = true};
    struct module *loaded = process->rules->find_loaded(process, name);
    if (loaded && loaded->object)
        return (struct opened){loaded->object, loaded, loaded->opened_as,
                               strchr(name, '/') ||
                                   loaded->public.found_by == ELTOOL_FOUND_BY_RPATH};
    run_search(&search);
    struct binary *binary = search.refusal.text ? NULL : search.found.binary;
    if (!binary)
        return (struct opened){0};
    return (struct opened){binary->object, module_of_binary(process, binary), search.opened_as,
                           strchr(name, '/') || search.found_by == ELTOOL_FOUND_BY_RPATH};
}

/* The first library that the object names, and that exports the symbol. */
static struct opened named_library(struct asker *asker, const char *symbol)
{
    struct eltool_process *process = asker->routing->process;
    struct object *object = asker->module->object;
    if (!asker->knows_mentions)
        read_mentions(object, &process->arena, &asker->mentions, &process->failure);
    asker->knows_mentions = true;
    list_each (mention, asker->mentions) {
        bool is_pattern = strchr((*mention)->path, '%');
        struct opened library =
            open_for(process, asker->module, is_pattern ? (*mention)->name : (*mention)->path);
        if (library.object && library.object != object &&
            object_exports(library.object, symbol, &process->arena))
            return library;
    }
    return (struct opened){0};
}

/* Whether the object gets a function from a preload. */
static bool is_interposed(const struct asker *asker, const char *prefix)
{
    const struct module *user = asker->module;
    const struct references *references = user->binary->references;
    for (size_t i = 0; user->bindings && i < references->list.count; i++)
        if (is_in_preload(user->bindings[i]) && starts_with(references->list.items[i].name, prefix))
            return true;
    return false;
}

/* A preload that wraps the lookup itself can answer as it likes. */
static bool is_answered_by_hook(const struct asker *asker, enum eltool_route_kind kind)
{
    struct routing *routing = asker->routing;
    if (kind == ELTOOL_ROUTE_DLSYM)
        return routing->hook && is_interposed(asker, "dlsym");
    return routing->hook &&
           (hook_for(routing, "cuGetProcAddress") || hook_for(routing, "cuGetProcAddress_v2")) &&
           (is_interposed(asker, "dlsym") || is_interposed(asker, "cuGetProcAddress"));
}

static const char *advice_for(struct eltool_process *process, const struct eltool_route *route,
                              struct opened library)
{
    if (route->library)
        return say(process, "stand in for %s with a shim", base_name(route->library));
    return say(
        process, "hook dlsym too, and have it answer with the hook%s",
        library.by_path
            ? "; a path or a DT_RPATH leads to the library, so the loader would not find a shim"
            : "");
}

/* The route has its kind, symbol and message. */
static void add_bypass(struct asker *asker, struct eltool_route route, struct opened library)
{
    struct eltool_process *process = asker->routing->process;
    route.object = &asker->module->public;
    route.provider = public_of(library.module);
    if (library.module && is_preloaded(library.module)) {
        add_lookup(asker->routing, route, (struct definition){library.module, 0});
        return;
    }
    route.counts = true;
    if (is_answered_by_hook(asker, route.kind)) {
        route.kind = ELTOOL_ROUTE_HOOKED;
        route.message = "is looked up at run time, through a preload that probably answers with "
                        "the hook";
    } else {
        route.library = library.by_path || is_libc(process, library.module) ? NULL : library.path;
        route.advice = advice_for(process, &route, library);
    }
    add_route(asker->routing, route);
}

static void add_handle_lookup(struct asker *asker, const char *symbol, struct opened library)
{
    const char *message =
        say(asker->routing->process,
            "the function %scomes from dlsym on the handle of %s, and that lookup leaves the "
            "preloads out",
            asker->asks_by_name ? "" : "probably ",
            library.object ? base_name(library.path) : "a library");
    add_bypass(asker,
               (struct eltool_route){ELTOOL_ROUTE_DLSYM, .symbol = symbol, .message = message},
               library);
}

static void add_default_lookup(struct asker *asker, const char *symbol)
{
    struct version exact;
    struct query query = dlsym_query(symbol, asker->version, &exact);
    add_lookup(asker->routing,
               (struct eltool_route){
                   .object = &asker->module->public, .symbol = symbol, .version = asker->version},
               find_in_scopes(asker->routing->process, asker->module->load, &query));
}

static struct definition find_next(struct eltool_process *process, const struct module *user,
                                   const char *symbol, const char *version)
{
    struct version exact;
    struct query query = dlsym_query(symbol, version, &exact);
    bool is_later = false;
    list_each (module, user->load->local_scope) {
        uint32_t index = is_later ? find_in_provider(process, (*module)->provider, &query) : 0;
        if (index)
            return (struct definition){*module, index};
        is_later |= *module == user;
    }
    return (struct definition){0};
}

/* A library that wraps the function itself is no way round the hook, which comes before it. */
static void add_next_lookup(struct asker *asker, const char *symbol)
{
    struct routing *routing = asker->routing;
    struct module *user = asker->module;
    struct definition next = find_next(routing->process, user, symbol, asker->version);
    bool wraps = object_exports(user->object, symbol, &routing->process->arena);
    if (wraps && is_in_preload(next) && same_text(symbol, routing->name))
        routing->forwarder = user;
    if (user == routing->process->program || is_in_preload(next))
        add_lookup(routing,
                   (struct eltool_route){
                       .object = &user->public, .symbol = symbol, .version = asker->version},
                   next);
    else if (!wraps && next.module)
        add_bypass(asker,
                   (struct eltool_route){
                       ELTOOL_ROUTE_DLSYM, .symbol = symbol,
                       .message = "dlsym with RTLD_NEXT starts after the library that asks, and "
                                  "the preloads come before"},
                   (struct opened){.module = next.module});
}

static const char *string_in(const struct asker *asker, struct constant argument)
{
    return argument.is_known
               ? span_string(object_bytes_at(asker->module->object, argument.value), 0)
               : NULL;
}

/* The function's name or that of a twin, if the argument points to either. */
static const char *symbol_in(const struct asker *asker, struct constant argument)
{
    const struct routing *routing = asker->routing;
    const char *text = string_in(asker, argument);
    if (!text || same_text(text, routing->name))
        return text ? routing->name : NULL;
    const struct twin *twin = map_get_bytes(&routing->twins, text, strnlen(text, LONGEST_TWIN));
    return twin && twin->is_certain ? twin->name : NULL;
}

static bool is_constant(struct constant argument, uint64_t value)
{
    return argument.is_known && argument.value == value;
}

static void examine_dlopen(struct asker *asker, const struct site *call)
{
    bool is_null = is_constant(call->arguments[0], 0);
    asker->opens_program |= is_null;
    asker->opens_library |= !is_null;
}

/* The handle of the program, from dlopen(NULL), sees the preloads as RTLD_DEFAULT does. */
static void examine_dlsym(struct asker *asker, const struct site *call)
{
    const char *symbol = symbol_in(asker, call->arguments[1]);
    bool is_next = is_constant(call->arguments[0], NEXT_HANDLE);
    bool is_default = is_constant(call->arguments[0], DEFAULT_HANDLE) ||
                      (asker->opens_program && !asker->opens_library);
    asker->may_use_library |= !is_next && !is_default;
    if (!symbol)
        return;
    asker->asks_by_name = true;
    struct opened library =
        is_next || is_default ? (struct opened){0} : named_library(asker, symbol);
    if (is_next)
        add_next_lookup(asker, symbol);
    else if (is_default || (asker->opens_program && !asker->opens_namespace && !library.object))
        add_default_lookup(asker, symbol);
    else
        add_handle_lookup(asker, symbol, library);
}

/* A version that cannot be read is taken for one that the hook does not have. */
static void examine_dlvsym(struct asker *asker, const struct site *call)
{
    const char *version = string_in(asker, call->arguments[2]);
    asker->version = arena_text(&asker->routing->process->arena, version ? version : "(unknown)");
    examine_dlsym(asker, call);
    asker->version = NULL;
}

/* Gives the number of calls. */
static size_t examine_calls(struct asker *asker, const char *function,
                            void (*examine)(struct asker *, const struct site *))
{
    struct eltool_process *process = asker->routing->process;
    size_t count = 0;
    if (!object_imports(asker->module->object, function))
        return 0;
    struct call_search search = search_module(asker->routing, asker->module, function);
    if (!search.sites.count || !find_arguments(&search, &process->failure))
        return 0;
    list_each (site, search.sites) {
        if (is_instruction(site->public.kind) && !process_failed(process)) {
            examine(asker, site);
            count++;
        }
    }
    return count;
}

/*
 * A table of names, or a wrapper of dlsym, hides the argument. The C library's names are too common
 * as strings to count where the object imports the function anyway.
 */
static void guess_from_strings(struct asker *asker)
{
    struct routing *routing = asker->routing;
    struct opened library = named_library(asker, routing->name);
    bool is_imported = object_imports(asker->module->object, routing->name);
    if (library.object ? !(is_imported && is_libc(routing->process, library.module))
                       : !is_imported && !routing->original)
        add_handle_lookup(asker, routing->name, library);
}

static void add_driver_lookups(struct asker *asker)
{
    struct eltool_process *process = asker->routing->process;
    struct opened driver = open_for(process, asker->module, DRIVER);
    driver.path = driver.object ? driver.path : DRIVER;
    text_list variants = driver_variants(asker->routing, driver.object);
    list_each (variant, variants)
        add_bypass(asker,
                   (struct eltool_route){
                       ELTOOL_ROUTE_PROC_ADDRESS, .symbol = *variant,
                       .message =
                           "the function probably comes from the driver's handle: the object "
                           "asks cuGetProcAddress, whose answer no preload changes"},
                   driver);
}

void add_runtime_lookups(struct routing *routing, struct module *user)
{
    struct eltool_process *process = routing->process;
    struct object *object = user->object;
    struct asker asker = {.routing = routing, .module = user};
    bool defines = object_exports(object, routing->name, &process->arena);
    if (is_libc(process, user))
        return;
    if (!defines && asks_driver_for(object, routing->name, &process->arena)) {
        add_driver_lookups(&asker);
        return;
    }
    if (!object_imports(object, "dlsym") && !object_imports(object, "dlvsym"))
        return;
    examine_calls(&asker, "dlopen", examine_dlopen);
    asker.opens_library |= asker.opens_namespace = object_imports(object, "dlmopen");
    size_t calls = examine_calls(&asker, "dlsym", examine_dlsym) +
                   examine_calls(&asker, "dlvsym", examine_dlvsym);
    if (!asker.asks_by_name && (asker.may_use_library || !calls) && !defines &&
        find_string(object, routing->name))
        guess_from_strings(&asker);
}
