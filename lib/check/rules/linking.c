/* How the file was linked, which the bindings give away. */
#include <inttypes.h>

#include "check/rules/rules.h"
#include "process/modules.h"

static bool has_any_prefix(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* Every file needs libc, and glibc before 2.34 needs the stubs that newer releases leave empty. */
static bool is_always_wanted(const struct eltool_process *process, const struct module *library)
{
    static const char *const names[] = {"libc.so",  "libdl.so",   "libpthread.so",
                                        "librt.so", "libutil.so", "libanl.so"};
    return library == process->interpreter ||
           has_any_prefix(name_of(library), names, COUNT_OF(names));
}

/* What is known of each module, by its index. */
struct use {
    bool is_direct;   /* the file needs it itself */
    bool has_version; /* and a version from it */
    bool is_suspect;  /* no use for it has been found yet */
    bool is_required; /* the file takes a symbol from it, and not weakly */
    bool is_reached;  /* scratch for following dependencies backwards */
    module_list users;
};

struct usage {
    struct check *check;
    struct use *uses;
    LIST(const struct eltool_need *) suspects;
    size_t suspects_left;
};

static struct use *use_of(const struct usage *usage, const struct module *module)
{
    return &usage->uses[module->public.index];
}

static void clear_suspect(struct usage *usage, const struct module *library)
{
    if (use_of(usage, library)->is_suspect)
        usage->suspects_left--;
    use_of(usage, library)->is_suspect = false;
}

/* Most libraries are cleared without a lookup, by the versions that the file needs from them. */
static void find_suspects(struct usage *usage)
{
    struct check *check = usage->check;
    const struct eltool_process *process = check->process;
    list_each (version, check->object->versions.needed) {
        const struct module *source = map_get(&process->by_name, version->library);
        if (source && source->placed)
            use_of(usage, source)->has_version = true;
    }
    for (const struct eltool_need *need = process->file->public.needs; need; need = need->next) {
        const struct module *library = module_of(need->object);
        struct use *use = use_of(usage, library);
        if (use->is_direct || !library->object)
            continue;
        use->is_direct = true;
        use->is_suspect = need->kind == ELTOOL_NEED_NEEDED && !use->has_version &&
                          !is_always_wanted(process, library) &&
                          !is_provided(&check->platform, check->process, library);
        if (use->is_suspect)
            list_add(&check->arena, &usage->suspects, need);
    }
    usage->suspects_left = usage->suspects.count;
}

/* The host may have a symbol first, but the library that was linked for that is still used. */
static const struct module *provider_for(struct eltool_process *process, struct module *user,
                                         const struct reference *reference)
{
    const struct module *provider = resolve(process, user, reference).module;
    bool is_of_host = provider && provider->public.in_host;
    const struct module *linked =
        is_of_host ? linked_definition(process, user, reference).module : NULL;
    return linked ? linked : provider;
}

static void clear_those_used(struct usage *usage)
{
    struct eltool_process *process = usage->check->process;
    struct module *file = process->file;
    const struct references *references = binary_references(file->binary, &process->failure);
    for (size_t i = 0; references && usage->suspects_left && i < references->list.count; i++) {
        const struct reference *reference = &references->list.items[i];
        const struct module *provider =
            reference->symbol ? provider_for(process, file, reference) : NULL;
        if (!provider)
            continue;
        clear_suspect(usage, provider);
        if (!is_weak(&file->object->symbols->entries[reference->symbol]))
            use_of(usage, provider)->is_required = true;
    }
}

static void reach(struct usage *usage, module_list *reached, struct module *module)
{
    if (!use_of(usage, module)->is_reached)
        list_add(&usage->check->arena, reached, module);
    use_of(usage, module)->is_reached = true;
}

/* The file may reach what it uses only through a library. */
static void clear_those_on_the_way(struct usage *usage)
{
    const struct eltool_process *process = usage->check->process;
    module_list reached = {0};
    list_each (module, process->modules) {
        const struct use *use = use_of(usage, *module);
        if (use->is_required && !use->is_direct && *module != process->file &&
            *module != process->interpreter)
            reach(usage, &reached, *module);
        list_each (dependency, (*module)->dependencies)
            list_add(&usage->check->arena, &use_of(usage, *dependency)->users, *module);
    }
    for (size_t i = 0; i < reached.count; i++) {
        module_list users = use_of(usage, reached.items[i])->users;
        clear_suspect(usage, reached.items[i]);
        list_each (user, users)
            reach(usage, &reached, *user);
    }
}

static bool may_bind_to_suspect(const struct usage *usage, const struct reference *reference)
{
    list_each (need, usage->suspects) {
        const struct module *library = module_of((*need)->object);
        if (use_of(usage, library)->is_suspect && !library->marked &&
            may_define(&library->provider->hash, reference->hash))
            return true;
    }
    return false;
}

/* A library may be there for another library that is underlinked, or to replace malloc. */
static void clear_those_that_serve(struct usage *usage, struct module *user)
{
    struct eltool_process *process = usage->check->process;
    const struct references *references = binary_references(user->binary, &process->failure);
    if (!references)
        return;
    mark_with_dependencies(user, true);
    list_each (reference, references->list) {
        if (!reference->symbol || !may_bind_to_suspect(usage, reference) ||
            is_weak(&user->object->symbols->entries[reference->symbol]))
            continue;
        const struct module *provider = resolve(process, user, reference).module;
        if (provider && !provider->marked)
            clear_suspect(usage, provider);
    }
    mark_with_dependencies(user, false);
}

/* A library that lacks the very symbols that it is needed for is not a library to drop. */
static bool is_blamed(const struct check *check, size_t earlier_findings, const char *name)
{
    for (size_t i = 0; i < earlier_findings; i++) {
        const struct finding *finding = &check->findings.items[i];
        if (finding->user && finding->culprit && same_text(finding->culprit->soname, name))
            return true;
    }
    return false;
}

void check_unused_libraries(struct check *check)
{
    struct eltool_process *process = check->process;
    struct usage usage = {.check = check};
    usage.uses = arena_new(&check->arena, struct use, process->info.object_count);
    if (lacks_library(&check->platform, process) || !usage.uses || !open_scopes(process) ||
        !process->file->provider)
        return;
    find_suspects(&usage);
    if (usage.suspects_left)
        clear_those_used(&usage);
    if (usage.suspects_left)
        clear_those_on_the_way(&usage);
    list_each (user, process->modules)
        if (usage.suspects_left && *user != process->file &&
            (!process->info.host || (*user)->serves_file))
            clear_those_that_serve(&usage, *user);
    size_t first = check->findings.count;
    list_each (need, usage.suspects)
        if (use_of(&usage, module_of((*need)->object))->is_suspect &&
            !is_blamed(check, first, (*need)->name))
            report(check, (*need)->name, "link with -Wl,--as-needed",
                   "needs %s but takes no symbol from it", (*need)->name);
    blame_lone_subjects(check, first);
}

void check_copy_sizes(struct check *check)
{
    struct eltool_process *process = check->process;
    const struct references *references =
        check->object->kind == ELTOOL_KIND_PROGRAM && open_scopes(process)
            ? binary_references(process->file->binary, &process->failure)
            : NULL;
    if (!references)
        return;
    list_each (reference, references->list) {
        if (reference->class != LOOKUP_COPY)
            continue;
        uint64_t copied = check->object->symbols->entries[reference->symbol].st_size;
        struct definition source = resolve(process, process->file, reference);
        if (!source.module || !source.index || symbol_of(source)->st_size == copied)
            continue;
        struct about_symbol symbol = {
            "copies ", reference->name,
            symbol_version_name(check->object->symbols, reference->symbol), true};
        report_symbol(check, symbol, "link it again with that library",
                      " as %" PRIu64 " bytes, but in %s it has %" PRIu64, copied,
                      name_of(source.module), symbol_of(source)->st_size);
    }
}
