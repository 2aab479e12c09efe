#include "explain/problems.h"

#include "process/bind.h"
#include "process/search.h"

/* Beyond these limits, advice is general: a file can have any number of problems. */
enum {
    MOST_DIAGNOSES = 100,
    MOST_NAMES = 6
};

static const char *verb_for(const struct problem *problem)
{
    if (!problem->fatal)
        return "starts without";
    return problem->library->public.need_kind == ELTOOL_NEED_DLOPEN ? "opens" : "needs";
}

static void word_missing_interpreter(struct eltool_process *process, struct problem *problem)
{
    const struct loader *loader = process->loader;
    problem->message =
        problem->fatal ? say(process, "needs the interpreter %s, which is not there", loader->name)
                       : say(process,
                             "is for the loader %s, which is not there, so the rules and usual "
                             "settings of %s %s are assumed",
                             loader->name, loader->traits.libc_name, loader->traits.release);
    problem->advice = problem->fatal ? advise_on_stray_loader(process) : NULL;
    if (!problem->advice)
        problem->advice =
            say(process,
                "install the %s for %s that has it, name such a system with --root, or "
                "link with the usual loader",
                loader->traits.libc_name, loader->machine->name);
}

static void word_missing_preload(struct eltool_process *process, struct problem *problem)
{
    const char *passed_over = first_passed_over(process, problem->library);
    problem->message =
        say(process, "starts without the preloaded library %s, %s%s", problem->subject,
            passed_over ? "because " : "which was not found", passed_over ? passed_over : "");
    if (passed_over)
        problem->advice = "build the library for the program's machine";
    else if (strchr(problem->subject, '/') && process->target->root.length)
        problem->advice = "give its path as the root sees it, or remove that entry of the preloads";
    else if (strchr(problem->subject, '/'))
        problem->advice = "correct or remove that entry of the preloads";
    else
        problem->advice =
            "install it, or give its path: a name without a slash is searched for as a library is";
}

static void word_missing_library(struct eltool_process *process, struct problem *problem,
                                 bool diagnose)
{
    const char *name = problem->subject;
    enum eltool_need_kind kind = problem->library->public.need_kind;
    if (kind == ELTOOL_NEED_INTERPRETER) {
        word_missing_interpreter(process, problem);
        return;
    }
    if (kind == ELTOOL_NEED_PRELOAD) {
        word_missing_preload(process, problem);
        return;
    }
    problem->message = say(process, "%s %s%s, which was not found", verb_for(problem),
                           problem->fatal ? "" : "the auxiliary library ", name);
    problem->advice = diagnose ? advise_on_missing_library(process, problem->library) : NULL;
    problem->has_general_advice = !problem->advice;
    if (!problem->advice)
        problem->advice =
            say(process, "install it, or add its folder to the RUNPATH of %s (-Wl,-rpath)",
                base_name(problem->object->public.name));
}

static void word_bad_library(struct eltool_process *process, struct problem *problem)
{
    if (problem->library == process->file) {
        problem->message =
            say(process, "cannot open %s, which %s", problem->subject, problem->refusal.text);
        problem->advice = "build the plugin as a shared library for this host";
        return;
    }
    problem->message =
        say(process, "%s %s, but %s", verb_for(problem), problem->subject,
            path_with_reason(process, problem->library->opened_as, problem->refusal));
    if (problem->library == process->interpreter)
        problem->advice =
            problem->fatal
                ? "link the program again with its machine's interpreter, or restore that file"
                : "restore that file";
    else if (problem->library->public.need_kind == ELTOOL_NEED_PRELOAD)
        problem->advice = "preload a shared library, or remove that entry of the preloads";
    else if (problem->library->public.need_kind == ELTOOL_NEED_DLOPEN)
        problem->advice = "name a shared library for this host";
    else if (same_text(problem->subject, "libc.so"))
        problem->advice = "that is musl's name for libc: build it with the target's libc";
    else
        problem->advice =
            "the loader stops at that file and looks no further: remove or replace it";
}

