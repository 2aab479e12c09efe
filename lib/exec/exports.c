#include "exec/exports.h"

#include "exec/scope.h"
#include "exec/tls.h"

bool find_export(struct eltool_plan *plan, const char *name, const Elf64_Sym **symbol,
                 struct eltool_error *error)
{
    struct arena scratch = {0};
    struct version exact;
    const char *at = strchr(name, '@');
    const char *bare = at ? arena_copy(&scratch, name, (size_t)(at - name)) : name;
    *symbol = find_in_plan(plan, dlsym_query(bare, at ? at + strspn(at, "@") : NULL, &exact));
    bool sound = arena_held(&scratch, plan->path, error);
    arena_release(&scratch);
    return sound && (*symbol || fail(error, ELTOOL_NOT_FOUND, plan->path,
                                     "does not export %s; see 'eltool symbols --defined'", name));
}

void *address_in(struct eltool_copy *copy, const Elf64_Sym *symbol)
{
    struct place place = place_in(copy, symbol);
    if (place.tls_owner)
        return tls_address(&(struct tls_index){copy->tls_module, place.value});
    return (void *)(place.indirect ? run_resolver(place.value) : place.value);
}

bool eltool_copy_symbol(struct eltool_copy *copy, const char *name, unsigned flags, void **address,
                        struct eltool_error *error)
{
    const Elf64_Sym *symbol;
    *address = NULL;
    if (!knows_flags(flags, ELTOOL_SYMBOL_WEAK, error))
        return false;
    if (!find_export(copy->plan, name, &symbol, error))
        return flags & ELTOOL_SYMBOL_WEAK && error->status == ELTOOL_NOT_FOUND;
    *address = address_in(copy, symbol);
    return true;
}
