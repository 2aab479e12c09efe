/* What loads, but with other code than was meant. */
#include <ctype.h>

#include "check/rules/clashes.h"
#include "check/rules/rules.h"
#include "survey/file_names.h"

static bool is_chosen_by_tree(const struct check *check, const struct module *module)
{
    const struct module *user = module_of(module->public.needed_by);
    return is_shipped(check, module) || (user && is_shipped(check, user));
}

static const char *needer_of(const struct module *module)
{
    return name_of(module->public.needed_by ? module_of(module->public.needed_by) : module);
}

/* Libraries that have nothing in common but the start of their names do no harm. */
static bool share_a_symbol(struct check *check, const struct module *a, const struct module *b)
{
    if (check->process->loader->machine->no_binding || !open_scopes(check->process))
        return false;
    const struct symbols *symbols = a->object->symbols;
    struct name_budget budget = name_budget_of(a->object);
    for (uint32_t i = first_hashed(a->object->hash); i < symbols->count; i++) {
        if (!symbol_has_name(symbols, i) ||
            !spend_on_name(&budget, strlen(symbol_name(symbols, i)), &check->process->failure))
            break;
        if (can_clash(symbols, i) &&
            object_exports(b->object, symbol_name(symbols, i), &check->arena))
            return true;
    }
    return false;
}

/* libssl.so.3, libpng16.so.16 and libQt6Core.so.6 each have the version in another place. */
static const char *without_version(struct arena *arena, const char *soname)
{
    char stem[NAME_MAX];
    size_t length = 0;
    for (; *soname && length < sizeof stem; soname++)
        if (!isdigit((unsigned char)*soname) && *soname != '.' && *soname != '-')
            stem[length++] = *soname;
    return arena_copy(arena, stem, length);
}

void check_major_versions(struct check *check)
{
    struct map by_stem = {0};
    list_each (each, check->process->modules) {
        const struct module *module = *each;
        const char *soname = module->object->dynamic.soname;
        if (!soname || is_guessed(module))
            continue;
        const char *stem = without_version(&check->arena, soname);
        if (map_add(&check->arena, &by_stem, stem, module))
            continue;
        const struct module *first = map_get(&by_stem, stem);
        const char *other = first ? first->object->dynamic.soname : soname;
        if (same_text(other, soname) ||
            !(is_chosen_by_tree(check, first) || is_chosen_by_tree(check, module)) ||
            !share_a_symbol(check, module, first))
            continue;
        report(check, soname, "build them all with one version",
               "has two versions of one library in its process: %s for %s, and %s for %s", other,
               needer_of(first), soname, needer_of(module))
            ->cause = cause_for_pair(check, other, soname);
    }
}

struct definition linked_definition(struct eltool_process *process, const struct module *user,
                                    const struct reference *import)
{
    struct query query =
        query_for(import->name, symbol_version(user->object->symbols, import->symbol), LOOKUP_PLT);
    list_each (library, user->dependencies) {
        uint32_t index = find_in_provider(process, (*library)->provider, &query);
        if (index)
            return (struct definition){*library, index};
    }
    return (struct definition){0};
}

static bool is_meant_to_replace(const struct module *module)
{
    return module->public.need_kind == ELTOOL_NEED_PRELOAD || strstr(name_of(module), "san.so");
}

static void check_import(struct check *check, struct module *user, uint32_t index)
{
    struct reference import = reference_to(user->object->symbols, index, LOOKUP_PLT);
    struct definition found = resolve(check->process, user, &import);
    if (!found.module || found.module->serves_file || is_guessed(found.module) ||
        is_meant_to_replace(found.module) || !symbol_is_function(symbol_of(found)) ||
        !can_clash(found.module->object->symbols, found.index))
        return;
    struct definition meant = linked_definition(check->process, user, &import);
    if (!meant.module || are_one_family(found, meant))
        return;
    struct finding *finding = report_symbol(
        check, (struct about_symbol){with_actor(check, user, "calls "), .name = import.name},
        words(check, "hide it in %s (-fvisibility=hidden, or -Wl,--exclude-libs,ALL)",
              name_of(found.module)),
        " of %s, but gets that of %s", name_of(meant.module), name_of(found.module));
    finding->cause = cause_for_pair(check, name_of(found.module), name_of(meant.module));
    finding->is_for_builder = true;
    /* A host that defines close or error means its whole process to have those. */
    finding->is_hygiene = is_part_of_libc(check->process->loader, name_of(meant.module));
}

