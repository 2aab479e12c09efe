#include "check/rules/imports.h"

#include <stdlib.h>

#include "check/provenance.h"
#include "check/report.h"
#include "elf/linkage.h"
#include "explain/symbols.h"
#include "process/undefined.h"
#include "survey/definers.h"
#include "survey/file_names.h"
#include "survey/installed.h"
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
        return "link the library that has it, or if this is a plugin, name its --host; a library "
               "that is linked and should have it is too old, or does not export it";
    return "link the library that has it; one that is linked and should have it is too old, or "
           "does not export it";
}

static struct explanation explain_by_definer(const struct check *check, const char *definer)
{
    if (!definer)
        return (struct explanation){0};
    return (struct explanation){say(check->process, "is in %s, but out of its scope", definer),
                                advice_for(check, host_name(check), definer), NULL};
}

/* Most of what a file lacks by itself its host has, so the costly questions wait for the survey. */
static struct explanation explain(struct check *check, const struct absence *absence,
                                  bool may_search)
{
    struct explanation found = may_search ? explain_by_libraries(absence) : (struct explanation){0};
    bool is_bare = !absence->version, goes_deep = may_search && check->member;
    if (!found.clause && is_bare && may_search)
        found = explain_by_definer(check, definer_at_hand(check->process, absence->name));
    if (!found.clause && goes_deep)
        found = explain_by_namesakes(absence);
    if (!found.clause && is_bare)
        found = explain_by_definer(check, definer_in_tree(check, absence->name));
    if (!found.clause && goes_deep)
        found = explain_by_twins(absence);
    if (!found.clause && is_bare && goes_deep)
        found = explain_by_definer(check, installed_definer(&check->checker->survey,
                                                            check->process->loader, absence->name));
    if (!found.clause && (goes_deep || !is_bare))
        found = explain_by_source(absence);
    return found.clause ? found
                        : (struct explanation){"nothing defines",
                                               advice_for(check, host_name(check), NULL), NULL};
}

static void report_undefined(struct import_check *imports, const struct absence *absence,
                             struct about_symbol symbol)
{
    struct check *check = imports->check;
    const char *host = host_name(check);
    struct explanation why = explain(check, absence, imports->searches++ < MOST_SEARCHES);
    symbol.lead = with_actor(check, absence->user, "uses ");
    struct finding *finding = report_symbol(check, symbol, why.advice, ", which %s%s", why.clause,
                                            host ? words(check, ", when %s opens it", host) : "");
    set_user(check, finding, absence->user);
    finding->culprit =
        why.culprit ? library_of(&check->checker->survey, why.culprit) : finding->user;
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
        report_undefined(imports, &(struct absence){check->process, user, symbol.name, version},
                         symbol);
    else
        report_silently(check, symbol.name, symbol.version, user);
}

static int compare_undefined(const void *left, const void *right)
{
    const struct undefined *a = left, *b = right;
    if (a->user != b->user)
        return a->user->public.index < b->user->public.index ? -1 : 1;
    return strcmp(a->reference->name, b->reference->name);
}

static undefined_list sorted_by_name(struct check *check, undefined_list undefined)
{
    undefined_list sorted = {0};
    list_each (each, undefined)
        list_add(&check->arena, &sorted, *each);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_undefined);
    return sorted;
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
    /* An entry shows the first by name, so those are the ones to look into. */
    if (check->member && undefined.count > MOST_SEARCHES)
        undefined = sorted_by_name(check, undefined);
    list_each (each, undefined)
        judge(&imports, each);
    blame_lone_subjects(check, first);
}
