#include "check/platform.h"

#include <stdlib.h>

#include "check/provenance.h"
#include "check/report.h"
#include "process/demands.h"

/* Versions without a number, and the first release of their family that has each. */
static const struct {
    const char *name, *number, *advice;
} unnumbered[] = {
    {"GLIBC_ABI_DT_RELR", "2.36", "link it with -Wl,-z,nopack-relative-relocs"},
    {"GLIBC_ABI_GNU2_TLS", "2.43", "compile it with -mtls-dialect=gnu"},
    {"GLIBC_ABI_GNU_TLS", "2.43", "link it with -Wl,--no-gnu-tls-tag"},
    {"GLIBC_ABI_DT_X86_64_PLT", "2.43", "link it with -Wl,-z,nomark-plt"},
    {"GLIBC_PRIVATE", NULL, "use only libc's public interface"},
    {"CXXABI_FLOAT128", "1.3.9", "build it on the oldest target"},
};

/* 2.17 is the same as 2.17.0, and newer than 2.9. */
static bool is_newer(const char *number, const char *ceiling)
{
    while (*number) {
        char *number_end, *ceiling_end;
        unsigned long a = strtoul(number, &number_end, 10), b = strtoul(ceiling, &ceiling_end, 10);
        if (a != b || number_end == number)
            return a > b;
        number = number_end + (*number_end == '.');
        ceiling = ceiling_end + (*ceiling_end == '.');
    }
    return false;
}

/*
 * GLIBCXX_3.4.19 is also the ceiling of GLIBCXX_LDBL_3.4.21. Of two for a family the later counts.
 */
static const char *ceiling_among(text_list ceilings, const char *version)
{
    for (size_t i = ceilings.count; i--;)
        if (!strncasecmp(version, ceilings.items[i],
                         (size_t)(version_number(ceilings.items[i]) - ceilings.items[i])))
            return ceilings.items[i];
    return NULL;
}

/* The advice if the version is above the ceiling, or NULL. One that is not known is taken to be. */
static const char *advice_if_above(const char *version, const char *ceiling)
{
    const char *number = version_number(version),
               *advice = "build it on the oldest target, or against its sysroot";
    for (size_t i = 0; i < COUNT_OF(unnumbered); i++) {
        if (same_text(unnumbered[i].name, version)) {
            number = unnumbered[i].number;
            advice = unnumbered[i].advice;
        }
    }
    return !number || is_newer(number, version_number(ceiling)) ? advice : NULL;
}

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

void check_version_ceilings(struct check *check)
{
    const struct profile *profile = &check->checker->profile;
    /* With a host, there is a process even for a plugin of a machine that has no row. */
    const char *machine = check->object->machine ? check->object->machine->name : "another machine";
    const text_list *of_profile = map_get(&profile->ceilings, machine);
    if (profile->name && !of_profile)
        report(check, machine, "choose another profile", "is built for %s, which %s does not cover",
               machine, profile->name);
    list_each (module, check->process->modules)
        if (answers_for(check, *module))
            check_ceilings_of(check, *module, of_profile ? *of_profile : (text_list){0});
}

static bool is_allowed(const struct check *check, const struct eltool_need *need)
{
    const struct eltool_checker *checker = check->checker;
    const struct module *library = module_of(need->object);
    const char *loader = base_name(check->process->loader->name);
    return need->kind > ELTOOL_NEED_FILTER || same_text(need->name, loader) ||
           is_shipped(check, library) || is_provided(check, library) ||
           matches_any(checker->allowed, need->name) ||
           matches_any(checker->profile.libraries, need->name);
}

static void report_unpromised(struct check *check, const struct module *user,
                              const struct eltool_need *need)
{
    if (!answers_for(check, user)) {
        report_silently(check, need->name, user);
        return;
    }
    bool other_libc = check->checker->profile.name && starts_with(need->name, "libc.");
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
