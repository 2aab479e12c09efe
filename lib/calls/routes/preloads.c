/* Whether the preloads are loaded, and what they offer for the function. */
#include "calls/routes/routes.h"
#include "elf/linkage.h"
#include "explain/problems.h"
#include "process/search.h"

struct module *hook_for(struct routing *routing, const char *name)
{
    list_each (module, routing->process->modules)
        if (is_preloaded(*module) &&
            object_exports((*module)->object, name, &routing->process->arena))
            return *module;
    return NULL;
}

static void note_fault(struct routing *routing, const char *message, const char *advice)
{
    routing->no_hook.message = message;
    routing->no_hook.advice = advice;
}

/* Only a file that is not stripped shows a hidden function. */
static void look_for_fault(struct routing *routing, struct module *preload)
{
    struct eltool_process *process = routing->process;
    const char *name = routing->name, *library = short_name(preload);
    const char *mangled = say(process, "_Z%zu%s", strlen(name), name);
    const struct functions *functions = object_functions(preload->object, &process->failure);
    if (!functions)
        return;
    list_each (function, functions->sorted) {
        if (same_text(function->name, name))
            note_fault(routing, say(process, "%s defines %s, but keeps it hidden", library, name),
                       "export the hook: it must not be static, and needs default visibility and "
                       "a place in any version script");
        else if (starts_with(function->name, mangled))
            note_fault(routing,
                       say(process, "%s has %s only with the linkage of C++, as %s", library, name,
                           function->name),
                       "declare the hook extern \"C\"");
        else
            continue;
        return;
    }
}

/* Nothing fails, since the function is hooked; but the later hook's author will wonder. */
static void add_later_hook(struct routing *routing, struct module *later)
{
    struct eltool_process *process = routing->process;
    add_route(routing,
              (struct eltool_route){
                  ELTOOL_ROUTE_SHADOWED, &later->public, &routing->hook->public, routing->name,
                  .message = say(process,
                                 "%s is preloaded earlier, so this hook is called only if that "
                                 "library passes the call on with RTLD_NEXT",
                                 short_name(routing->hook)),
                  .advice = say(process, "preload %s first", short_name(later))});
}

void examine_preloads(struct routing *routing)
{
    struct eltool_process *process = routing->process;
    note_fault(routing, say(process, "no preloaded library exports %s", routing->name),
               "define the hook under that name, with default visibility and C linkage");
    list_each (module, process->modules) {
        if (!is_preloaded(*module))
            continue;
        if (!object_exports((*module)->object, routing->name, &process->arena))
            look_for_fault(routing, *module);
        else if (routing->hook)
            add_later_hook(routing, *module);
        else
            routing->hook = *module;
    }
}

/* Where another preload has the hook, an ignored library does no harm. */
static void add_ignored(struct routing *routing, const char *message, const char *advice)
{
    add_route(routing,
              (struct eltool_route){ELTOOL_ROUTE_NOT_PRELOADED, &routing->process->program->public,
                                    .symbol = routing->name, .counts = !routing->hook,
                                    .message = message, .advice = advice});
}

static bool has_any_preload(const struct eltool_process *process)
{
    list_each (module, process->modules)
        if (is_preloaded(*module))
            return true;
    return false;
}

bool add_ignored_preloads(struct routing *routing)
{
    struct eltool_process *process = routing->process;
    size_t earlier = routing->routes.count;
    list_each (problem, process->problems) {
        if (!is_about_dropped_preload(problem))
            continue;
        word_problem(process, problem);
        add_ignored(routing, say(process, "the program %s", problem->message), problem->advice);
    }
    return routing->routes.count > earlier && !has_any_preload(process);
}
