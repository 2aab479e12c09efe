/* What the oldest target can be relied on to have. */
#include "check/rules/rules.h"
#include "elf/linkage.h"
#include "platform/versions.h"
#include "process/demands.h"

struct excess {
    struct version_answer version;
    bool has_symbol;
};

static bool is_from_target(const struct check *check, const char *library)
{
    return !is_brought_along(check, map_get(&check->process->by_name, library));
}

#define NOT_PROMISED ", which a target with %s does not promise"

static void check_ceilings_of(struct check *check, const struct module *module,
                              const struct machine *machine)
{
    const struct versions *versions = &module->object->versions;
    const struct symbols *symbols = object_symbols(module->object, &check->process->failure);
    struct excess *excesses = arena_new(&check->arena, struct excess, versions->needed.count);
    if (!symbols || !excesses)
        return;
    const char *prefix = with_actor(check, module, "needs ");
    list_each (version, versions->needed)
        if (!(version->flags & VER_FLG_WEAK) && is_from_target(check, version->library))
            excesses[version - versions->needed.items].version =
                platform_has_version(&check->platform, machine, version->name);
    for (size_t i = 1; i < symbols->count && !check->failed; i++) {
        const struct version *version = symbol_version(symbols, i);
        struct excess *excess =
            version && version->library ? &excesses[version - versions->needed.items] : NULL;
        if (excess && excess->version.advice && symbol_has_name(symbols, i)) {
            excess->has_symbol = true;
            report_symbol(
                check,
                (struct about_symbol){prefix, symbol_name(symbols, i), .version = version->name},
                excess->version.advice, NOT_PROMISED, excess->version.ceiling);
        }
    }
    for (size_t i = 0; i < versions->needed.count; i++)
        if (excesses[i].version.advice && !excesses[i].has_symbol)
            report(check, versions->needed.items[i].name, excesses[i].version.advice,
                   "%s%s" NOT_PROMISED, prefix, versions->needed.items[i].name,
                   excesses[i].version.ceiling);
}

/* Every host of a time when these were libraries of their own has loaded them. */
#define LOADED_BY_ANY_HOST "libpthread.so.0 libdl.so.2 libutil.so.1"

static bool is_needed_in_process(const struct eltool_process *process, const char *library)
{
    return map_get(&process->by_name, library) || map_get(&process->missing, library);
}

/* A library that was linked without -lrt, or with an older glibc, has no version to show its need.
 */
static void check_unversioned_imports(struct check *check, struct module *module,
                                      const struct machine *machine)
{
    struct eltool_process *process = check->process;
    const struct symbols *symbols = module->object->symbols;
    for (uint32_t i = 0; (i = next_import(module->object, i));) {
        if (symbol_version(symbols, i) || is_weak(&symbols->entries[i]))
            continue;
        struct reference import = reference_to(symbols, i, LOOKUP_PLT);
        const struct module *source = resolve(process, module, &import).module;
        if (source ? !comes_with_libc(process->traits, source->object->dynamic.soname) ||
                         is_brought_along(check, source)
                   : loader_object(process->loader) != NULL)
            continue;
        struct glibc_symbol symbol = glibc_symbol(import.name);
        const char *home = symbol.earlier_home;
        struct version_answer answer =
            platform_has_version(&check->platform, machine, symbol.version);
        if (answer.answer != ANSWER_NO || (*home && (is_word_of(LOADED_BY_ANY_HOST, home) ||
                                                     is_needed_in_process(process, home))))
            continue;
        report_symbol(
            check, (struct about_symbol){with_actor(check, module, "uses "), .name = import.name},
            *home ? words(check, "link it with -l%.*s", (int)strcspn(home + strlen("lib"), "."),
                          home + strlen("lib"))
                  : answer.advice,
            ", which a target with %s %s%s", answer.ceiling,
            *home ? "has only in " : "does not have", home);
    }
}

