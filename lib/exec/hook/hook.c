/* A hook is a patch for each slot and direct call that the search of lib/calls finds. */
#include "exec/hook/hook.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "calls/footprint.h"
#include "exec/copy/copy.h"
#include "exec/link_maps.h"

enum {
    KNOWN_FLAGS = ELTOOL_HOOK_DIRECT_CALLS | ELTOOL_HOOK_UNGUARDED,
    /* How much of the stack a guard copies. The replacement may use what the original ignores. */
    LEAST_ARGUMENT_SIZE = 256,
    ARGUMENT_SIZE_AT_JUMP = 4096,
    MOST_ARGUMENT_SIZE = 65536
};

struct hook {
    struct arena arena;
    struct eltool_hook public;
    const char *path, *name;
    LIST(struct patch) patches;
    int descriptor; /* of the file, if code is patched */
    /* The copy or the handle keeps the object loaded. */
    struct eltool_copy *copy;
    void *handle;
};

struct hooking {
    struct hook *hook;
    struct dl_phdr_info loaded;
    struct call_search search;
    uint64_t replacement;
    unsigned flags;
    struct footprint footprint;
    struct guard *guards; /* by the index of a site; NULL if the calls need no guards */
    void *unbound;        /* where the slots would lead, if the loader has yet to fill them */
    uint64_t original;
    struct eltool_error *error;
};

static void free_hook(struct hook *hook)
{
    if (hook->descriptor >= 0)
        close(hook->descriptor);
    eltool_copy_unload(hook->copy);
    if (hook->handle)
        dlclose(hook->handle);
    arena_release(&hook->arena);
}

static bool read_object(struct hooking *work, const void *address)
{
    struct hook *hook = work->hook;
    if (!find_loaded(address, &work->loaded))
        return fail(work->error, ELTOOL_INVALID, NULL, "no loaded object holds the address %p",
                    address);
    if (!(work->search.object = read_loaded(&work->loaded, work->error)))
        return false;
    hook->path = arena_text(&hook->arena, work->search.object->path);
    if ((hook->copy = hold_copy_at(address)))
        become_user(hook->copy);
    else
        hook->handle = dlopen(*work->loaded.dlpi_name ? work->loaded.dlpi_name : NULL,
                              RTLD_LAZY | RTLD_NOLOAD);
    work->search.arena = &work->search.object->arena;
    work->search.address = (uintptr_t)address - work->loaded.dlpi_addr;
    hook->name = work->search.name ? arena_text(&hook->arena, work->search.name)
                                   : arena_printf(&hook->arena, "the function at %#" PRIx64,
                                                  work->search.address);
    return find_calls(&work->search, work->error);
}

/* Without symbols, only a call or the unwind index tells a function from a label. */
static bool looks_like_label(const struct call_search *search)
{
    struct unwind_index index = object_unwind_index(search->object);
    for (size_t i = 0; i < index.count; i++)
        if (unwind_start(search->object, &index, i) == search->address)
            return false;
    list_each (site, search->sites)
        if (!site->public.tail)
            return false;
    return index.count && search->sites.count;
}

/* A jump to a label is not a call, and would not survive a hook. */
static bool is_start_of_function(struct hooking *work)
{
    uint64_t address = work->search.address;
    const struct function *function = function_holding(work->search.object->functions, address);
    bool is_code = false;
    list_each (code, work->search.code)
        is_code |= within(address, code->address, code->bytes.size);
    if (!is_code)
        return refuse(work->error, work->hook->path, "has no code at %#" PRIx64, address);
    if (function && function->address != address)
        return refuse(work->error, work->hook->path, "%#" PRIx64 " is inside %s, not at its start",
                      address, function->name);
    if (!function && looks_like_label(&work->search))
        return refuse(work->error, work->hook->path,
                      "only jumps to %#" PRIx64 ", where its unwind tables have no function",
                      address);
    return true;
}

/* The caller gets one original, so the name must mean one function. */
static bool names_one_function(struct hooking *work)
{
    const struct call_search *search = &work->search;
    const char *path = work->hook->path;
    address_list own = search->definitions;
    uint32_t symbol = 0;
    list_each (site, search->sites) {
        unsigned type = site->symbol
                            ? ELF64_ST_TYPE(search->object->symbols->entries[site->symbol].st_info)
                            : STT_FUNC;
        if (type == STT_OBJECT || type == STT_COMMON)
            return refuse(work->error, path, "%s is a variable, not a function", search->name);
        if ((symbol && site->symbol && symbol != site->symbol) ||
            (site->public.kind == ELTOOL_DIRECT_CALL && own.items[0] != own.items[own.count - 1]))
            return refuse(
                work->error, path,
                "has several functions named %s; if they are versions, name one as NAME@VERSION",
                search->name);
        symbol = site->symbol ? site->symbol : symbol;
    }
    return true;
}

