/*
 * Binding a copy. Each reference takes the first of: an override, the copies in the order of its
 * scopes, an interposer, the process's global scope, and the shared libraries of its scopes. Copies
 * come before the process so that their state stays their own, and the process before the shared
 * libraries so that there is still one malloc and one stdout.
 */
#include <dlfcn.h>
#include <stdlib.h>

#include "exec/copy/copy.h"
#include "exec/copy/plan.h"
#include "exec/copy/scope.h"
#include "exec/link_maps.h"

struct binder {
    struct arena *arena;
    struct eltool_copy *copy;
    library_list scopes;
    library_list earlier; /* the part of the scopes before the copy itself */
    library_list all;     /* that may define a unique symbol */
    import_list lazy;     /* that have no definition yet */
    struct eltool_error *error;
};

/* A reference without a version takes a library's oldest, as the model knows and dlsym does not. */
static bool find_through(struct binder *binder, void *handle, const struct import *import,
                         void **address)
{
    const struct module *provider = import->predicted.module;
    const char *version =
        import->version ? import->version->name
        : provider      ? symbol_version_name(provider->object->symbols, import->predicted.index)
                        : NULL;
    if (!find_shared(handle, import->name, version, address, binder->error))
        return false;
    if (!*address && version && !import->version)
        *address = dlsym(handle, import->name);
    return true;
}

static bool find_in_shared(struct binder *binder, const struct import *import, void **address)
{
    void *provider = NULL;
    list_each (library, binder->scopes) {
        void *found = NULL;
        if (library->handle && !find_through(binder, library->handle, import, &found))
            return false;
        bool is_final = found && !is_from_other_library(binder->scopes, library->handle, found);
        if (is_final || (found && !*address)) {
            *address = found;
            provider = library->handle;
        }
        if (is_final)
            break;
    }
    if (provider)
        borrow_shared_library(binder->copy->set, provider);
    return true;
}

static bool may_bind_late(const struct eltool_copy *copy, const struct import *import)
{
    return binds_lazily(copy->set, object_of(copy->plan)) &&
           !(import->reference->uses & USE_AT_ONCE);
}

static bool find_outside(struct binder *binder, const struct import *import,
                         struct location *location)
{
    struct eltool_copy *copy = binder->copy;
    void *address = copy->set->group->interposer_for(copy, import->name);
    if (!address && !find_through(binder, RTLD_DEFAULT, import, &address))
        return false;
    if (!address && !find_in_shared(binder, import, &address))
        return false;
    if (!address && may_bind_late(copy, import)) {
        list_add(binder->arena, &binder->lazy, import);
        return true;
    }
    if (!address && is_weak(&import->symbol))
        return true;
    location->value = (uintptr_t)address;
    return (address && (!is_tls(&import->symbol) || find_tls_index(address, location))) ||
           refuse_missing(copy->plan, import, binder->error);
}

static bool is_unique(const Elf64_Sym *symbol)
{
    return ELF64_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE;
}

/* C++ marks as unique an object that must exist once, such as an inline function's static. */
static struct found_symbol find_among_copies(struct binder *binder, const struct import *import)
{
    struct found_symbol own = {import->is_own ? binder->copy : NULL, &import->own};
    library_list scopes = import->is_own ? binder->earlier : binder->scopes;
    if (import->is_fixed || (import->is_own && !scopes.count && !is_unique(own.symbol)))
        return own;
    struct query query = query_for(import->name, import->version, import->reference->class);
    struct found_symbol found = find_in_copies(scopes, query);
    found = found.copy ? found : own;
    return found.copy && is_unique(found.symbol) ? find_in_copies(binder->all, query) : found;
}

static bool bind_import(struct binder *binder, const struct import *import,
                        struct location *location)
{
    struct eltool_copy *copy = binder->copy;
    void *const *override =
        import->is_fixed
            ? NULL
            : map_get_bytes(&copy->set->group->overrides, import->name, import->reference->length);
    if (override) {
        location->value = (uintptr_t)*override;
        return !is_tls(&import->symbol) ||
               fail(binder->error, ELTOOL_INVALID, copy->plan->path,
                    "%s is thread-local, and so cannot be overridden", import->name);
    }
    struct found_symbol found = find_among_copies(binder, import);
    if (!found.copy)
        return find_outside(binder, import, location);
    *location = location_in(found.copy, found.symbol);
    add_need_of_set(copy->set, found.copy->set);
    return true;
}

/* A copy of the same set has yet to get its TLS block, which will be static. */
static bool has_fixed_offset(struct binder *binder, const struct import *import,
                             struct location *location)
{
    const struct eltool_copy *owner = location->tls_owner;
    if (!(import->reference->uses & USE_STATIC_TLS))
        return true;
    bool is_static = owner ? owner->set == binder->copy->set || owner->tls_block
                           : !location->tls_module || find_static_block(location);
    return is_static ||
           refuse(binder->error, binder->copy->plan->path,
                  "uses %s as initial-exec TLS, but it is not in the static TLS; build it with "
                  "-ftls-model=global-dynamic",
                  import->name);
}

static library_list before(library_list scopes, const struct eltool_copy *copy)
{
    return (library_list){scopes.items, .count = position_in(scopes, copy)};
}

bool bind_imports(struct eltool_copy *copy, library_list scopes, struct eltool_error *error)
{
    struct set *set = copy->set;
    struct binder binder = {&set->arena, copy, scopes, .all = all_visible(&set->arena, set->group),
                            .error = error};
    if (!object_is_symbolic(object_of(copy->plan)))
        binder.earlier = before(scopes, copy);
    copy->locations =
        calloc(LOCATION_OF_FIRST_IMPORT + copy->plan->imports.count, sizeof *copy->locations);
    if (!copy->locations)
        return fail_memory(error, copy->plan->path);
    copy->locations[LOCATION_ZERO].tls_owner = copy;
    copy->locations[LOCATION_BIAS].value = copy->bias;
    struct location *location = &copy->locations[LOCATION_OF_FIRST_IMPORT];
    bool found = true;
    for (size_t i = 0; found && i < copy->plan->imports.count; i++, location++) {
        const struct import *import = &copy->plan->imports.items[i];
        found =
            bind_import(&binder, import, location) && has_fixed_offset(&binder, import, location);
    }
    /* The lookups that missed are not for the program's next dlerror to find. */
    dlerror();
    return found && arena_held(&set->arena, copy->plan->path, error) &&
           (!binder.lazy.count || make_lazy_stubs(copy, binder.lazy, error));
}

bool bind_late(struct eltool_copy *copy, const struct import *import, struct location *location,
               struct eltool_error *error)
{
    struct arena scratch = {0};
    struct binder binder = {&scratch, copy, present_scopes(&scratch, copy),
                            .all = all_visible(&scratch, copy->set->group), .error = error};
    bool is_sound =
        bind_import(&binder, import, location) && arena_held(&scratch, copy->plan->path, error);
    arena_release(&scratch);
    return is_sound;
}