static bool is_for_another_tag(const struct check *check)
{
    const struct machine *machine = check->object->machine;
    text_list wanted = check->platform.tags.machines;
    /* Code for a GPU or for BPF has no row, and is data to the tag. */
    if (!machine || !wanted.count)
        return false;
    return wanted.count > 1 || !same_text(machine->wheel_name, wanted.items[0]);
}

/* With a host, there is a process even for a plugin of a machine that has no row. */
static const char *machine_name(const struct check *check)
{
    return check->object->machine ? check->object->machine->name : "another machine";
}

void check_tagged_machine(struct check *check)
{
    text_list wanted = check->platform.tags.machines;
    if (is_for_another_tag(check))
        report(check, machine_name(check), "build it for that machine, or correct the tag",
               "is built for %s, but the tag is for %s", machine_name(check),
               join_texts(&check->arena, wanted, wanted.count));
}

void check_tag_is_known(struct check *check)
{
    const struct artifact *artifact = check->survey->artifact;
    const char *tag = check->platform.tags.unknown;
    if (!tag)
        return;
    check->path = artifact->whole_package ? artifact->whole_package : artifact->package;
    report(check, tag, "correct the tag, or give --profile",
           "has the tag %s, whose promises are not known", tag)
        ->is_error = false;
}

/* The profile of another machine's tag says nothing about the file. */
void check_version_ceilings(struct check *check)
{
    const struct machine *machine = is_for_another_tag(check) ? NULL : check->object->machine;
    list_each (profile, check->platform.tags.profiles)
        if (!is_for_another_tag(check) && !ceilings_for(profile, machine))
            report(check, machine_name(check), "choose another profile",
                   "is built for %s, which %s does not cover", machine_name(check), profile->name);
    bool has_glibc = check->process->traits->checks_versions && has_bindings(check->process) &&
                     open_scopes(check->process);
    list_each (module, check->process->modules) {
        if (answers_for(check, *module))
            check_ceilings_of(check, *module, machine);
        if (answers_for(check, *module) && has_glibc && (*module)->provider)
            check_unversioned_imports(check, *module, machine);
    }
}

static void check_barred_of(struct check *check, const struct module *user,
                            const struct profile *profile)
{
    barred_list imports = barred_imports(profile, user->object, &check->arena);
    list_each (import, imports) {
        if (!is_from_target(check, import->library))
            continue;
        report_symbol(
            check, (struct about_symbol){with_actor(check, user, "uses "), .name = import->symbol},
            "do without it, or ship that library", " of %s" NOT_PROMISED, import->library,
            profile->name);
    }
}

void check_barred_symbols(struct check *check)
{
    if (check->process->loader->machine->no_binding || !open_scopes(check->process))
        return;
    list_each (module, check->process->modules)
        list_each (profile, check->platform.tags.profiles)
            if (answers_for(check, *module) && (*module)->provider)
                check_barred_of(check, *module, profile);
}

/* A library that is not found may be shipped, in the search path of what loads the file. */
static bool is_allowed(const struct check *check, const struct eltool_need *need)
{
    const struct loader *loader = check->process->loader;
    return need->kind > ELTOOL_NEED_FILTER || same_text(need->name, base_name(loader->name)) ||
           platform_allows(&check->platform, loader->machine, need->name) ||
           is_brought_along(check, module_of(need->object)) ||
           is_provided(&check->platform, check->process, module_of(need->object)) ||
           (!need->object->path && is_shipped_for_others(check->survey, check->member,
                                                         check->process->target, need->name));
}

static void check_needs_of(struct check *check, const struct module *user)
{
    for (const struct eltool_need *need = user->public.needs; need; need = need->next) {
        bool is_other_libc =
            check->platform.tags.profiles.count && starts_with(need->name, "libc.");
        if (!is_allowed(check, need))
            report(check, need->name,
                   is_other_libc ? "build it with the profile's libc, or choose another profile"
                                 : "ship it, or allow it with --allow-library",
                   "%s %s, which the target does not promise", with_actor(check, user, "needs"),
                   need->name);
    }
}

void check_allowed_libraries(struct check *check)
{
    list_each (module, check->process->modules)
        if (answers_for(check, *module))
            check_needs_of(check, *module);
}
