#include "check/imports.h"

#include "check/provenance.h"
#include "check/report.h"
#include "elf/linkage.h"
#include "process/search.h"
#include "process/undefined.h"
#include "survey/definers.h"
#include "survey/naming.h"
#include "survey/trial.h"

/* Beyond these, the library that has a symbol is looked for only in the tree. */
enum {
    MOST_SEARCHES = 100
};

struct import_check {
    struct check *check;
    struct map missing_versions; /* by their addresses */
    unsigned searches;
};

static bool is_from_provided(const struct check *check, const struct module *user,
                             const struct module *source)
{
    if (check->checker->provided_symbols.count)
        return false;
    return source ? is_provided(check, source) || is_provided(check, user) : check->uses_provided;
}

/* It may well be in a library that is missing or provided, or in a version that is missing. */
static bool may_be_elsewhere(const struct import_check *imports, const struct module *user,
                             const struct version *version)
{
    const struct check *check = imports->check;
    if (!version || !version->library || !check->process->traits->checks_versions)
        return check->lacks_library || is_from_provided(check, user, NULL);
    const struct module *source = map_get(&check->process->by_name, version->library);
    if (!source) {
        source = map_get(&check->process->missing, version->library);
        return !source || !is_provided(check, source) || is_from_provided(check, user, source);
    }
    /* A symbol can move to a library that its source needs. */
    if (is_from_provided(check, user, source) ||
        (source->placed && provenance_of(check, source)->lacks_library))
        return true;
    return map_get_bytes(&imports->missing_versions, &version, sizeof version);
}

static bool is_supplied(const struct check *check, const char *name)
{
    const struct convention *absent = absent_host_of(check);
    return matches_any(check->checker->provided_symbols, name) ||
           (absent && matches_any(absent->symbols, name));
}

/* A system library's call that is bound lazily, and may never be made, stops nothing. */
static bool matters(const struct check *check, const struct undefined *undefined)
{
    return is_shipped(check, undefined->user) || undefined->user->load->by_dlopen ||
           !is_bound_lazily(check->process, undefined);
}

static const char *definer_in_tree(const struct check *check, const char *symbol)
{
    member_list definers = definers_of(&check->checker->survey, symbol);
    const struct member *nearest = check->member ? nearest_library(definers, check->member) : NULL;
    return nearest ? nearest->path : NULL;
}

/* Another load has brought it in, or it is a part of libc such as libm. */
static const char *definer_at_hand(struct eltool_process *process, const char *symbol)
{
    list_each (module, process->modules)
        if ((*module)->load->by_dlopen &&
            object_exports((*module)->object, symbol, &process->arena))
            return (*module)->public.path;
    return libc_part_with(process, symbol);
}

static const char *find_definer(const struct check *check, const char *symbol, bool may_search)
{
    const char *path = may_search ? definer_at_hand(check->process, symbol) : NULL;
    return path ? path : definer_in_tree(check, symbol);
}

/* A library whose name an earlier load has taken, so that the user's own copy is passed over. */
static const char *why_displaced(struct check *check, struct module *user, const char *symbol)
{
    for (const struct eltool_need *need = user->public.needs; need; need = need->next) {
        const struct module *loaded = module_of(need->object);
        if (!loaded->object || loaded->load == user->load)
            continue;
        struct search search = {.process = check->process, .name = need->name, .requester = user};
        run_search(&search);
        struct object *own = search.found.binary ? search.found.binary->object : NULL;
        if (own && own != loaded->object && object_exports(own, symbol, &check->arena))
            return words(check, "is in %s, but %s has been loaded under that name",
                         search.found.path, loaded->public.path);
    }
    return NULL;
}

static const char *host_name(const struct check *check)
{
    if (check->member)
        return check->member->placement.lead.host;
    return check->process->info.host ? check->process->info.host->name : NULL;
}

static const char *advice_for(const struct check *check, const char *host, const char *definer)
{
    if (definer && host)
        return "link with that library, or have the host open it first with RTLD_GLOBAL";
    if (definer)
        return "link with that library";
    if (host)
        return "build it for that host, or link the library that has it";
    if (check->object->kind == ELTOOL_KIND_LIBRARY && !check->process->info.host)
        return "link the library that has it, or export it there (visibility, extern \"C\"); if "
               "this is a plugin, name its --host";
    return "link the library that has it, or export it there (visibility, extern \"C\")";
}

static void report_undefined(struct import_check *imports, struct module *user,
                             struct about_symbol symbol)
{
    struct check *check = imports->check;
    bool may_search = imports->searches++ < MOST_SEARCHES;
    const char *host = host_name(check);
    const char *rest = may_search ? why_displaced(check, user, symbol.name) : NULL;
    const char *advice = "ship one build of that library, or give the two different SONAMEs";
    if (!rest) {
        const char *definer = symbol.version ? NULL : find_definer(check, symbol.name, may_search);
        rest =
            definer ? words(check, "is in %s, but out of its scope", definer) : "nothing defines";
        advice = advice_for(check, host, definer);
    }
    symbol.lead = with_actor(check, user, "uses ");
    struct finding *finding = report_symbol(check, symbol, advice, ", which %s%s", rest,
                                            host ? words(check, " when %s opens it", host) : "");
    set_user(check, finding, user);
    finding->culprit = finding->user;
}

static void judge(struct import_check *imports, const struct undefined *undefined)
{
    struct check *check = imports->check;
    struct module *user = undefined->user;
    const struct reference *reference = undefined->reference;
    const struct version *version = symbol_version(user->object->symbols, reference->symbol);
    struct about_symbol symbol = {.name = reference->name,
                                  .version = version ? version->name : NULL};
    if (may_be_elsewhere(imports, user, version) || is_supplied(check, symbol.name))
        return;
    if (matters(check, undefined))
        report_undefined(imports, user, symbol);
    else
        report_silently(check, versioned(check, symbol.name, symbol.version), user);
}

void check_missing_symbols(struct check *check)
{
    struct eltool_process *process = check->process;
    struct import_check imports = {.check = check};
    size_t first = check->findings.count;
    /* The survey has built this same process, and found nothing missing. */
    if (check->member && !check->member->placement.faults)
        return;
    undefined_list undefined = undefined_references(process);
    list_each (problem, process->problems)
        if (problem->version)
            map_add_bytes(&check->arena, &imports.missing_versions, &problem->version,
                          sizeof problem->version, problem);
    list_each (each, undefined)
        judge(&imports, each);
    blame_lone_subjects(check, first);
}
