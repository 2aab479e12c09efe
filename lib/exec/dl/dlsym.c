/* dlsym and dlvsym for a copy. */
#include <dlfcn.h>
#include <gnu/libc-version.h>

#include "exec/copy/copy.h"
#include "exec/copy/loader_lock.h"
#include "exec/copy/scope.h"
#include "exec/dl/dl.h"
#include "exec/link_maps.h"

struct question {
    struct arena arena;
    struct eltool_copy *caller;
    const char *name, *version;
};

struct answer {
    bool is_found; /* a symbol's address may be NULL */
    void *address;
    struct eltool_copy *copy; /* that defines the symbol, or NULL */
};

/* The handle of dlopen(NULL). To a copy it stands for the global scope of its group. */
static bool is_the_program(const void *handle)
{
    return handle == _r_debug.r_map;
}

static void *system_dlsym(const struct question *question, void *handle)
{
    return question->version ? dlvsym(handle, question->name, question->version)
                             : dlsym(handle, question->name);
}

static struct answer ask_system(const struct question *question, void *handle)
{
    void *address = system_dlsym(question, handle);
    return (struct answer){address || !dlerror(), .address = address};
}

static struct answer ask_copies(const struct question *question, library_list libraries)
{
    struct version exact;
    struct found_symbol found =
        find_in_copies(libraries, dlsym_query(question->name, question->version, &exact));
    return found.copy ? (struct answer){true, address_in(found.copy, found.symbol), found.copy}
                      : (struct answer){0};
}

static struct answer ask_in_order(const struct question *question, library_list scope, size_t start)
{
    struct answer last_resort = {0};
    for (size_t i = start; i < scope.count; i++) {
        void *handle = scope.items[i].handle;
        struct answer answer =
            handle ? ask_system(question, handle)
                   : ask_copies(question, (library_list){&scope.items[i], .count = 1});
        if (answer.is_found && !(handle && is_from_other_library(scope, handle, answer.address)))
            return answer;
        if (!last_resort.is_found)
            last_resort = answer;
    }
    return last_resort;
}

static bool is_in_libc(const void *address)
{
    uintptr_t bias, libc;
    return find_bias(address, &bias) && find_bias(gnu_get_libc_version(), &libc) && bias == libc;
}

/*
 * A copy that dlopen has loaded sees only the scope of that call. The first copies see the global
 * scope, where the process stands for the C library, so that there is still one malloc.
 */
static struct answer find_next(struct question *question)
{
    const struct set *set = question->caller->set;
    library_list scope = is_first_set(set) ? search_order(&question->arena, set->group, NULL)
                                           : root_copy(set)->scope;
    struct answer answer = ask_in_order(question, scope, position_in(scope, question->caller) + 1);
    bool is_for_process = is_first_set(set) && (!answer.is_found || is_in_libc(answer.address));
    return is_for_process ? ask_system(question, RTLD_DEFAULT) : answer;
}

/* In the order in which the caller's own references bind. */
static struct answer find_by_default(struct question *question, void *handle)
{
    struct set *set = question->caller->set;
    void *const *override = map_get(&set->group->overrides, question->name);
    if (override)
        return (struct answer){true, *override, question->caller};
    library_list scopes =
        search_order(&question->arena, set->group, is_the_program(handle) ? NULL : root_copy(set));
    struct answer answer = ask_copies(question, scopes);
    if (answer.is_found && handle == RTLD_DEFAULT)
        add_need_of_set(set, answer.copy->set);
    if (!answer.is_found)
        answer = ask_system(question, RTLD_DEFAULT);
    return answer.is_found ? answer : ask_in_order(question, scopes, 0);
}

struct search {
    struct question *question;
    void *handle;
    struct answer answer;
};

static void search_group(void *data)
{
    struct search *search = data;
    search->answer = search->handle == RTLD_NEXT
                         ? find_next(search->question)
                         : find_by_default(search->question, search->handle);
}

static struct answer find_with_lock(struct question *question, void *handle)
{
    struct search search = {question, .handle = handle};
    with_loader_lock(search_group, &search);
    return search.answer;
}

static void *with_interposer(const struct question *question, void *address)
{
    struct eltool_copy *caller = question->caller;
    void *interposer = address ? caller->set->group->interposer_for(caller, question->name) : NULL;
    return interposer ? interposer : address;
}

void *dlvsym_in_group(struct eltool_copy *caller, void *handle, const char *name,
                      const char *version)
{
    struct question question = {.caller = caller, .name = name, .version = version};
    bool is_pseudo = handle == RTLD_DEFAULT || handle == RTLD_NEXT || is_the_program(handle);
    const struct eltool_copy *copy = is_pseudo ? caller : copy_with_handle(handle);
    clear_dlerror();
    if (!is_pseudo && !copy)
        return with_interposer(&question, system_dlsym(&question, handle));
    struct answer answer =
        is_pseudo ? find_with_lock(&question, handle) : ask_in_order(&question, copy->scope, 0);
    if (answer.is_found)
        clear_dlerror();
    else
        set_dlerror(copy->plan->full_path,
                    arena_printf(&question.arena, "undefined symbol: %s%s%s", name,
                                 version ? ", version " : "", version ? version : ""));
    arena_release(&question.arena);
    return answer.copy ? answer.address : with_interposer(&question, answer.address);
}

void *dlsym_in_group(struct eltool_copy *caller, void *handle, const char *name)
{
    return dlvsym_in_group(caller, handle, name, NULL);
}