/* The first few symbols that ask for a version, as a phrase, or NULL. */
static const char *symbols_of_version(struct eltool_process *process, struct object *object,
                                      const struct version *version)
{
    const struct symbols *symbols = object_symbols(object, &process->failure);
    text_list names = {0};
    struct name_budget budget = name_budget_of(object);
    for (size_t i = 1; symbols && i < symbols->count; i++) {
        if (symbol_version(symbols, i) != version || !symbol_has_name(symbols, i))
            continue;
        const char *name = symbol_name(symbols, i);
        if (!spend_on_name(&budget, strlen(name), &process->failure))
            return NULL;
        list_add(&process->arena, &names, name);
    }
    sort_texts(names);
    return names.count ? join_texts(&process->arena, names, MOST_NAMES) : NULL;
}

static const char *later_copy_with(struct eltool_process *process, const struct problem *problem)
{
    struct search search = {.process = process,
                            .name = problem->version->library,
                            .requester = problem->object,
                            .wanted_version = problem->version};
    run_search(&search);
    return search.found.binary && !search.refusal.text ? search.found.path : NULL;
}

static void word_missing_version(struct eltool_process *process, struct problem *problem,
                                 bool diagnose)
{
    const struct version *version = problem->version;
    const struct module *library = problem->library;
    const char *symbols =
        diagnose ? symbols_of_version(process, problem->object->object, version) : NULL;
    const char *newest = diagnose ? newest_version(library->object, version->name) : NULL;
    bool too_new = newest && strverscmp(version->name, newest) > 0;
    problem->message = say(process, "needs version %s%s%s, but %s %s%s", version->name,
                           symbols ? " for " : "", symbols ? symbols : "", library->public.path,
                           too_new ? "stops at " : "does not define it", too_new ? newest : "");
    const char *later = diagnose ? later_copy_with(process, problem) : NULL;
    if (later)
        problem->advice = say(process,
                              "%s has it, but loses to that copy: remove the older one, or take "
                              "its folder out of the search",
                              later);
    else if (same_text(version->name, "GLIBC_ABI_DT_RELR"))
        problem->advice = "link it with -Wl,-z,nopack-relative-relocs";
    else
        problem->advice = say(process, "build it against that %s, or give the target a newer one",
                              version->library);
}

static void word_missing_symbols(struct eltool_process *process, struct problem *problem)
{
    const struct module *user = problem->object;
    const struct references *references = user->binary->references;
    text_list names = {0};
    list_each (reference, references->list)
        if (is_unresolved(user, reference) && !reference->next)
            list_add(&process->arena, &names, reference->name);
    if (!names.count)
        list_add(&process->arena, &names, problem->subject);
    problem->message = say(process, "uses %s, which nothing in its scope defines, so dlopen fails",
                           join_texts(&process->arena, names, MOST_NAMES));
    problem->advice = "link the library that has it, or open that one first with RTLD_GLOBAL";
}

void word_problem(struct eltool_process *process, struct problem *problem)
{
    if (problem->message)
        return;
    bool diagnose = process->diagnoses++ < MOST_DIAGNOSES;
    if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY)
        word_missing_library(process, problem, diagnose);
    else if (problem->kind == ELTOOL_PROBLEM_BAD_LIBRARY)
        word_bad_library(process, problem);
    else if (problem->kind == ELTOOL_PROBLEM_MISSING_SYMBOL)
        word_missing_symbols(process, problem);
    else
        word_missing_version(process, problem, diagnose);
}

bool eltool_process_problems(struct eltool_process *process, eltool_problem_visitor *visit,
                             void *data, struct eltool_error *error)
{
    for (size_t i = 0; i < process->problems.count; i++) {
        struct problem *problem = &process->problems.items[i];
        word_problem(process, problem);
        if (process_failed(process))
            break;
        visit(&(struct eltool_problem){problem->kind, problem->fatal, public_of(problem->object),
                                       public_of(problem->library), problem->subject,
                                       problem->message, problem->advice},
              data);
    }
    return process_sound(process, error);
}
