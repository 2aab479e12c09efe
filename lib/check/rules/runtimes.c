/* Two copies of a runtime that expects to be alone in its process. */
#include <fnmatch.h>

#include "check/rules/rules.h"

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

void check_runtimes(struct check *check)
{
    struct copy firsts[RUNTIME_COUNT] = {0};
    list_each (each, check->process->modules) {
        const struct module *module = *each;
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
