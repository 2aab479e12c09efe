#include "bundle/scenario.h"

#include "bundle/items.h"
#include "process/build.h"
#include "process/load.h"
#include "process/search.h"

struct file_id original_id(const struct bundle *bundle, const struct eltool_process *process,
                           const struct module *module)
{
    struct file_id id = module->binary->id;
    return process->target == bundle->source ? id : item_with_id(id)->original.status.id;
}

static const char *path_for(struct bundle *bundle, const struct eltool_target *target,
                            const struct item *item)
{
    return target == bundle->source ? item->original.path
                                    : root_join(&target->root, &bundle->arena, item->path);
}

static struct module *opener_of(const struct bundle *bundle, const struct eltool_process *process,
                                const struct call *call)
{
    list_each (module, process->modules)
        if (same_file(original_id(bundle, process, *module), call->opener))
            return *module;
    return NULL;
}

struct module *replay_call(struct bundle *bundle, struct eltool_process *process,
                           const struct call *call)
{
    if (process_failed(process))
        return NULL;
    if (!call->plugin) {
        struct module *opener = opener_of(bundle, process, call);
        return opener ? dlopen_from(process, opener, call->name) : NULL;
    }
    dlopen_library(process,
                   &(struct dlopen_call){.name = path_for(bundle, process->target, call->plugin),
                                         .global = call->is_global});
    return process_failed(process) ? NULL : last_load(process)->root;
}

struct eltool_process *replay(struct bundle *bundle, struct eltool_target *target,
                              const struct scenario *scenario)
{
    struct eltool_process *process =
        build_hosted(target, &(struct hosting){0}, path_for(bundle, target, scenario->program));
    bundle->arena.exhausted |= !process;
    list_each (call, scenario->calls)
        if (process)
            replay_call(bundle, process, call);
    return process;
}

void note_start(struct scenario *scenario, const struct eltool_process *process)
{
    scenario->machine = process->program->object->machine;
    scenario->start_modules =
        process->info.kind == ELTOOL_KIND_PROGRAM ? process->modules.count : 0;
}

void end_replay(struct bundle *bundle, struct eltool_process *process)
{
    if (process && !has_failed(bundle))
        process_answered(process, &bundle->failure);
    eltool_process_close(process);
}

static void note_path_owner(const struct eltool_attempt *attempt, void *data)
{
    struct request *request = data;
    request->path_owner = module_of(attempt->list_owner);
}

/* The module remembers only the first way to it, so the search is made again. */
static void add_request(struct eltool_process *process, request_list *requests,
                        struct request request)
{
    struct search search = {.process = process,
                            .name = request.name,
                            .requester = request.user,
                            .visit = note_path_owner,
                            .data = &request};
    run_search(&search);
    if (!search.found.binary || search.found.binary != request.library->binary)
        return;
    request.opened_as = search.opened_as;
    request.found_by = search.found_by;
    list_add(&process->arena, requests, request);
}

static bool is_repeat(const struct eltool_need *need)
{
    const struct object *object = module_of(need->object)->object;
    return !need->first && !strchr(need->name, '/') &&
           (same_text(need->name, need->object->name) ||
            same_text(need->name, object->dynamic.soname));
}

static void add_needs(struct eltool_process *process, struct module *user, request_list *requests)
{
    const char *needed = say(process, "needed by %s", base_name(user->public.name));
    for (const struct eltool_need *need = user->public.needs; need; need = need->next) {
        struct module *library = module_of(need->object);
        if (need->kind == ELTOOL_NEED_DLOPEN || library == process->interpreter || !library->object)
            continue;
        struct request request = {user,
                                  library,
                                  need->name,
                                  library->opened_as,
                                  library->public.found_by,
                                  .reason =
                                      need->kind == ELTOOL_NEED_PRELOAD ? "preloaded" : needed,
                                  .is_repeat = is_repeat(need)};
        if (request.is_repeat)
            list_add(&process->arena, requests, request);
        else
            add_request(process, requests, request);
    }
}

struct eltool_process *replay_requests(struct bundle *bundle, const struct scenario *scenario,
                                       request_list *requests)
{
    struct eltool_process *process =
        replay(bundle, bundle->source, &(struct scenario){.program = scenario->program});
    *requests = (request_list){0};
    if (!process)
        return NULL;
    list_each (call, scenario->calls) {
        struct module *library = replay_call(bundle, process, call);
        struct module *opener = library && !call->plugin ? opener_of(bundle, process, call) : NULL;
        if (opener)
            add_request(process, requests,
                        (struct request){searcher_for(process, opener), library, call->name,
                                         .reason = call->reason});
    }
    for (size_t i = scenario->host_modules; i < process->modules.count && !process_failed(process);
         i++)
        add_needs(process, process->modules.items[i], requests);
    return process;
}
