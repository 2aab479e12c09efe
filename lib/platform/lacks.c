#include "platform/lacks.h"

#include "process/undefined.h"

static enum answer answer_for(const struct platform *platform, const struct eltool_process *process,
                              const struct module *module)
{
    return platform_has_library(platform, process->loader, module->public.name);
}

/* A library that is only promised is used if it is here, so that its symbols can be judged. */
bool is_provided(const struct platform *platform, const struct eltool_process *process,
                 const struct module *module)
{
    if (module == process->file)
        return false;
    return module->object ? platform_provides(platform, module->public.name)
                          : platform_hides_symbols(platform, process->loader, module->public.name);
}

/* The platform's own build of a library answers for what that needs. */
static bool serves_provided(const struct platform *platform, const struct eltool_process *process,
                            const struct module *module)
{
    while (module && !is_provided(platform, process, module))
        module = module->parent;
    return module;
}

/* This machine's copy of a promised library may be older than the ceilings. */
static bool is_left_to_ceilings(const struct platform *platform,
                                const struct eltool_process *process, const struct problem *problem)
{
    const struct module *library = problem->version ? problem->library : NULL;
    /* The C library stands in for a host that is not here. */
    return library && library->object &&
           (library->public.found_by >= ELTOOL_FOUND_BY_CACHE ||
            (library == process->program && platform->absent_host)) &&
           platform_may_be_newer(platform, process->loader,
                                 library->object->dynamic.soname ? library->object->dynamic.soname
                                                                 : library->public.name);
}

bool is_fault(const struct platform *platform, const struct eltool_process *process,
              const struct problem *problem)
{
    if (!problem->fatal || !is_judged(process, problem->object) ||
        serves_provided(platform, process, problem->object))
        return false;
    if (problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY &&
        platform_has_library(platform, process->loader, problem->subject) != ANSWER_NO)
        return false;
    return !is_left_to_ceilings(platform, process, problem) &&
           !(problem->library && is_provided(platform, process, problem->library));
}

/* An absent host's symbols are known by their names, and other plugins answer for themselves. */
bool lacks_library(const struct platform *platform, const struct eltool_process *process)
{
    const struct module *module;
    TAILQ_FOREACH (module, &process->queue, order)
        if (!module->object && module->public.need_kind != ELTOOL_NEED_AUXILIARY &&
            !(module->load->is_assumed && module->load->by_dlopen) &&
            answer_for(platform, process, module) == ANSWER_NO)
            return true;
    return false;
}

static bool needs_missing_library(const struct module *module)
{
    const struct eltool_need *need = module->public.needs;
    while (need && need->object->path)
        need = need->next;
    return need;
}

struct symbol_question {
    const struct platform *platform;
    struct eltool_process *process;
    bool lacks_library, has_provided, lacks_glibc;
    struct map missing_versions; /* by their addresses */
};

/* The linker has given a version to each symbol that it has found in one of these. */
static bool has_only_versions(const struct platform *platform, const struct eltool_process *process,
                              const struct module *module)
{
    const char *name = module->public.name;
    return process->traits->checks_versions && !platform_provides(platform, name) &&
           (is_part_of_libc(process->loader, name) ||
            is_word_of("libstdc++.so.6 libgcc_s.so.1 libatomic.so.1", name));
}

/* The table is that of x86-64, and other machines have reserved names of their own. */
static bool may_be_of_glibc(const char *symbol)
{
    return *glibc_symbol(symbol).version || starts_with(symbol, "__");
}

static bool is_missing(const struct symbol_question *question, const struct undefined *undefined)
{
    const struct platform *platform = question->platform;
    const struct eltool_process *process = question->process;
    const struct reference *reference = undefined->reference;
    const struct version *version =
        symbol_version(undefined->user->object->symbols, reference->symbol);
    if (!version || !version->library || !process->traits->checks_versions)
        return !question->lacks_library &&
               platform_has_symbol(platform, reference->name, question->has_provided) ==
                   ANSWER_NO &&
               !(question->lacks_glibc && may_be_of_glibc(reference->name));
    const struct module *source = map_get(&process->by_name, version->library);
    if (!source) {
        source = map_get(&process->missing, version->library);
        return source && is_provided(platform, process, source) &&
               platform_has_symbol(platform, reference->name, true) == ANSWER_NO;
    }
    /* A symbol can move to a library that its source needs. */
    if (needs_missing_library(source) ||
        map_get_bytes(&question->missing_versions, &version, sizeof version))
        return false;
    bool is_from_provided =
        is_provided(platform, process, source) || is_provided(platform, process, undefined->user);
    return platform_has_symbol(platform, reference->name, is_from_provided) == ANSWER_NO;
}

static undefined_list undefined_if_modelled(struct eltool_process *process)
{
    return has_bindings(process) ? undefined_references(process) : (undefined_list){0};
}

undefined_list missing_symbols(const struct platform *platform, struct eltool_process *process)
{
    undefined_list undefined = undefined_if_modelled(process), missing = {0};
    if (!undefined.count)
        return missing;
    struct symbol_question question = {platform, process,
                                       .lacks_library = lacks_library(platform, process)};
    const struct module *module;
    TAILQ_FOREACH (module, &process->queue, order)
        if (is_provided(platform, process, module))
            *(has_only_versions(platform, process, module) ? &question.lacks_glibc
                                                           : &question.has_provided) = true;
    /* Nothing shows whether this machine's musl is as new as the package's. */
    question.has_provided |= !process->traits->checks_versions && process->target->stand_in;
    list_each (problem, process->problems)
        if (problem->version)
            map_add_bytes(&process->arena, &question.missing_versions, &problem->version,
                          sizeof problem->version, problem);
    list_each (each, undefined)
        if (is_missing(&question, each))
            list_add(&process->arena, &missing, *each);
    return missing;
}

size_t count_faults(const struct platform *platform, struct eltool_process *process)
{
    if (process_failed(process) || !last_load(process)->local_scope.count)
        return SIZE_MAX;
    size_t faults = 0;
    undefined_list undefined = undefined_if_modelled(process);
    list_each (each, undefined)
        faults += platform_has_symbol(platform, each->reference->name, false) == ANSWER_NO;
    list_each (problem, process->problems)
        faults += is_fault(platform, process, problem);
    return process_failed(process) ? SIZE_MAX : faults;
}
