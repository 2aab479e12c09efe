/* The programs and scripts that the user names. */

#include "bundle/paths.h"
#include "bundle/relocatable.h"
#include "bundle/scenario.h"
#include "bundle/steps.h"
#include "bundle/take.h"
#include "elf/script.h"

enum {
    MOST_NESTED_SCRIPTS = 8
};

static void add_program(struct bundle *bundle, struct item *item, unsigned depth);

/* This machine's PATH says nothing of the PATH that the bundle will have. */
static const char *find_command(struct bundle *bundle, const char *name)
{
    const struct root *root = &bundle->source->root;
    const struct image_settings *image = image_of_root(root);
    const char *list = image ? image_variable(image, "PATH") : NULL;
    text_list folders = split_text(&bundle->arena, list ? list : USUAL_PATH, ":", false);
    if (strchr(name, '/'))
        return name;
    list_each (folder, folders) {
        struct found found;
        const char *path = path_in(&bundle->arena, *folder, name);
        if (!root_find(root, root_join(root, &bundle->arena, path), &found) &&
            S_ISREG(found.file.status.mode) && found.file.status.mode & S_IXUSR)
            return path;
    }
    return NULL;
}

static void take_interpreter(struct bundle *bundle, const struct item *script, const char *name,
                             const char *path, unsigned depth)
{
    struct purpose purpose = {.reason = text_of(bundle, "runs %s", base_name(script->path))};
    struct item *item =
        path && *path == '/'
            ? take_path(bundle, root_join(&bundle->source->root, &bundle->arena, path), purpose)
            : NULL;
    if (item)
        add_program(bundle, item, depth + 1);
    else if (strchr(name, '\r'))
        add_fault(bundle, script->source, "give it Unix line ends",
                  "is a script for %s, whose name ends in a carriage return", name);
    else if (path && *path != '/')
        add_fault(bundle, script->source, "give that an absolute path",
                  "is a script for %s, which depends on the working directory", name);
    else
        add_fault(bundle, script->source, "install that, or correct the first line",
                  "is a script for %s, which %s", name,
                  path ? "is not there" : "is in no folder of the usual PATH");
}

static void require_executable(struct bundle *bundle, const struct item *item)
{
    if (!(item->mode & S_IXUSR))
        add_fault(bundle, item->source, "chmod +x it", "may not be executed");
}

static void add_script(struct bundle *bundle, const struct item *item, struct script script,
                       unsigned depth)
{
    const char *command = command_of_env(script, &bundle->arena);
    require_executable(bundle, item);
    if (bundle->options.relocatable) {
        add_hint(bundle, command ? command : script.interpreter, "runs %s", base_name(item->path));
        return;
    }
    if (depth == MOST_NESTED_SCRIPTS) {
        add_fault(bundle, item->source, "end the chain with a program",
                  "is among scripts that run each other in a circle");
        return;
    }
    take_interpreter(bundle, item, script.interpreter, script.interpreter, depth);
    if (command && is_sound(bundle))
        take_interpreter(bundle, item, command, find_command(bundle, command), depth);
    else if (same_text(base_name(script.interpreter), "env") && script.argument && !command)
        add_warning(bundle, item->source, "name that program too",
                    "has env run '%s', which is not followed", script.argument);
}

static void add_program(struct bundle *bundle, struct item *item, unsigned depth)
{
    struct script script = read_script(&item->original, &bundle->arena);
    if (script.interpreter) {
        add_script(bundle, item, script, depth);
    } else if (!item->is_program) {
        item->is_program = true;
        list_add(&bundle->arena, &bundle->programs, item);
    }
}

static struct item *take_at_own_path(struct bundle *bundle, const char *typed,
                                     const struct file *file)
{
    take_typed_way(bundle, typed, NULL);
    return add_file_item(bundle, own_path(bundle, file->path), file, (struct purpose){0});
}

static void take_program(struct bundle *bundle, const char *path)
{
    struct file file;
    struct extent extent;
    if (!find_named(bundle, path, &file))
        return;
    if (S_ISDIR(file.status.mode)) {
        (void)fail(&bundle->failure, ELTOOL_WRONG_KIND, path,
                   "is a folder; name its programs, and give it to --add");
        return;
    }
    if (!file_open(&file, &extent, &bundle->failure))
        return;
    file_close(extent);
    struct item *item = bundle->options.relocatable ? place_program(bundle, base_name(path), &file)
                                                    : take_at_own_path(bundle, path, &file);
    if (!item)
        return;
    item->reason = "named";
    add_program(bundle, item, 0);
}

void take_programs(struct bundle *bundle)
{
    for (const char *const *path = bundle->options.programs; *path && !has_failed(bundle); path++)
        take_program(bundle, *path);
}

static bool program_starts(struct bundle *bundle, const struct item *item,
                           struct eltool_process *process)
{
    struct selection selection = {bundle, .process = process};
    if (process->info.kind == ELTOOL_KIND_LIBRARY && !process->program->object->interpreter)
        return fail(&bundle->failure, ELTOOL_WRONG_KIND, item->source,
                    "is a library; name the program that opens it, and give this to --add");
    require_executable(bundle, item);
    if (!judge_last_load(&selection, ELTOOL_BUNDLE_FAULT))
        return false;
    judge_symbols(&selection);
    return true;
}

void add_program_scenarios(struct bundle *bundle)
{
    list_each (item, bundle->programs) {
        struct scenario scenario = {.program = *item};
        struct eltool_process *process =
            has_failed(bundle) ? NULL : replay(bundle, bundle->source, &scenario);
        bool starts = process && !process_failed(process) && program_starts(bundle, *item, process);
        if (starts)
            note_start(&scenario, process);
        end_replay(bundle, process);
        if (!starts)
            continue;
        add_runtime_calls(bundle, &scenario);
        list_add(&bundle->arena, &bundle->scenarios, scenario);
    }
}
