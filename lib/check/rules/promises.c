#include "check/rules/promises.h"

#include "check/provenance.h"
#include "check/report.h"
#include "platform/versions.h"
#include "process/demands.h"

struct excess {
    const char *ceiling, *advice;
    bool has_symbol;
};

static struct excess excess_of(const struct check *check, text_list of_profile,
                               const struct version *version)
{
    const struct module *source = map_get(&check->process->by_name, version->library);
    const char *ceiling = ceiling_among(check->checker->ceilings, version->name);
    if (!ceiling)
        ceiling = ceiling_among(of_profile, version->name);
    /* What is shipped along does not depend on the target. */
    if (!ceiling || version->flags & VER_FLG_WEAK ||
        (source && source->placed && is_shipped(check, source)))
        return (struct excess){0};
    return (struct excess){.ceiling = ceiling, .advice = advice_if_above(version->name, ceiling)};
}

#define NOT_PROMISED ", which a target with %s does not promise"

static void check_ceilings_of(struct check *check, const struct module *module,
                              text_list of_profile)
{
    const struct versions *versions = &module->object->versions;
    const struct symbols *symbols = object_symbols(module->object, &check->process->failure);
    struct excess *excesses = arena_new(&check->arena, struct excess, versions->needed.count);
    if (!symbols || !excesses)
        return;
    const char *lead = with_actor(check, module, "needs ");
    for (size_t i = 0; i < versions->needed.count; i++)
        excesses[i] = excess_of(check, of_profile, &versions->needed.items[i]);
    for (size_t i = 1; i < symbols->count && !check->failed; i++) {
        const struct version *version = symbol_version(symbols, i);
        struct excess *excess =
            version && version->library ? &excesses[version - versions->needed.items] : NULL;
        if (excess && excess->advice && symbol_has_name(symbols, i)) {
            excess->has_symbol = true;
            report_symbol(
                check,
                (struct about_symbol){lead, symbol_name(symbols, i), .version = version->name},
                excess->advice, NOT_PROMISED, excess->ceiling);
        }
    }
    for (size_t i = 0; i < versions->needed.count; i++)
        if (excesses[i].advice && !excesses[i].has_symbol)
            report(check, versions->needed.items[i].name, excesses[i].advice, "%s%s" NOT_PROMISED,
                   lead, versions->needed.items[i].name, excesses[i].ceiling);
}

static bool is_for_another_tag(const struct check *check)
{
    const struct machine *machine = check->object->machine;
    text_list wanted = check->checker->tagged_machines;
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
    text_list wanted = check->checker->tagged_machines;
    if (is_for_another_tag(check))
        report(check, machine_name(check), "build it for that machine, or correct the tag",
               "is built for %s, but the tag is for %s", machine_name(check),
               join_texts(&check->arena, wanted, wanted.count));
}

void check_tag_is_known(struct check *check)
{
    const struct eltool_checker *checker = check->checker;
    check->path = checker->unknown_tag.wheel;
    if (check->path)
        report(check, checker->unknown_tag.name, "correct the tag, or give --profile",
               "has the tag %s, whose promises are not known", checker->unknown_tag.name)
            ->is_error = false;
}

static void add_ceilings(struct check *check, const struct profile *profile, text_list *ceilings)
{
    const text_list *its = ceilings_for(profile, check->object->machine);
    if (!its) {
        report(check, machine_name(check), "choose another profile",
               "is built for %s, which %s does not cover", machine_name(check), profile->name);
        return;
    }
    list_each (ceiling, *its)
        list_add(&check->arena, ceilings, *ceiling);
    if (profile->glibc_ceiling)
        list_add(&check->arena, ceilings, profile->glibc_ceiling);
}

void check_version_ceilings(struct check *check)
{
    text_list of_profiles = {0};
    list_each (profile, check->checker->profiles)
        if (!is_for_another_tag(check))
            add_ceilings(check, profile, &of_profiles);
    list_each (module, check->process->modules)
        if (answers_for(check, *module))
            check_ceilings_of(check, *module, of_profiles);
}

static void check_barred_of(struct check *check, const struct module *user,
                            const struct profile *profile)
{
    barred_list imports = barred_imports(profile, user->object, &check->arena);
    list_each (import, imports) {
        const struct module *library = map_get(&check->process->by_name, import->library);
        if (library && library->placed && is_shipped(check, library))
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
        list_each (profile, check->checker->profiles)
            if (answers_for(check, *module) && (*module)->provider)
                check_barred_of(check, *module, profile);
}

static bool is_allowed(const struct check *check, const struct eltool_need *need)
{
    const struct eltool_checker *checker = check->checker;
    const struct module *library = module_of(need->object);
    const char *loader = base_name(check->process->loader->name);
    return need->kind > ELTOOL_NEED_FILTER || same_text(need->name, loader) ||
           is_shipped(check, library) || is_provided(check, library) ||
           matches_any(checker->allowed, need->name) || all_promise(checker->profiles, need->name);
}

static void report_unpromised(struct check *check, const struct module *user,
                              const struct eltool_need *need)
{
    if (!answers_for(check, user)) {
        report_silently(check, need->name, NULL, user);
        return;
    }
    bool other_libc = check->checker->profiles.count && starts_with(need->name, "libc.");
    const char *advice = other_libc ? "build it with the profile's libc, or choose another profile"
                                    : "ship it, or allow it with --allow-library";
    struct finding *finding =
        report(check, need->name, advice, "%s %s, which the target does not promise",
               with_actor(check, user, "needs"), need->name);
    /* It may be shipped after all, and found through the paths of whatever loads this file. */
    if (!need->object->path)
        set_user(check, finding, user);
}

void check_allowed_libraries(struct check *check)
{
    list_each (module, check->process->modules)
        for (const struct eltool_need *need = (*module)->public.needs; need; need = need->next)
            if (!is_allowed(check, need))
                report_unpromised(check, *module, need);
}

void check_isa_level(struct check *check)
{
    const struct loader *loader = check->process->loader;
    list_each (module, check->process->modules) {
        const char *level =
            answers_for(check, *module) ? isa_level_lacking(check->process, *module) : NULL;
        if (!level)
            continue;
        const char *offered = loader->processor.level->name;
        report(check, level, words(check, "compile it with -march=%s", offered),
               "%s an %s processor, and the target's is %s", with_actor(check, *module, "needs"),
               level, offered);
    }
}
