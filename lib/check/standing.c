/* Which modules are the artifact's own, and which the target is trusted to supply. */
#include "check/check.h"
#include "system/folders.h"

static bool is_in_checked_folder(const struct eltool_checker *checker, const char *real)
{
    for (const char *slash = real; (slash = strchr(slash, '/')); slash++)
        if (map_get_bytes(&checker->tree_folders, real, slash == real ? 1 : (size_t)(slash - real)))
            return true;
    return false;
}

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

static enum standing judge(const struct check *check, const struct module *module)
{
    const struct eltool_checker *checker = check->checker;
    const struct loader *loader = check->process->loader;
    if (!module->object || module->public.in_host ||
        module->public.found_by >= ELTOOL_FOUND_BY_CACHE ||
        module->public.need_kind == ELTOOL_NEED_PRELOAD)
        return STANDING_SYSTEM;
    const char *real = target_real_path(check->process->target, module->public.path);
    if (!real || is_directly_in_default_folder(loader, real))
        return STANDING_SYSTEM;
    if (map_get(&checker->tree_files, real) || is_in_checked_folder(checker, real))
        return STANDING_IN_TREE;
    if (is_reached_through_origin(check, module))
        return STANDING_NEARBY;
    return is_in_default_folder(loader, real) ? STANDING_SYSTEM : STANDING_OUTSIDE;
}

/* A profile's libraries count as provided only if they are absent, so that they are used if
 * present. */
bool is_provided(const struct check *check, const struct module *module)
{
    const struct eltool_checker *checker = check->checker;
    return module != check->process->file &&
           (matches_any(checker->provided, name_of(module)) ||
            matches_any(checker->provided, module->public.name) ||
            (!module->object && matches_any(checker->profile.libraries, module->public.name)));
}

void read_standings(struct check *check)
{
    const struct eltool_process *process = check->process;
    struct found real;
    if (!(check->standings = arena_new(&check->arena, enum standing, process->info.object_count)))
        return;
    check->standings[process->file->public.index] = STANDING_THE_FILE;
    /* In the order of mapping, a module comes after the one that asked for it. */
    list_each (module, last_load(process)->mapped)
        if ((*module)->placed && *module != process->file)
            check->standings[(*module)->public.index] = judge(check, *module);
    for (const struct eltool_object *object = process->info.objects; object;
         object = object->next) {
        bool provided = is_provided(check, module_of(object));
        check->uses_provided |= provided;
        check->lacks_library |=
            !provided && !object->path && object->need_kind != ELTOOL_NEED_AUXILIARY;
    }
    check->in_folder = check->checker->tree_folders.count &&
                       (check->object->kind == ELTOOL_KIND_LIBRARY ||
                        rule_is_on(check->checker, RULE_OUTSIDE_TREE)) &&
                       !root_find_real(&process->target->root, process->file->public.path, &real) &&
                       is_in_checked_folder(check->checker, real.file.path);
}
