#include "exec/dlsym.h"

#include <dlfcn.h>

#include "exec/dlerror.h"
#include "exec/exports.h"
#include "exec/lifetime.h"
#include "exec/registry.h"
#include "exec/scope.h"

struct question {
    struct arena arena;
    struct eltool_copy *caller;
    const char *name, *version;
};

/* What dlopen gives for NULL. To a copy it stands for the global scope of its group. */
static bool is_the_program(const void *handle)
{
    return handle == _r_debug.r_map;
}

static void *ask_system(const struct question *question, void *handle)
{
    struct eltool_copy *caller = question->caller;
    void *address = question->version ? dlvsym(handle, question->name, question->version)
                                      : dlsym(handle, question->name);
    void *stand_in = address ? caller->set->group->stand_in_for(caller, question->name) : NULL;
    return stand_in ? stand_in : address;
}

static struct found_symbol ask_copies(const struct question *question, library_list libraries)
{
    struct version exact;
    return find_in_copies(libraries, dlsym_query(question->name, question->version, &exact));
}

/* The handle of a copy: its scope, in order. */
static void *find_in_scope(const struct question *question, const struct eltool_copy *copy)
{
    list_each (library, copy->scope) {
        struct found_symbol found = ask_copies(question, (library_list){library, .count = 1});
        void *address = library->handle ? ask_system(question, library->handle) : NULL;
        if (found.copy || address)
            return found.copy ? address_in(found.copy, found.symbol) : address;
    }
    return NULL;
}

static library_list after(library_list libraries, const struct eltool_copy *copy)
{
    for (size_t i = 0; i < libraries.count; i++)
        if (libraries.items[i].copy == copy)
            return (library_list){libraries.items + i + 1, .count = libraries.count - i - 1};
    return libraries;
}

/* In the order in which the caller's own references bind. */
static void *find_by_default(struct question *question, void *handle)
{
    struct eltool_copy *caller = question->caller;
    struct group *group = caller->set->group;
    void *const *override = handle == RTLD_NEXT ? NULL : map_get(&group->overrides, question->name);
    library_list scopes =
        search_order(&question->arena, group, is_the_program(handle) ? NULL : top_of(caller->set));
    struct found_symbol found =
        ask_copies(question, handle == RTLD_NEXT ? after(scopes, caller) : scopes);
    if (override)
        return *override;
    if (found.copy && handle == RTLD_DEFAULT)
        add_need_of_set(caller->set, found.copy->set);
    if (found.copy)
        return address_in(found.copy, found.symbol);
    void *address = ask_system(question, RTLD_DEFAULT);
    list_each (library, scopes)
        if (!address && library->handle)
            address = ask_system(question, library->handle);
    return address;
}

static void *find_with_lock(struct question *question, void *handle)
{
    pthread_mutex_t *lock = &question->caller->set->group->lock;
    pthread_mutex_lock(lock);
    void *address = find_by_default(question, handle);
    pthread_mutex_unlock(lock);
    return address;
}

void *dlvsym_in_group(struct eltool_copy *caller, void *handle, const char *name,
                      const char *version)
{
    struct question question = {.caller = caller, .name = name, .version = version};
    bool is_default = handle == RTLD_DEFAULT || handle == RTLD_NEXT || is_the_program(handle);
    const struct eltool_copy *copy = is_default ? caller : copy_with_handle(handle);
    clear_dlerror();
    if (!copy)
        return ask_system(&question, handle);
    void *address = is_default ? find_with_lock(&question, handle) : find_in_scope(&question, copy);
    if (address)
        clear_dlerror();
    else
        set_dlerror(copy->plan->full_path,
                    arena_printf(&question.arena, "undefined symbol: %s%s%s", name,
                                 version ? ", version " : "", version ? version : ""));
    arena_release(&question.arena);
    return address;
}

void *dlsym_in_group(struct eltool_copy *caller, void *handle, const char *name)
{
    return dlvsym_in_group(caller, handle, name, NULL);
}
