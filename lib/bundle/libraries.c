#include "bundle/libraries.h"

#include "bundle/hints.h"
#include "bundle/paths.h"
#include "bundle/promises.h"
#include "bundle/relocatable.h"
#include "bundle/search_lists.h"
#include "bundle/take.h"
#include "process/lookup.h"
#include "survey/libc_parts.h"

#define HWCAPS "/glibc-hwcaps/"

/* Takes the loader's or the C library's own file, if the source has it. */
static void take_settings(struct bundle *bundle, const char *name, struct purpose purpose)
{
    const char *path = root_join(&bundle->source->root, &bundle->arena, name);
    if (purpose.is_supplied || !is_excluded(bundle, path))
        take_path(bundle, path, purpose);
}

static void take_loader(const struct selection *selection)
{
    struct bundle *bundle = selection->bundle;
    const struct eltool_process *process = selection->process;
    const struct module *interpreter = process->interpreter;
    if (!interpreter || !interpreter->object || interpreter == process->program)
        return;
    const char *reason = text_of(bundle, "loads %s", base_name(process->program->public.name));
    take_path(bundle, interpreter->opened_as,
              (struct purpose){reason, is_supplied(selection, interpreter)});
    if (process->loader->preloads.count)
        take_settings(bundle, process->loader->preloads_name,
                      (struct purpose){"read by the loader", bundle->options.relocatable});
}

static void take_libc_settings(const struct selection *selection, struct module *user)
{
    struct bundle *bundle = selection->bundle;
    libc_part_list files = libc_settings_for(selection->process, user);
    list_each (file, files) {
        const char *reason = text_of(bundle, "read by %s for %s",
                                     base_name(file->opener->public.name), file->function);
        if (is_selected(selection, file->opener))
            take_settings(bundle, file->name, (struct purpose){.reason = reason});
    }
}

/* The bundle may run on a lesser processor than the source's. */
static void take_plain_build(struct bundle *bundle, const struct request *request)
{
    const char *path = request->opened_as, *hwcaps = strstr(path, HWCAPS);
    if (!hwcaps)
        return;
    const char *plain = text_of(bundle, "%.*s/%s", (int)(hwcaps - path), path, base_name(path));
    bool is_searched = !bundle->options.relocatable && request->found_by != ELTOOL_FOUND_BY_DIRECT;
    if (!is_searched ||
        !take_path(bundle, plain, (struct purpose){.reason = "for older processors"}))
        add_warning(bundle, path, "to run on any, give --cpu=baseline",
                    "is built for newer processors only");
}

static void take_request(const struct selection *selection, const struct request *request)
{
    struct bundle *bundle = selection->bundle;
    bool is_bundled = request->opened_as && is_selected(selection, request->user) &&
                      is_selected(selection, request->library);
    if (!request->opened_as)
        return;
    if (is_bundled)
        take_plain_build(bundle, request);
    if (is_bundled && bundle->options.relocatable) {
        place_library(bundle, request);
        return;
    }
    take_path(bundle, request->opened_as, (struct purpose){request->reason, !is_bundled});
    keep_findable(bundle, selection->process->loader, request);
}

static void take_from(struct bundle *bundle, const struct scenario *scenario,
                      struct eltool_process *process, request_list requests)
{
    struct selection selection = select_all(bundle, process);
    take_loader(&selection);
    list_each (request, requests)
        take_request(&selection, request);
    bool has_symbols = process->info.kind != ELTOOL_KIND_STATIC_PROGRAM && open_scopes(process);
    list_each (module, selection.modules) {
        if (!has_symbols || (scenario->host_modules && !(*module)->load->by_dlopen))
            continue;
        struct item *copy = bundle->options.relocatable ? copy_of(bundle, *module) : NULL;
        if (copy)
            copy->is_loaded = true;
        take_libc_settings(&selection, *module);
        hold_to_profile(&selection, *module);
        collect_hints(&selection, *module);
    }
}

void take_libraries(struct bundle *bundle)
{
    list_each (scenario, bundle->scenarios) {
        request_list requests;
        struct eltool_process *process =
            has_failed(bundle) ? NULL : replay_requests(bundle, scenario, &requests);
        if (process && !process_failed(process))
            take_from(bundle, scenario, process, requests);
        end_replay(bundle, process);
    }
}