/* Among the file's own libraries, the rule duplicate-symbol tells of this. */
void check_captured_symbols(struct check *check)
{
    struct eltool_process *process = check->process;
    /* The parts that a library opens by name are made to take each other's place, as in MKL. */
    bool is_part = is_chosen_by_name(check->member) &&
                   check->member->placement.lead.opener->kind == ELTOOL_KIND_LIBRARY;
    if (!process->info.host || is_part || has_guessed_host(check) ||
        process->loader->machine->no_binding || !open_scopes(process))
        return;
    list_each (module, last_load(process)->local_scope) {
        struct object *object = (*module)->object;
        bool is_asked =
            *module == process->file || ((*module)->load->by_dlopen && answers_for(check, *module));
        for (uint32_t i = 0; is_asked && !process_failed(process) && (i = next_import(object, i));)
            if (symbol_is_sound(object->symbols, i, &process->failure))
                check_import(check, *module, i);
    }
}

/* In the user's own folder, in a folder in or beside that, or in the lib/ of a folder above. */
static bool is_shipped_for(const struct member *copy, const struct member *user)
{
    size_t shared = nearness(copy, user);
    const char *own_part = copy->path;
    for (size_t folders = shared; folders; folders--)
        own_part = strchr(own_part, '/') + 1;
    size_t depth = nearness(copy, copy) - shared;
    if (matches_glob("*/stubs/*", copy->path))
        return false;
    return (depth <= 1 && nearness(user, user) <= shared + 1) ||
           (depth == 0 && is_word_of("*/lib/lib* */lib64/lib*", copy->path)) ||
           (depth == 1 && is_word_of("lib/* lib64/*", own_part)) ||
           (depth == 2 && matches_glob("lib/*-linux-*/*", own_part));
}

/* Such a copy is a part of a sysroot, and would not work with the system's loader. */
static bool lies_with_libc(const struct survey *survey, const struct member *copy)
{
    const struct member *libc = nearest_library(members_called(survey, "libc.so.6"), copy);
    return libc && share_a_folder(libc, copy);
}

static bool needs_soname(const struct member *member, const char *soname)
{
    list_each (library, member->placement.needs)
        if (same_text((*library)->soname, soname))
            return true;
    return false;
}

/* The file itself, or else one of its shipped libraries; or NULL. */
static const struct member *shipped_user_of(const struct member *file, const char *soname)
{
    if (needs_soname(file, soname))
        return file;
    list_each (library, file->placement.loads)
        if ((*library)->member && needs_soname((*library)->member, soname))
            return (*library)->member;
    return NULL;
}

static void check_copies_for(struct check *check, const struct member *file)
{
    const struct survey *survey = check->survey;
    list_each (each, file->placement.loads) {
        const struct library *loaded = *each;
        if (loaded->member || !loaded->soname || starts_with(loaded->soname, "ld-") ||
            platform_provides(&check->platform, loaded->soname))
            continue;
        const struct member *copy = nearest_library(members_called(survey, loaded->soname), file);
        const struct member *user = copy ? shipped_user_of(file, loaded->soname) : NULL;
        if (!user || !is_shipped_for(copy, user) || lies_with_libc(survey, copy))
            continue;
        check->path = user->path;
        report(check, loaded->soname,
               "give it a RUNPATH from '$ORIGIN' to that folder, or leave the copy out",
               "loads %s, and not the shipped %s", loaded->path, copy->path)
            ->cause = arena_copy(&check->arena, copy->path, folder_length(copy));
    }
}

/* A library may get the shipped copy through the paths of whatever needs it. */
void check_unused_copies(struct check *check)
{
    list_each (member, check->survey->members)
        if (!(*member)->library->needer)
            check_copies_for(check, *member);
}
