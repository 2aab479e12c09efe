/*
 * Binding a copy. Each reference takes the first of: an override, the copy's own definition, a
 * copy ahead, a stand-in, the process's global scope, and the dependencies. The copy comes before
 * the process so that its state stays its own, and the process before the dependencies so that
 * there is still one malloc and one stdout.
 */
#include <dlfcn.h>

#include "exec/live.h"

struct binder {
    struct eltool_copy *copy;
    struct map overrides;
    struct eltool_error *error;
};

static struct import predict(struct eltool_process *process, const struct reference *reference)
{
    struct module *file = process->file;
    const struct symbols *symbols = file->object->symbols;
    struct import import = {.reference = reference, .is_own = true, .is_fixed = true};
    import.predicted = resolve(process, file, reference);
    if (!reference->symbol)
        return import;
    import.name = reference->name;
    import.version = symbol_version(symbols, reference->symbol);
    import.symbol = symbols->entries[reference->symbol];
    import.is_own = import.predicted.module == file;
    import.is_fixed =
        binds_without_lookup(process, symbols, reference->symbol) ||
        (import.is_own && ELF64_ST_VISIBILITY(import.symbol.st_other) == STV_PROTECTED);
    if (import.is_own)
        import.own = *symbol_of(import.predicted);
    else
        import.stand_in = stand_in_for(import.name);
    return import;
}

/* What the model cannot find may yet be in the process, so it is planned as if it were bound. */
bool record_imports(struct eltool_plan *plan, struct eltool_error *error)
{
    struct eltool_process *process = plan->process;
    struct module *file = process->file;
    const struct references *references =
        open_scopes(process) ? binary_references(file->binary, &process->failure) : NULL;
    size_t count = references ? references->list.count : 0;
    file->bindings = arena_new(&process->arena, struct definition, count);
    list_reserve(&plan->arena, &plan->imports, count);
    for (size_t i = 0; i < count && !process_failed(process); i++) {
        struct import import = predict(process, &references->list.items[i]);
        list_add(&plan->arena, &plan->imports, import);
        file->bindings[i] = import.predicted.module
                                ? import.predicted
                                : (struct definition){file, import.reference->symbol};
    }
    return process_sound(process, error) && arena_held(&plan->arena, plan->path, error);
}

static bool find_ahead(const struct eltool_copy *copy, const struct import *import,
                       struct place *place)
{
    list_each (ahead, copy->ahead) {
        const Elf64_Sym *symbol = find_in_plan(
            (*ahead)->plan, query_for(import->name, import->version, import->reference->class));
        if (symbol) {
            *place = place_in(*ahead, symbol);
            return true;
        }
    }
    return false;
}

/* A reference without a version takes a library's oldest, as the model knows and dlsym does not. */
static bool find_through(struct binder *binder, void *handle, const struct import *import,
                         void **address)
{
    const struct module *provider = import->predicted.module;
    const char *version =
        import->version ? import->version->name
        : provider      ? symbol_version_name(provider->object->symbols, import->predicted.index)
                        : NULL;
    if (*address)
        return true;
    if (!find_shared(handle, import->name, version, address, binder->error))
        return false;
    if (!*address && version && !import->version)
        *address = dlsym(handle, import->name);
    return true;
}

/* A handle also searches what its library needs, so the predicted provider is asked first. */
static bool find_in_process(struct binder *binder, const struct import *import, void **address)
{
    const struct eltool_copy *copy = binder->copy;
    const struct module *provider = import->predicted.module;
    void *likely = provider ? copy->handles[provider->public.index] : NULL;
    if (!find_through(binder, RTLD_DEFAULT, import, address) ||
        (likely && !find_through(binder, likely, import, address)))
        return false;
    for (size_t i = 0; i < copy->plan->process->info.object_count && !*address; i++)
        if (copy->handles[i] && copy->handles[i] != likely &&
            !find_through(binder, copy->handles[i], import, address))
            return false;
    return true;
}

bool refuse_missing(const struct eltool_plan *plan, const struct import *import,
                    struct eltool_error *error)
{
    return refuse(error, plan->path,
                  "uses %s%s%s, which nothing defines; link the library that has it, or if its "
                  "host has, use `eltool check --host`",
                  import->name, import->version ? "@" : "",
                  import->version ? import->version->name : "");
}

static bool find_outside(struct binder *binder, const struct import *import, struct place *place)
{
    const struct eltool_plan *plan = binder->copy->plan;
    void *address = import->stand_in;
    if (!find_in_process(binder, import, &address))
        return false;
    place->value = (uintptr_t)address;
    if (address && (!is_tls(&import->symbol) || find_tls_index(address, place)))
        return true;
    return (!address && is_weak(&import->symbol)) || refuse_missing(plan, import, binder->error);
}

static bool find_place(struct binder *binder, const struct import *import, struct place *place)
{
    const struct eltool_copy *copy = binder->copy;
    const struct eltool_override *override =
        import->is_fixed
            ? NULL
            : map_get_bytes(&binder->overrides, import->name, import->reference->length);
    if (override) {
        place->value = (uintptr_t) override->address;
        return !is_tls(&import->symbol) ||
               fail(binder->error, ELTOOL_INVALID, copy->plan->path,
                    "%s is thread-local, and so cannot be overridden", import->name);
    }
    /* C++ marks as unique what there must be only one of, such as an inline function's static. */
    bool yields = !import->is_own ||
                  (!import->is_fixed && ELF64_ST_BIND(import->own.st_info) == STB_GNU_UNIQUE);
    if (yields && find_ahead(copy, import, place))
        return true;
    if (import->is_own)
        *place = place_in(copy, &import->own);
    return import->is_own || find_outside(binder, import, place);
}

static bool has_fixed_offset(struct binder *binder, const struct import *import,
                             struct place *place)
{
    return !(import->reference->uses & USE_STATIC_TLS) || !place->tls_module ||
           find_static_block(place) ||
           refuse(binder->error, binder->copy->plan->path,
                  "uses %s as initial-exec TLS, but it is not in the static TLS; build it with "
                  "-ftls-model=global-dynamic",
                  import->name);
}

bool find_places(struct eltool_copy *copy, const struct eltool_copy_options *options,
                 struct place *places, struct eltool_error *error)
{
    struct binder binder = {.copy = copy, .error = error};
    for (size_t i = 0; i < options->override_count; i++)
        map_add(&copy->arena, &binder.overrides, options->overrides[i].name,
                &options->overrides[i]);
    places[PLACE_ZERO].tls_module = copy->tls_module;
    places[PLACE_BIAS].value = copy->bias;
    struct place *place = &places[PLACE_OF_FIRST_IMPORT];
    bool found = arena_held(&copy->arena, copy->plan->path, error);
    for (size_t i = 0; found && i < copy->plan->imports.count; i++, place++) {
        const struct import *import = &copy->plan->imports.items[i];
        found = find_place(&binder, import, place) && has_fixed_offset(&binder, import, place);
    }
    /* The lookups that missed are not for the program's next dlerror to find. */
    dlerror();
    return found;
}
