/* Looking a name up in a copy's own symbols. */
#include "exec/exec.h"

uint64_t run_resolver(uint64_t address)
{
    return ((uint64_t(*)(void))address)();
}

const Elf64_Sym *find_in_plan(struct eltool_plan *plan, struct query query)
{
    struct module *file = plan->process->file;
    take_lock(LOCK_PLANS);
    /* The limit on work is meant for one answer, not for the life of a process. */
    plan->process->lookup_work = 0;
    uint32_t index = find_in_provider(plan->process, file->provider, &query);
    drop_lock(LOCK_PLANS);
    return index ? symbol_of((struct definition){file, index}) : NULL;
}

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

bool eltool_copy_symbol(struct eltool_copy *copy, const char *name, unsigned flags, void **address,
                        struct eltool_error *error)
{
    const Elf64_Sym *symbol;
    *address = NULL;
    if (!knows_flags(flags, ELTOOL_SYMBOL_WEAK, error))
        return false;
    if (!find_export(copy->plan, name, &symbol, error))
        return flags & ELTOOL_SYMBOL_WEAK && error->status == ELTOOL_NOT_FOUND;
    struct place place = place_in(copy, symbol);
    if (place.tls_module)
        *address = tls_address(&(struct tls_index){place.tls_module, place.value});
    else
        *address = (void *)(place.indirect ? run_resolver(place.value) : place.value);
    return true;
}
