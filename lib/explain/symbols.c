#include "explain/symbols.h"

#include "elf/linkage.h"
#include "process/search.h"

/* musl takes any libc for itself, so the file gets as far as its symbols. */
static struct explanation blame_other_libc(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    const struct version *version = absence->version;
    const char *libc = process->traits->libc_name;
    bool is_from_glibc = version ? starts_with(version->name, "GLIBC_") : false;
    if (process->traits->checks_versions || !is_from_glibc ||
        !object_needs_prefix(absence->user->object, "libc.so.6"))
        return (struct explanation){0};
    return (struct explanation){say(process, "is glibc's, but the process has %s", libc),
                                say(process, "build it for %s, or use a system with glibc", libc),
                                NULL};
}

static struct explanation blame_mixed_releases(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    const struct version *version = absence->version;
    if (!version || !version->library || !same_text(version->name, "GLIBC_PRIVATE"))
        return (struct explanation){0};
    const struct module *libc = map_get(&process->by_soname, "libc.so.6");
    const char *newest = libc ? newest_version(libc->object, "GLIBC_2") : NULL;
    const char *advice = "take all parts of glibc, the loader too, from one build";
    if (!newest || same_text(version_number(newest), process->traits->release) ||
        libc->public.found_by >= ELTOOL_FOUND_BY_CACHE)
        return (struct explanation){say(process,
                                        "is private to another build of glibc than this %s",
                                        process->traits->release),
                                    advice, NULL};
    return (struct explanation){
        say(process, "is private to glibc, and %s is of %s while the loader is of %s",
            libc->public.path, version_number(newest), process->traits->release),
        advice, libc};
}

/* The search is made anew, and goes on past each copy that lacks the symbol. */
static struct explanation blame_earlier_copy(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    for (const struct eltool_need *need = absence->user->public.needs; need; need = need->next) {
        const struct module *loaded = module_of(need->object);
        if (!loaded->object || need->kind == ELTOOL_NEED_DLOPEN ||
            (absence->version && absence->version->library &&
             !same_text(absence->version->library, need->name)))
            continue;
        struct search search = {.process = process,
                                .name = need->name,
                                .requester = absence->user,
                                .wanted_symbol = absence->name,
                                .wanted_version = absence->version};
        run_search(&search);
        if (!search.found.binary || search.refusal.text || search.found.binary == loaded->binary)
            continue;
        if (loaded->load != absence->user->load)
            return (struct explanation){
                say(process, "is in %s, but %s has been loaded under that name", search.found.path,
                    loaded->public.path),
                "ship one build of that library, or give the two different SONAMEs", loaded};
        return (struct explanation){say(process, "is in %s, but %s is found first and lacks it",
                                        search.found.path, loaded->public.path),
                                    "remove the older copy, or take its folder out of the search",
                                    loaded};
    }
    return (struct explanation){0};
}

static struct explanation blame_version_source(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    const char *library = absence->version ? absence->version->library : NULL;
    const struct module *source = library ? map_get(&process->by_name, library) : NULL;
    if (!source || !process->traits->checks_versions)
        return (struct explanation){0};
    return (struct explanation){
        say(process, "%s does not define", source->public.path),
        "build it against that library, or ship the one that it was built with", source};
}

/* The compiler puts a class's vtable and typeinfo beside its first non-inline virtual function. */
static struct explanation blame_key_function(const struct absence *absence)
{
    if (!starts_with(absence->name, "_ZTV") && !starts_with(absence->name, "_ZTI"))
        return (struct explanation){0};
    return (struct explanation){
        "nothing defines",
        "define the first virtual function of that class, or link the library that does", NULL};
}

static struct explanation first_of(explainer *const *explainers, const struct absence *absence)
{
    struct explanation explanation = {0};
    while (*explainers && !explanation.clause)
        explanation = (*explainers++)(absence);
    return explanation;
}

struct explanation explain_by_libraries(const struct absence *absence)
{
    return first_of(
        (explainer *const[]){blame_other_libc, blame_mixed_releases, blame_earlier_copy, NULL},
        absence);
}

struct explanation explain_by_namesakes(const struct absence *absence)
{
    return first_of((explainer *const[]){find_other_version, find_hidden_twin, NULL}, absence);
}

struct explanation explain_by_twins(const struct absence *absence)
{
    return first_of((explainer *const[]){find_other_linkage, find_other_string_abi, NULL}, absence);
}

struct explanation explain_by_source(const struct absence *absence)
{
    return first_of(
        (explainer *const[]){blame_version_source, blame_key_function, find_likely_library, NULL},
        absence);
}
