/* The rule missing-symbol. */
#include "check/rules/rules.h"
#include "elf/linkage.h"
#include "explain/symbols.h"
#include "process/undefined.h"
#include "survey/file_names.h"

/* Beyond this many symbols, the library that has a symbol is looked for only in the tree. */
enum {
    MOST_SEARCHES = 100
};

/* A system library's call that is bound lazily, and may never be made, stops nothing. */
static bool matters(const struct check *check, const struct undefined *undefined)
{
    return is_shipped(check, undefined->user) || undefined->user->load->by_dlopen ||
           !is_bound_lazily(check->process, undefined);
}

static const char *definer_in_tree(const struct check *check, const char *symbol)
{
    member_list definers = definers_of(check->survey, symbol);
    const struct member *nearest = nearest_library(definers, check->member);
    return nearest ? nearest->path : NULL;
}

/* A library that another load has brought in, or a part of the C library such as libm. */
static const char *definer_at_hand(struct eltool_process *process, const char *symbol)
{
    list_each (module, process->modules)
        if ((*module)->load->by_dlopen &&
            object_exports((*module)->object, symbol, &process->arena))
            return (*module)->public.path;
    return libc_part_with(process, symbol);
}

static const char *advice_for(const struct check *check, const char *definer)
{
    const char *host = check->member->placement.lead.host;
    if (definer && host)
        return "link with that library, or have the host open it first with RTLD_GLOBAL";
    if (definer)
        return "link with that library";
    if (host)
        return "build it for that host, or link the library that has it";
    if (check->object->kind == ELTOOL_KIND_LIBRARY && !check->process->info.host)
        return "link or update the library that has it, or name this plugin's --host";
    return "link or update the library that has it";
}

static struct explanation explain_by_definer(const struct check *check, const char *definer)
{
    if (!definer)
        return (struct explanation){0};
    return (struct explanation){say(check->process, "is in %s, but out of its scope", definer),
                                advice_for(check, definer), NULL};
}

/* The artifact has a library of that name, or a link where such a library was. */
static bool is_meant_to_be_shipped(const struct check *check, const char *name)
{
    list_each (link, check->survey->artifact->dangling_links)
        if (same_text(base_name(*link), name))
            return true;
    return has_library_called(check->survey, check->member, name);
}

static struct explanation explain_by_stand_in(struct check *check, const struct module *user)
{
    list_each (library, user->dependencies)
        if ((*library)->object && !is_in_artifact(check, *library) &&
            !is_part_of_libc(check->process->loader, name_of(*library)) &&
            is_meant_to_be_shipped(check, name_of(*library)))
            return (struct explanation){
                words(check, "is not in the system's %s", (*library)->public.path),
                "that loads in place of the shipped copy: mend the search path", *library};
    return (struct explanation){0};
}

static const char *advice_for_python(struct check *check, const char *symbol, const char *advice)
{
    unsigned first = first_python_with(symbol);
    bool is_new = first && first > first_python_with("Py_Initialize");
    return is_new ? words(check, "Python 3.%u was the first to have it: %s", first, advice)
                  : advice;
}

static struct explanation explain_by_python(struct check *check, const char *symbol,
                                            struct python python)
{
    const char *release = python_name(&check->arena, python);
    return (struct explanation){
        words(check, "Python %s does not export", release),
        advice_for_python(check, symbol,
                          words(check, "build it for Python %s, or correct the tag", release)),
        NULL};
}

static struct explanation explain(struct check *check, const struct absence *absence,
                                  bool may_search)
{
    struct python python = python_without(&check->platform, absence->name);
    if (python.minor)
        return explain_by_python(check, absence->name, python);
    /* Another libpython in the process would be a second interpreter. */
    const struct convention *convention = check->member->mark.convention;
    if (convention && check->member->placement.lead.host && !absence->version &&
        is_python_symbol(absence->name) && has_prefix_of(convention, absence->name))
        return (struct explanation){
            "nothing defines", advice_for_python(check, absence->name, "build it for that Python"),
            NULL};
    struct explanation found = may_search ? explain_by_libraries(absence) : (struct explanation){0};
    bool is_bare = !absence->version;
    if (!found.clause && is_bare && may_search)
        found = explain_by_stand_in(check, absence->user);
    if (!found.clause && is_bare && may_search)
        found = explain_by_definer(check, definer_at_hand(check->process, absence->name));
    if (!found.clause && may_search)
        found = explain_by_namesakes(absence);
    if (!found.clause && is_bare)
        found = explain_by_definer(check, definer_in_tree(check, absence->name));
    if (!found.clause && may_search)
        found = explain_by_twins(absence);
    if (!found.clause && is_bare && may_search && !check->target->stand_in &&
        !is_whole_system(check->survey->artifact))
        found = explain_by_definer(
            check, installed_definer(check->survey, check->process->loader, absence->name));
    if (!found.clause && (may_search || !is_bare))
        found = explain_by_source(absence);
    return found.clause ? found
                        : (struct explanation){"nothing defines", advice_for(check, NULL), NULL};
}

static void report_undefined(struct check *check, const struct undefined *undefined,
                             bool may_search)
{
    struct module *user = undefined->user;
    const struct lead *lead = &check->member->placement.lead;
    const char *name = undefined->reference->name;
    const char *host =
        lead->opener && !lead->opener->has_namesake ? lead->opener->name : lead->host;
    const struct version *version =
        symbol_version(user->object->symbols, undefined->reference->symbol);
    struct explanation why =
        explain(check, &(struct absence){check->process, user, name, version}, may_search);
    struct about_symbol symbol = {with_actor(check, user, "uses "), name,
                                  .version = version ? version->name : NULL};
    const struct member *member = check->member;
    const char *advice = member->has_lost_host
                             ? "these plugins' host seems to be gone; name it with --host"
                             : advice_on_lost_copy(check, why.culprit, why.advice);
    struct finding *finding = report_symbol(
        check, symbol, advice, ", which %s%s", why.clause,
        host && !member->has_lost_host ? words(check, ", when %s opens it", host) : "");
    finding->is_error &= !has_guessed_host(check) || is_among_texts(member->lacking_symbols, name);
    finding->cause = member->has_lost_host
                         ? arena_copy(&check->arena, member->path, folder_length(member))
                         : NULL;
    finding->user = library_of(check->survey, user);
    finding->culprit = why.culprit ? library_of(check->survey, why.culprit) : finding->user;
}

static int compare_undefined(const void *left, const void *right)
{
    const struct undefined *a = left, *b = right;
    if (a->user != b->user)
        return a->user->public.index < b->user->public.index ? -1 : 1;
    return strcmp(a->reference->name, b->reference->name);
}

void check_missing_symbols(struct check *check)
{
    size_t first = check->findings.count;
    const struct lead *lead = &check->member->placement.lead;
    bool is_opened_by_itself =
        lead->opener && lead->evidence == EVIDENCE_CONVENTION && lead->strength == PROOF;
    /* The survey has looked the symbols up in this same process. */
    if (!open_scopes(check->process) || !check->member->placement.lacks.count)
        return;
    undefined_list missing = missing_symbols(&check->platform, check->process);
    /* An entry shows the first symbols by name, so those are the symbols to look into. */
    if (missing.count > MOST_SEARCHES)
        list_sort(missing, compare_undefined);
    list_each (each, missing)
        if (matters(check, each) &&
            (is_opened_by_itself ||
             !is_supplied_by_others(check->survey, check->member, check->process, each->user,
                                    each->reference->name)))
            report_undefined(check, each, check->findings.count - first < MOST_SEARCHES);
    blame_lone_subjects(check, first);
}
