/* Putting the libraries of each scenario into the bundle. */

#include "bundle/paths.h"
#include "bundle/relocatable.h"
#include "bundle/steps.h"
#include "bundle/take.h"
#include "elf/linkage.h"
#include "platform/versions.h"
#include "process/lookup.h"
#include "survey/guesses.h"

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

/* The bundle may run on a lesser processor, where a search goes on to the plain build. */
static void take_plain_build(struct bundle *bundle, const char *path, bool is_searched)
{
    const char *hwcaps = strstr(path, HWCAPS);
    if (!hwcaps)
        return;
    const char *plain = text_of(bundle, "%.*s/%s", (int)(hwcaps - path), path, base_name(path));
    if (!is_searched ||
        !take_path(bundle, plain, (struct purpose){.reason = "for older processors"}))
        add_warning(bundle, path, "to run on any, give --cpu=baseline",
                    "is built for newer processors only");
}

static void take_at_own_path(const struct selection *selection, const struct request *request,
                             bool is_supplied)
{
    struct bundle *bundle = selection->bundle;
    take_path(bundle, request->opened_as, (struct purpose){request->reason, is_supplied});
    bool is_cached = keep_findable(bundle, selection->process->loader, request);
    if (!is_supplied)
        take_plain_build(bundle, request->opened_as,
                         !is_cached && request->found_by != ELTOOL_FOUND_BY_DIRECT);
}

static void take_into_root(const struct selection *selection, request_list requests)
{
    list_each (request, requests)
        if (!request->is_repeat)
            take_at_own_path(selection, request, !is_selected(selection, request->library));
}

/* Whether a library that the target supplies is on the way by which it was first loaded. */
static bool comes_from_target(const struct selection *selection, const struct module *module)
{
    for (; module; module = module_of(module->public.needed_by))
        if (!is_selected(selection, module))
            return true;
    return false;
}

/* The calls of dlopen may come in another order, or the earlier call not at all. */
static bool comes_from_other_call(const struct request *request)
{
    const struct load *load = request->library->load;
    return load->by_dlopen && load != request->user->load;
}

/* The target's own build of a supplied library may not load what this build does. */
static bool needs_a_copy(const struct selection *selection, const struct request *request)
{
    return is_selected(selection, request->user) && is_selected(selection, request->library) &&
           (!request->is_repeat || comes_from_other_call(request) ||
            comes_from_target(selection, request->library));
}

static void take_into_folder(const struct selection *selection, request_list requests)
{
    struct bundle *bundle = selection->bundle;
    list_each (request, requests) {
        bool is_copied = needs_a_copy(selection, request);
        if (is_copied) {
            place_library(bundle, request);
            take_plain_build(bundle, request->opened_as, false);
        }
        if (is_supplied(selection, request->library) && copy_of(bundle, request->library))
            add_warning(bundle, request->opened_as, "leave it out with --exclude",
                        "is for the target to supply, but was added, and may be loaded instead");
        if (!request->is_repeat && (!is_copied || comes_from_target(selection, request->user)))
            take_at_own_path(selection, request, true);
    }
    list_each (request, requests)
        if (needs_a_copy(selection, request))
            want_library(bundle, request);
}

/* Only the newest version of each family is reported, since a fix for that is a fix for all. */
static void hold_to_ceilings(const struct selection *selection, const struct module *module,
                             const struct profile *profile)
{
    struct arena *arena = &selection->process->arena;
    struct object *object = module->object;
    struct map newest = {0};
    list_each (version, object->versions.needed)
        if (!(version->flags & VER_FLG_WEAK) && is_supplied_name(selection, version->library))
            note_newest(arena, &newest, version->name);
    list_each (version, object->versions.needed) {
        struct version_answer has =
            platform_has_version(&selection->bundle->platform, object->machine, version->name);
        if (has.answer != ANSWER_NO ||
            !same_text(version->name, newest_like(arena, &newest, version->name)))
            continue;
        const char *symbol = first_user_of_version(object, version);
        add_fault(selection->bundle, module->public.path, has.advice,
                  "needs version %s%s%s, but %s stops at %s", version->name, symbol ? " for " : "",
                  symbol ? symbol : "", profile->name, has.ceiling);
    }
}

static void hold_to_profile(const struct selection *selection, const struct module *module,
                            const struct profile *profile)
{
    struct bundle *bundle = selection->bundle;
    struct eltool_process *process = selection->process;
    const char *libc = process->traits->libc_name;
    if (!ceilings_for(profile, module->object->machine) ||
        is_for_musl(profile) != same_text(libc, "musl")) {
        add_fault(bundle, process->program->public.path, "choose another profile",
                  "is built for %s with %s, which %s does not cover",
                  process->loader->machine->name, libc, profile->name);
        return;
    }
    hold_to_ceilings(selection, module, profile);
    barred_list imports = barred_imports(profile, module->object, &process->arena);
    list_each (import, imports)
        if (is_supplied_name(selection, import->library))
            add_fault(bundle, module->public.path, "do without it",
                      "uses %s of %s, which %s does not promise", import->symbol, import->library,
                      profile->name);
}

static void take_from(struct bundle *bundle, const struct scenario *scenario,
                      struct eltool_process *process, request_list requests)
{
    struct selection selection = select_all(bundle, process);
    take_loader(&selection);
    if (bundle->options.relocatable)
        take_into_folder(&selection, requests);
    else
        take_into_root(&selection, requests);
    bool has_symbols = process->info.kind != ELTOOL_KIND_STATIC_PROGRAM && open_scopes(process);
    list_each (module, selection.modules) {
        if (!has_symbols || (scenario->host_modules && !(*module)->load->by_dlopen))
            continue;
        struct item *copy = bundle->options.relocatable ? copy_of(bundle, *module) : NULL;
        if (copy)
            copy->is_loaded = true;
        take_libc_settings(&selection, *module);
        list_each (profile, bundle->platform.tags.profiles)
            hold_to_profile(&selection, *module, profile);
        collect_hints(&selection, *module);
        collect_named_paths(&selection, *module);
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
