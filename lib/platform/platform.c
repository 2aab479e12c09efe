#include "platform/platform.h"

#include "platform/versions.h"

static bool is_promised(profile_list profiles, const struct machine *machine, const char *name)
{
    const char *interpreter = machine->glibc_interpreter;
    list_each (profile, profiles) {
        bool is_loader = is_for_musl(profile) ? matches_glob("ld-musl-*.so.1", base_name(name))
                                              : same_text(name, interpreter) ||
                                                    same_text(name, base_name(interpreter));
        if (!is_loader && !matches_any(profile->libraries, name))
            return false;
    }
    return profiles.count;
}

/* An npm package holds addons for other machines and C libraries, whose hosts will have these. */
static bool comes_with_any_host(const struct loader *loader, const char *name)
{
    static const char *const globs[] = {"libc.musl-*",    "ld-linux*",     "ld64.so.?",
                                        "libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (matches_glob(globs[i], name))
            return true;
    return is_of_libc_family(&loader->traits, name);
}

bool platform_provides(const struct platform *platform, const char *library)
{
    return matches_any(platform->provided, base_name(library)) ||
           matches_any(platform->provided, library);
}

static bool is_left_to_dependency(const struct platform *platform, const char *name)
{
    struct dependencies *dependencies = platform->dependencies;
    if (platform->shipped && map_get(platform->shipped, name))
        return false;
    return platform->leads_to_dependency || platform->counts_on_others ||
           platform->is_for_another_machine ||
           (dependencies && absent_supplier_of(dependencies, name, platform->is_plugin));
}

/* A root says for itself whether it has the C library. */
static bool is_on_every_target(const struct platform *platform, const struct loader *loader,
                               const char *name)
{
    const struct package_format *format =
        platform->dependencies ? platform->dependencies->own.format : NULL;
    if (platform->has_libc &&
        (is_part_of_libc(loader, name) || same_text(name, base_name(loader->name))))
        return true;
    if (loader->target->foreign || platform->tags.profiles.count)
        return false;
    return (format && needs_no_declaration(format, loader, name)) ||
           (platform->is_for_another_machine && is_part_of_libc(loader, name)) ||
           (platform->absent_host && comes_with_any_host(loader, name));
}

enum answer platform_has_library(const struct platform *platform, const struct loader *loader,
                                 const char *name)
{
    const struct convention *host = platform->absent_host;
    if (platform_provides(platform, name) ||
        is_promised(platform->tags.profiles, loader->machine, name) ||
        is_on_every_target(platform, loader, name))
        return ANSWER_YES;
    if (host && matches_any(host->libraries, name))
        return ANSWER_UNKNOWN;
    /* No dependency puts a loader in an unusual place. */
    bool is_libc_of_root = loader->target->foreign && is_part_of_libc(loader, name);
    bool is_odd_loader = same_text(name, loader->name) && !is_part_of_libc(loader, name) &&
                         !platform->counts_on_others;
    return !is_libc_of_root && !is_odd_loader && is_left_to_dependency(platform, name)
               ? ANSWER_UNKNOWN
               : ANSWER_NO;
}

/* An absent host's symbols are known by their names. */
bool platform_hides_symbols(const struct platform *platform, const struct loader *loader,
                            const char *name)
{
    enum answer answer = platform_has_library(platform, loader, name);
    const struct convention *host = platform->absent_host;
    return answer == ANSWER_YES ||
           (answer == ANSWER_UNKNOWN && !(host && matches_any(host->libraries, name)));
}

bool platform_may_be_newer(const struct platform *platform, const struct loader *loader,
                           const char *name)
{
    const struct dependencies *dependencies = platform->dependencies;
    if (loader->target->foreign)
        return false;
    if (platform->counts_on_others)
        return true;
    if (platform->tags.profiles.count)
        return platform_has_library(platform, loader, name) == ANSWER_YES;
    return dependencies && loader->target->stand_in &&
           needs_no_declaration(dependencies->own.format, loader, name);
}

bool platform_allows(const struct platform *platform, const struct machine *machine,
                     const char *library)
{
    bool has_list = platform->allowed.count || platform->tags.profiles.count;
    return !has_list || matches_any(platform->allowed, library) ||
           platform_provides(platform, library) ||
           is_promised(platform->tags.profiles, machine, library) ||
           (platform->dependencies &&
            platform->dependencies->own.format->reaches_dependencies_by_path &&
            is_left_to_dependency(platform, library));
}

struct python python_without(const struct platform *platform, const char *symbol)
{
    const struct convention *host = platform->absent_host;
    struct python own = platform->module_for;
    bool has_tags = platform->pythons.all.count || platform->pythons.is_for_any;
    if (!has_tags || !host || !matches_any(host->symbols, "Py_Initialize") ||
        !is_python_symbol(symbol))
        return (struct python){0};
    if (own.minor)
        return is_known_python(own) && !python_exports(own, symbol) ? own : (struct python){0};
    list_each (python, platform->pythons.all)
        if (is_known_python(*python) && !python_exports(*python, symbol))
            return *python;
    return (struct python){0};
}

enum answer platform_has_symbol(const struct platform *platform, const char *name,
                                bool has_library_in_scope)
{
    const struct convention *host = platform->absent_host;
    if (matches_any(platform->provided_symbols, name))
        return ANSWER_YES;
    bool may_be_in_library = has_library_in_scope && !platform->provided_symbols.count;
    if (may_be_in_library ||
        (host && matches_any(host->symbols, name) && !python_without(platform, name).minor))
        return ANSWER_UNKNOWN;
    struct dependencies *dependencies = platform->dependencies;
    if (dependencies && platform->lacks_program &&
        dependencies->own.format->installation == LAID_OVER_TARGET)
        return ANSWER_UNKNOWN;
    return platform->has_no_host && dependencies && has_absent_dependency(dependencies)
               ? ANSWER_UNKNOWN
               : ANSWER_NO;
}

/* The user's ceilings override those of a profile. */
struct version_answer platform_has_version(const struct platform *platform,
                                           const struct machine *machine, const char *version)
{
    const char *ceiling = ceiling_among(platform->ceilings, version);
    list_each (profile, platform->tags.profiles)
        if (!ceiling)
            ceiling = ceiling_of_profile(profile, machine, version);
    if (!ceiling)
        return (struct version_answer){.answer = ANSWER_UNKNOWN};
    const char *advice = advice_if_above(version, ceiling);
    return (struct version_answer){advice ? ANSWER_NO : ANSWER_YES, ceiling, advice};
}

enum answer platform_has_host(const struct platform *platform, const struct convention *convention)
{
    if (platform->hosts.count)
        return ANSWER_YES;
    return convention ? ANSWER_UNKNOWN : ANSWER_NO;
}
