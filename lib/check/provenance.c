/* Which modules of a process are the artifact's own. */
#include "check/check.h"
#include "system/folders.h"

static bool is_directly_in_default_folder(const struct loader *loader, const char *path)
{
    size_t length = (size_t)(base_name(path) - path);
    list_each (folder, loader->defaults)
        if (strlen((*folder)->path) == length && starts_with(path, (*folder)->path))
            return true;
    return false;
}

/* A module's origin is known only if a token asked for it. */
static bool is_reached_through_origin(const struct check *check, const struct module *module)
{
    for (const struct module *owner = module->parent; owner; owner = owner->parent)
        if (owner->origin && is_shipped(check, owner) &&
            starts_with(module->opened_as, owner->origin) &&
            module->opened_as[strlen(owner->origin)] == '/')
            return true;
    return false;
}

static enum source source_by_place(const struct check *check, const struct module *module)
{
    const struct loader *loader = check->process->loader;
    if (!module->object || module->public.found_by >= ELTOOL_FOUND_BY_CACHE ||
        module->public.need_kind == ELTOOL_NEED_PRELOAD)
        return SOURCE_SYSTEM;
    const char *real = target_real_path(check->process->target, module->public.path);
    if (!real || is_directly_in_default_folder(loader, real))
        return SOURCE_SYSTEM;
    if (artifact_holds(check->survey->artifact, real, module->binary->id))
        return SOURCE_TREE;
    if (is_reached_through_origin(check, module))
        return SOURCE_NEARBY;
    return is_in_default_folder(loader, real) ? SOURCE_SYSTEM : SOURCE_OUTSIDE;
}

/* A library of the file stays the file's, even if an earlier plugin has brought it in. */
static bool belongs_to_host(const struct module *module)
{
    return module->public.in_host && !(module->load->by_dlopen && module->serves_file);
}

void find_sources(struct check *check)
{
    const struct eltool_process *process = check->process;
    check->sources = arena_new(&check->arena, enum source, process->info.object_count);
    if (!check->sources)
        return;
    /* In the order of mapping, a module comes after the module that asked for it. */
    list_each (load, process->loads)
        list_each (module, (*load)->mapped)
            if ((*module)->placed && (*module == process->file || !belongs_to_host(*module)))
                check->sources[(*module)->public.index] =
                    *module == process->file ? SOURCE_THE_FILE : source_by_place(check, *module);
}

bool is_in_artifact(const struct check *check, const struct module *module)
{
    const char *real = target_real_path(check->target, module->public.path);
    return real && artifact_holds(check->survey->artifact, real, module->binary->id);
}

bool is_brought_along(const struct check *check, const struct module *module)
{
    if (!module || !module->placed)
        return false;
    return belongs_to_host(module) ? source_by_place(check, module) == SOURCE_TREE
                                   : is_shipped(check, module);
}

/* A search path from $ORIGIN shows where the artifact means to have its libraries. */
const char *advice_on_lost_copy(struct check *check, const struct module *library,
                                const char *usual)
{
    if (!library || !library->object || library->public.found_by < ELTOOL_FOUND_BY_CACHE ||
        is_part_of_libc(check->process->loader, library->public.name) ||
        is_in_artifact(check, library))
        return usual;
    for (const struct module *user = library->parent; user;
         user = user->runpath.count ? NULL : user->parent) {
        folder_list folders = user->runpath.count ? user->runpath : user->rpath;
        list_each (folder, folders) {
            const char *real = user->origin && starts_with((*folder)->path, user->origin)
                                   ? target_real_path(check->target, (*folder)->path)
                                   : NULL;
            if (real && is_in_artifact(check, user))
                return words(check, "%s/%s is not there, so the system's was taken: ship it", real,
                             library->public.name);
        }
    }
    return usual;
}
