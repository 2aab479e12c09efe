/* Two copies of a runtime that expects to be alone in its process. */
#include <fnmatch.h>

#include "check/rules/rules.h"
#include "platform/lacks.h"

enum runtime {
    OPENMP,
    PYTHON,
    CXX,
    RUNTIME_COUNT
};

static const char *const runtime_names[RUNTIME_COUNT] = {
    [OPENMP] = "OpenMP", [PYTHON] = "Python", [CXX] = "GNU C++"};

/* A wheel puts a hash into the SONAME of its copy. RUNTIME_COUNT for any other library. */
static enum runtime runtime_of(const char *soname)
{
    static const struct {
        const char *start, *rest;
        enum runtime runtime;
    } sonames[] = {{"libgomp", "[.-]*", OPENMP},
                   {"libomp", "[.-]*", OPENMP},
                   {"libiomp5", "[.-]*", OPENMP},
                   {"libpython", "[23].[0-9]*", PYTHON},
                   {"libstdc++", "[.-]*", CXX}};
    for (size_t i = 0; soname && i < COUNT_OF(sonames); i++)
        if (starts_with(soname, sonames[i].start) &&
            fnmatch(sonames[i].rest, soname + strlen(sonames[i].start), 0) == 0)
            return sonames[i].runtime;
    return RUNTIME_COUNT;
}

/* Who has brought in the first copy of a runtime. */
struct copy {
    const char *soname, *loader;
};

static void note_copy(struct check *check, struct copy firsts[RUNTIME_COUNT], struct copy copy)
{
    enum runtime runtime = runtime_of(copy.soname);
    if (runtime == RUNTIME_COUNT)
        return;
    struct copy *first = &firsts[runtime];
    if (!first->soname)
        *first = copy;
    /* Of two files with one SONAME only one is loaded. */
    if (same_text(first->soname, copy.soname))
        return;
    struct finding *finding =
        report(check, copy.soname, "build all of them with one runtime",
               "%s loads %s, and %s loads %s: two copies of the %s runtime in one process",
               first->loader, first->soname, copy.loader, copy.soname, runtime_names[runtime]);
    finding->cause = cause_for_pair(check, first->soname, copy.soname);
}

/* The exceptions of two copies get on with each other, but their locales and streams do not. */
static void check_static_copy(struct check *check, struct module *runtime)
{
    static const char *const marks[] = {"_ZNSt6localeC1Ev", "_ZNSt6locale7classicEv",
                                        "_ZNSt8ios_base4InitC1Ev"};
    for (size_t i = 0;
         i < COUNT_OF(marks) && has_bindings(check->process) && open_scopes(check->process); i++) {
        struct query query = query_for(marks[i], NULL, LOOKUP_PLT);
        const struct module *first = find_in_scopes(check->process, runtime->load, &query).module;
        if (!first || runtime_of(first->object->dynamic.soname) == CXX || is_guessed(first) ||
            !is_in_artifact(check, first))
            continue;
        struct finding *finding =
            report(check, name_of(first),
                   "link that with -Wl,--exclude-libs,ALL, or with the shared runtime",
                   "%s exports a static C++ runtime, which takes the calls of %s", name_of(first),
                   name_of(runtime));
        finding->cause = cause_for_pair(check, name_of(first), name_of(runtime));
        finding->is_for_builder = true;
        return;
    }
}

void check_runtimes(struct check *check)
{
    struct copy firsts[RUNTIME_COUNT] = {0};
    list_each (each, check->process->modules) {
        struct module *module = *each;
        if (module->public.needed_by && !is_guessed(module) &&
            runtime_of(module->object->dynamic.soname) == CXX)
            check_static_copy(check, module);
        if (module->public.needed_by && !is_guessed(module))
            note_copy(check, firsts,
                      (struct copy){module->object->dynamic.soname,
                                    name_of(module_of(module->public.needed_by))});
    }
}

static void note_plugin(struct check *check, struct copy firsts[RUNTIME_COUNT],
                        const struct member *plugin)
{
    check->path = plugin->path;
    list_each (library, plugin->placement.loads) {
        enum runtime runtime = runtime_of((*library)->soname);
        /* What meets in the process of one plugin has been told there. */
        if (runtime != RUNTIME_COUNT && firsts[runtime].loader != plugin->path)
            note_copy(check, firsts, (struct copy){(*library)->soname, plugin->path});
    }
}

void check_runtimes_of_plugins(struct check *check)
{
    group_list groups = plugins_by_host(check);
    list_each (group, groups) {
        struct copy firsts[RUNTIME_COUNT] = {0};
        list_each (plugin, **group)
            note_plugin(check, firsts, *plugin);
    }
}