/* A lazy slot leads back into the PLT. So does the address that a program has given a function. */
static bool is_unbound(const struct hooking *work, const struct site *slot, uint64_t word)
{
    const struct object *object = work->search.object;
    const Elf64_Sym *symbol = slot->symbol ? &object->symbols->entries[slot->symbol] : NULL;
    uint64_t address = word - work->loaded.dlpi_addr;
    if (!symbol || work->hook->copy)
        return false;
    if (symbol->st_shndx == SHN_UNDEF && symbol->st_value && address == symbol->st_value)
        return true;
    return has_address(work->search.plt_slots, slot->public.address) &&
           address == (uint64_t)object_stored_value(object, slot->public.address, object->word);
}

/* Calling the lazy stub would find the original too, but would write that over the hook. */
static bool bind_slots(struct hooking *work)
{
    const struct symbols *symbols = work->search.object->symbols;
    list_each (site, work->search.sites) {
        if (site->public.kind != ELTOOL_GOT_SLOT || work->unbound ||
            !is_unbound(
                work, site,
                load64((const unsigned char *)(work->loaded.dlpi_addr + site->public.address),
                       false)))
            continue;
        if (!find_for_lazy_slot(work->hook->handle, symbols, site->symbol, &work->unbound,
                                work->error))
            return false;
    }
    return true;
}

static void add_slot(struct hooking *work, const struct site *site)
{
    struct patch patch = {work->loaded.dlpi_addr + site->public.address,
                          .read_only = site->public.read_only};
    patch.values[false] = read_patch(&patch);
    patch.values[true] = work->replacement;
    if (!work->original)
        work->original = is_unbound(work, site, patch.values[false]) ? (uintptr_t)work->unbound
                                                                     : patch.values[false];
    list_add(&work->hook->arena, &work->hook->patches, patch);
    work->hook->public.slots++;
}

/* Where the original does not show how many arguments it takes, the caller's frame bounds them. */
static bool plan_guard(struct hooking *work, const struct site *site, struct guard *guard)
{
    const struct footprint *footprint = &work->footprint;
    uint64_t size = MAX(footprint->argument_size, LEAST_ARGUMENT_SIZE), bound = 0;
    if (footprint->points_at_arguments && site->public.tail)
        bound = size + ARGUMENT_SIZE_AT_JUMP;
    else if (footprint->points_at_arguments &&
             !find_stack_growth(&work->search, site->public.address, &bound, work->error))
        return false;
    size = MAX(size, bound);
    /* Rounded, so that most calls share a trampoline. */
    guard->argument_size = (uint32_t)round_up(MIN(size, MOST_ARGUMENT_SIZE), LEAST_ARGUMENT_SIZE);
    guard->results = footprint->results;
    return true;
}

/* This step opens the decoder's library, and so cannot wait until LOCK_HOOKS is held. */
static bool plan_guards(struct hooking *work)
{
    const struct call_search *search = &work->search;
    struct guard *guards = work->guards =
        arena_new(search->arena, struct guard, search->sites.count);
    if (!guards)
        return fail_memory(work->error, work->hook->path);
    list_each (site, search->sites)
        if (site->public.kind == ELTOOL_DIRECT_CALL &&
            !plan_guard(work, site, &guards[site - search->sites.items]))
            return false;
    return true;
}

/*
 * A compiler takes a function that calls through a slot or a pointer to change all that the psABI
 * lets it, and to need an aligned stack. Its callers need no guard.
 */
static bool study_original(struct hooking *work)
{
    const struct call_search *search = &work->search;
    bool is_called = false;
    list_each (site, search->sites)
        is_called |= site->public.kind == ELTOOL_DIRECT_CALL;
    if (!is_called || work->flags & ELTOOL_HOOK_UNGUARDED)
        return true;
    return find_footprint(search, search->definitions.items[0], &work->footprint, work->error) &&
           (work->footprint.calls_out || plan_guards(work));
}

static bool add_direct_call(struct hooking *work, const struct site *site)
{
    struct hook *hook = work->hook;
    uint64_t end = work->loaded.dlpi_addr + site->public.address + site->size, destination, left;
    struct patch patch = {end - site->displacement_size, .in_code = true};
    if (site->displacement_size != sizeof(int32_t)) {
        hook->public.short_jumps++;
        return true;
    }
    if (hook->descriptor < 0 &&
        (hook->descriptor = file_reopen(&work->search.object->file, work->error)) < 0)
        return false;
    const struct guard *guard =
        work->guards ? &work->guards[site - work->search.sites.items] : NULL;
    int failure = find_destination(work->replacement, guard, end, &destination);
    if (failure)
        return fail_system(work->error, hook->path, failure);
    object_locate(work->search.object, patch.address - work->loaded.dlpi_addr, &patch.file_offset,
                  &left);
    patch.values[false] = read_patch(&patch);
    patch.values[true] = (uint32_t)(destination - end);
    if (!work->original)
        work->original = past_trampoline(end + (uint64_t)(int32_t)patch.values[false]);
    list_add(&hook->arena, &hook->patches, patch);
    hook->public.direct_calls++;
    return true;
}

