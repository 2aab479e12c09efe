#include "exec/copy/scope.h"

#include <dlfcn.h>

#include "exec/copy/tls.h"
#include "exec/link_maps.h"

static void add_each(struct arena *arena, library_list *list, library_list more)
{
    list_each (library, more) {
        bool is_new = true;
        list_each (other, *list)
            is_new &= other->copy != library->copy || other->handle != library->handle;
        if (is_new)
            list_add(arena, list, *library);
    }
}

library_list local_scope_of(struct arena *arena, struct eltool_copy *copy)
{
    library_list scope = {0};
    list_add(arena, &scope, (struct library){.copy = copy});
    for (size_t i = 0; i < scope.count; i++) {
        struct library user = scope.items[i];
        add_each(arena, &scope, user.copy ? user.copy->needs : needs_of_handle(arena, user.handle));
    }
    return scope;
}

size_t position_in(library_list libraries, const struct eltool_copy *copy)
{
    size_t position = 0;
    while (position < libraries.count && libraries.items[position].copy != copy)
        position++;
    return position;
}

bool is_from_other_library(library_list scope, const void *handle, const void *address)
{
    uintptr_t bias;
    if (!find_bias(address, &bias) || bias == link_map_of(handle)->l_addr)
        return false;
    list_each (library, scope)
        if (library->handle && link_map_of(library->handle)->l_addr == bias)
            return true;
    return false;
}

library_list scopes_ahead(struct arena *arena, const struct group *group)
{
    library_list list = {0};
    list_each (ahead, group->ahead)
        list_add(arena, &list, (struct library){.copy = *ahead});
    list_each (ahead, group->ahead) {
        add_each(arena, &list, (*ahead)->scope);
        add_each(arena, &list, scopes_ahead(arena, (*ahead)->set->group));
    }
    return list;
}

/* The copies ahead come between the first copy and its dependencies. */
library_list search_order(struct arena *arena, const struct group *group,
                          const struct eltool_copy *root)
{
    library_list list = {0};
    if (root && root->set->flags & RTLD_DEEPBIND)
        add_each(arena, &list, root->scope);
    add_each(arena, &list,
             (library_list){root_copy(TAILQ_FIRST(&group->sets))->scope.items, .count = 1});
    add_each(arena, &list, scopes_ahead(arena, group));
    list_each (global, group->global)
        add_each(arena, &list, (*global)->scope);
    if (root)
        add_each(arena, &list, root->scope);
    return list;
}

library_list all_visible(struct arena *arena, const struct group *group)
{
    library_list list = scopes_ahead(arena, group);
    const struct set *set;
    TAILQ_FOREACH (set, &group->sets, link)
        for (size_t i = set->is_destructed ? 0 : set->copies.count; i--;)
            list_add(arena, &list, (struct library){.copy = set->copies.items[i]});
    return list;
}

library_list present_scopes(struct arena *arena, const struct eltool_copy *copy)
{
    library_list list = search_order(arena, copy->set->group, root_copy(copy->set));
    library_list visible = all_visible(arena, copy->set->group);
    list_each (user, visible)
        if (user->copy && position_in(user->copy->scope, copy) < user->copy->scope.count)
            add_each(arena, &list, user->copy->scope);
    return list;
}

/* Whoever links with a first copy that has no SONAME knows it by the name of its file. */
bool copy_has_name(const struct eltool_copy *copy, const char *name)
{
    const char *soname = object_of(copy->plan)->dynamic.soname;
    if (!soname && copy->plan == copy->set->group->plan)
        soname = base_name(copy->plan->path);
    /* A closed copy may stay with its set, and must not hide a new file at the same path. */
    list_each (known, copy->names)
        if (same_text(*known, name) && (copy->opens || !strchr(name, '/')))
            return true;
    return same_text(name, soname) ||
           (!strchr(name, '/') && same_text(name, copy->module->public.name));
}

struct eltool_copy *copy_named(library_list libraries, const char *name)
{
    list_each (library, libraries)
        if (library->copy && copy_has_name(library->copy, name))
            return library->copy;
    return NULL;
}

struct eltool_copy *copy_of_file(library_list libraries, struct file_id id)
{
    list_each (library, libraries)
        if (library->copy && same_file(object_of(library->copy->plan)->file.status.id, id))
            return library->copy;
    return NULL;
}

static const Elf64_Sym *find_in_plan(struct eltool_plan *plan, struct query query)
{
    struct module *file = plan->process->file;
    take_lock(LOCK_PLANS);
    /* The limit on work is meant for one answer, not for the life of a process. */
    plan->process->lookup_work = 0;
    uint32_t index = find_in_provider(plan->process, file->provider, &query);
    drop_lock(LOCK_PLANS);
    return index ? symbol_of((struct definition){file, index}) : NULL;
}

struct found_symbol find_in_copies(library_list libraries, struct query query)
{
    list_each (library, libraries) {
        const Elf64_Sym *symbol = library->copy ? find_in_plan(library->copy->plan, query) : NULL;
        if (symbol)
            return (struct found_symbol){library->copy, symbol};
    }
    return (struct found_symbol){0};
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

void *address_in(struct eltool_copy *copy, const Elf64_Sym *symbol)
{
    struct location location = location_in(copy, symbol);
    if (location.tls_owner)
        return tls_address(&(struct tls_index){copy->tls_module, location.value});
    return (void *)(location.indirect ? run_resolver(location.value) : location.value);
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
