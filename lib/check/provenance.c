#include "check/provenance.h"

#include "system/folders.h"

bool is_in_checked_folder(const struct eltool_checker *checker, const char *real)
{
    for (const char *slash = real; (slash = strchr(slash, '/')); slash++)
        if (map_get_bytes(&checker->tree_folders, real, slash == real ? 1 : (size_t)(slash - real)))
            return true;
    return false;
}

/* The loader finds the files of an installed package under the target's paths. */
static bool is_in_checked_package(const struct eltool_checker *checker, const struct module *module)
{
    list_each (package, checker->packages)
        if (package_holds(*package, module->binary->id))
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

/* A library of the file stays one, even if an earlier plugin has brought it in. */
static bool belongs_to_host(const struct module *module)
{
    return module->public.in_host && !(module->load->by_dlopen && module->serves_file);
}

static enum source find_source(const struct check *check, const struct module *module)
{
    const struct eltool_checker *checker = check->checker;
    const struct loader *loader = check->process->loader;
    if (!module->object || belongs_to_host(module) ||
        module->public.found_by >= ELTOOL_FOUND_BY_CACHE ||
        module->public.need_kind == ELTOOL_NEED_PRELOAD)
        return SOURCE_SYSTEM;
    const char *real = target_real_path(check->process->target, module->public.path);
    if (!real || is_directly_in_default_folder(loader, real))
        return SOURCE_SYSTEM;
    if (map_get(&checker->tree_files, real) || is_in_checked_folder(checker, real) ||
        is_in_checked_package(checker, module))
        return SOURCE_TREE;
    if (is_reached_through_origin(check, module))
        return SOURCE_NEARBY;
    return is_in_default_folder(loader, real) ? SOURCE_SYSTEM : SOURCE_OUTSIDE;
}

bool is_promised(const struct check *check, const struct module *module)
{
    const struct machine *machine = check->process->loader->machine;
    profile_list profiles = check->checker->profiles;
    const char *name = module->public.name;
    if (profiles.count != 1)
        return all_promise(profiles, name);
    bool is_loader = is_for_musl(profiles.items)
                         ? matches_glob("/lib/ld-musl-*.so.1", name)
                         : same_text(name, machine->glibc_interpreter) ||
                               same_text(name, base_name(machine->glibc_interpreter));
    return is_loader || all_promise(profiles, name);
}

/* An npm package holds addons for other machines and libcs, whose hosts will have these. */
static bool comes_with_absent_host(const struct check *check, const struct module *module)
{
    static const char *const globs[] = {"libc.musl-*",    "ld-linux*",     "ld64.so.?",
                                        "libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1"};
    const char *name = module->public.name;
    if (!absent_host_of(check) || check->process->target->foreign || check->checker->profiles.count)
        return false;
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (matches_glob(globs[i], name))
            return true;
    return is_of_libc_family(check->process->traits, name);
}

/* A profile's libraries count as provided only if they are absent, so that they are used if
 * present. */
static bool is_named_as_provided(const struct check *check, const struct module *module)
{
    const struct eltool_checker *checker = check->checker;
    return module != check->process->file &&
           (matches_any(checker->provided, name_of(module)) ||
            matches_any(checker->provided, module->public.name) ||
            (!module->object &&
             (is_promised(check, module) || comes_with_absent_host(check, module))));
}

/* A preload that fails, or an interpreter that nothing needs, has no place among the modules. */
bool is_provided(const struct check *check, const struct module *module)
{
    return module->placed ? provenance_of(check, module)->is_provided
                          : is_named_as_provided(check, module);
}

/* An absent host's symbols are known by their names, and other plugins answer for themselves. */
static bool may_define_for_file(const struct check *check, const struct module *missing)
{
    const struct convention *absent = absent_host_of(check);
    if (absent && matches_any(absent->libraries, missing->public.name))
        return false;
    return !missing->load->is_assumed || !missing->load->by_dlopen;
}

static void read_provided(struct check *check, const struct module *module)
{
    struct provenance *provenance = &check->provenances[module->public.index];
    bool provided = is_named_as_provided(check, module);
    bool is_missing = !module->object && module->public.need_kind != ELTOOL_NEED_AUXILIARY;
    provenance->is_provided = provided;
    check->uses_provided |= provided;
    check->lacks_library |= is_missing && !provided && may_define_for_file(check, module);
    for (const struct eltool_need *need = module->public.needs; need; need = need->next)
        provenance->lacks_library |= !need->object->path;
}

static void read_source(struct check *check, const struct module *module)
{
    struct provenance *provenance = &check->provenances[module->public.index];
    provenance->source =
        module == check->process->file ? SOURCE_THE_FILE : find_source(check, module);
    provenance->is_for_provided =
        provenance->is_provided ||
        (module->parent && provenance_of(check, module->parent)->is_for_provided);
}

static bool is_in_folder(const struct check *check)
{
    const struct eltool_process *process = check->process;
    struct found real;
    bool matters =
        check->object->kind == ELTOOL_KIND_LIBRARY || check->checker->is_on[RULE_OUTSIDE_TREE];
    return matters && check->checker->tree_folders.count &&
           !root_find_real(&process->target->root, process->file->public.path, &real) &&
           is_in_checked_folder(check->checker, real.file.path);
}

void read_provenances(struct check *check)
{
    const struct eltool_process *process = check->process;
    const struct module *member;
    check->provenances = arena_new(&check->arena, struct provenance, process->info.object_count);
    if (!check->provenances)
        return;
    TAILQ_FOREACH (member, &process->queue, order)
        read_provided(check, member);
    /* In the order of mapping, a module comes after the one that asked for it. */
    list_each (load, process->loads)
        list_each (module, (*load)->mapped)
            if ((*module)->placed)
                read_source(check, *module);
    check->in_folder = is_in_folder(check);
}