static bool plan_patches(struct hooking *work)
{
    struct hook *hook = work->hook;
    list_each (site, work->search.sites) {
        if (site->public.kind == ELTOOL_GOT_SLOT)
            add_slot(work, site);
        else if (site->public.kind == ELTOOL_DIRECT_CALL && !add_direct_call(work, site))
            return false;
    }
    if (!arena_held(&hook->arena, hook->path, work->error))
        return false;
    list_each (patch, hook->patches)
        if (patch->values[false] == patch->values[true] || work->original == work->replacement)
            return refuse(work->error, hook->path, "already calls that function for %s",
                          hook->name);
    if (!hook->patches.count && hook->public.short_jumps)
        return refuse(work->error, hook->path,
                      "reaches %s only by short jumps, which have no room for another target; "
                      "build it with -ffunction-sections",
                      hook->name);
    return hook->patches.count ||
           fail(work->error, ELTOOL_NOT_FOUND, hook->path, "has no slot %s %s; see 'eltool calls'",
                work->search.slots_only ? "for" : "or direct call for", hook->name);
}

/* Writes all patches or none. */
static bool write_patches(const struct hook *hook, bool hooked, struct eltool_error *error)
{
    for (size_t i = 0; i < hook->patches.count; i++) {
        int failure = write_patch(&hook->patches.items[i], hooked, hook->descriptor);
        if (!failure)
            continue;
        for (size_t undone = 0; undone <= i; undone++)
            write_patch(&hook->patches.items[undone], !hooked, hook->descriptor);
        return fail_system(error, hook->path, failure);
    }
    return true;
}

static bool install(struct hooking *work, void **original)
{
    take_lock(LOCK_HOOKS);
    bool planned = plan_patches(work);
    if (planned && original)
        *original = (void *)work->original;
    bool installed = planned && write_patches(work->hook, true, work->error);
    drop_lock(LOCK_HOOKS);
    return installed;
}

/* Without a name, the address is the function's own. */
static const struct eltool_hook *make_hook(const void *address, const char *name, void *replacement,
                                           void **original, unsigned flags,
                                           struct eltool_error *error)
{
    struct hook *hook = arena_bootstrap(sizeof *hook);
    struct hooking work = {
        .hook = hook,
        .replacement = (uintptr_t)replacement,
        .flags = flags,
        .error = error,
        .search = {.name = name, .slots_only = !(flags & ELTOOL_HOOK_DIRECT_CALLS)}};
    if (!hook) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    hook->descriptor = -1;
    bool installed = knows_flags(flags, KNOWN_FLAGS, error) && read_object(&work, address) &&
                     (name ? names_one_function(&work) : is_start_of_function(&work)) &&
                     bind_slots(&work) && study_original(&work) && install(&work, original);
    object_close(work.search.object);
    if (!installed)
        free_hook(hook);
    return installed ? &hook->public : NULL;
}

const struct eltool_hook *eltool_hook_install(const void *address, const char *name,
                                              void *replacement, void **original, unsigned flags,
                                              struct eltool_error *error)
{
    if (name)
        return make_hook(address, name, replacement, original, flags, error);
    (void)fail(error, ELTOOL_INVALID, NULL, "no name; eltool_hook_install_at takes an address");
    return NULL;
}

const struct eltool_hook *eltool_hook_install_at(const void *function, void *replacement,
                                                 void **original, unsigned flags,
                                                 struct eltool_error *error)
{
    if (function)
        return make_hook(function, NULL, replacement, original, flags | ELTOOL_HOOK_DIRECT_CALLS,
                         error);
    (void)fail(error, ELTOOL_INVALID, NULL, "the function's address is null");
    return NULL;
}

static bool is_on_top(const struct hook *hook, struct eltool_error *error)
{
    list_each (patch, hook->patches)
        if (read_patch(patch) != patch->values[true])
            return refuse(error, hook->path, "%s has been hooked again; remove that hook first",
                          hook->name);
    return true;
}

bool eltool_hook_remove(const struct eltool_hook *public, struct eltool_error *error)
{
    if (!public)
        return true;
    struct hook *hook = (struct hook *)((const char *)public - offsetof(struct hook, public));
    take_lock(LOCK_HOOKS);
    bool removed = is_on_top(hook, error) && write_patches(hook, false, error);
    drop_lock(LOCK_HOOKS);
    if (removed)
        free_hook(hook);
    return removed;
}
