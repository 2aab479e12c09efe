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

enum answer platform_has_library(const struct platform *platform, const struct loader *loader,
                                 const char *name)
{
    const struct convention *host = platform->absent_host;
    if (platform_provides(platform, name) ||
        is_promised(platform->tags.profiles, loader->machine, name))
        return ANSWER_YES;
    if (platform->has_libc &&
        (comes_with_libc(&loader->traits, name) || same_text(name, base_name(loader->name))))
        return ANSWER_YES;
    /* A root or a profile says for itself which runtime libraries there are. */
    if (host && !loader->target->foreign && !platform->tags.profiles.count &&
        comes_with_any_host(loader, name))
        return ANSWER_YES;
    return host && matches_any(host->libraries, name) ? ANSWER_UNKNOWN : ANSWER_NO;
}

bool platform_allows(const struct platform *platform, const struct machine *machine,
                     const char *library)
{
    bool has_list = platform->allowed.count || platform->tags.profiles.count;
    return !has_list || matches_any(platform->allowed, library) ||
           platform_provides(platform, library) ||
           is_promised(platform->tags.profiles, machine, library);
}

enum answer platform_has_symbol(const struct platform *platform, const char *name,
                                bool has_library_in_scope)
{
    const struct convention *host = platform->absent_host;
    if (matches_any(platform->provided_symbols, name))
        return ANSWER_YES;
    bool may_be_in_library = has_library_in_scope && !platform->provided_symbols.count;
    return may_be_in_library || (host && matches_any(host->symbols, name)) ? ANSWER_UNKNOWN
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
