/* The steps that make a bundle, and its public record. */
#include <errno.h>

#include "base/lists.h"
#include "bundle/stage.h"
#include "bundle/steps.h"
#include "bundle/take.h"

static bool read_settings(struct bundle *bundle)
{
    const struct eltool_bundle_options *options = &bundle->options;
    struct eltool_error *error = &bundle->failure;
    if (!options->programs || !*options->programs)
        return fail(error, ELTOOL_INVALID, NULL, "a bundle needs a program");
    if (options->profile && !options->relocatable)
        return fail(
            error, ELTOOL_INVALID, NULL,
            "a profile is for a relocatable folder, for a root has no other target than itself");
    bundle->platform.has_libc = options->relocatable;
    for (const char *const *list = options->provided; list && *list; list++) {
        text_list globs = {0};
        if (!split_libraries(&bundle->arena, *list, &globs, error))
            return false;
        if (!globs.count && !has_failed(bundle))
            return fail(error, ELTOOL_INVALID, NULL, "provided needs a value");
        list_each (glob, globs)
            list_add(&bundle->arena, &bundle->platform.provided, *glob);
    }
    return !options->profile ||
           set_profile(&bundle->platform, &bundle->arena, options->profile, error);
}

static void list_files(struct bundle *bundle, item_list items)
{
    const struct eltool_bundle_file **last = &bundle->public.files;
    list_each (each, items) {
        const struct item *item = *each;
        struct eltool_bundle_file *file =
            S_ISDIR(item->mode) ? NULL : arena_new(&bundle->arena, struct eltool_bundle_file, 1);
        if (!file)
            continue;
        const char *path = bundle->options.relocatable ? name_in_output(bundle, item) : item->path;
        const char *reason =
            item->is_edited ? text_of(bundle, "%s; edited", item->reason) : item->reason;
        *file = (struct eltool_bundle_file){NULL, path, item->source, reason};
        *last = file;
        last = &file->next;
        if (item->inode == item)
            bundle->public.size += item->contents.status.size;
    }
}

static void take_steps(struct bundle *bundle)
{
    static void (*const steps[])(struct bundle *) = {
        start_items,          take_added,        take_programs,        add_program_scenarios,
        add_plugin_scenarios, take_libraries,    warn_of_unused_globs, finish_hints,
        hint_at_named_paths,  make_search_lists, edit_copies,          prove,
    };
    for (size_t i = 0; i < COUNT_OF(steps) && is_sound(bundle); i++)
        steps[i](bundle);
    if (!is_sound(bundle))
        return;
    item_list items = written_items(bundle);
    list_files(bundle, items);
    if (bundle->options.output && !has_failed(bundle))
        write_output(bundle, items);
}

struct eltool_bundle *eltool_bundle_make(struct eltool_target *target,
                                         const struct eltool_bundle_options *options,
                                         struct eltool_error *error)
{
    struct bundle *bundle = arena_bootstrap(sizeof *bundle);
    if (!bundle) {
        set_system_error(error, NULL, ENOMEM);
        return NULL;
    }
    bundle->source = target;
    bundle->public.loads = true;
    bundle->last_note = &bundle->public.notes;
    if (read_options(&bundle->options, sizeof bundle->options, options, &bundle->failure) &&
        read_settings(bundle) && (!bundle->options.output || claim_output(bundle)))
        take_steps(bundle);
    remove_stage(bundle);
    if (arena_held(&bundle->arena, NULL, &bundle->failure) && !has_failed(bundle))
        return &bundle->public;
    copy_error(error, &bundle->failure);
    arena_release(&bundle->arena);
    return NULL;
}

void eltool_bundle_close(struct eltool_bundle *record)
{
    if (record)
        arena_release(
            &((struct bundle *)((char *)record - offsetof(struct bundle, public)))->arena);
}
