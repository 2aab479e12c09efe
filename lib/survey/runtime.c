/*
 * What a process probably opens as it runs. Each guess is loaded into a second process, so that the
 * search is the opener's own, and what it needs and opens in turn comes with it.
 */
#include "elf/linkage.h"
#include "elf/mentions.h"
#include "process/build.h"
#include "process/load.h"
#include "process/lookup.h"
#include "process/search.h"
#include "process/tokens.h"
#include "survey/libc_parts.h"

enum {
    MOST_STEPS_UP = 3, /* from a launcher in bin/ or lib/amd64/jli/ to its home */
    MOST_MATCHES = 1024
};

struct prediction {
    struct eltool_process *process;
    struct map missed; /* names that have a row without a path */
    eltool_runtime_visitor *visit;
    void *data;

    struct module *opener;
    enum eltool_evidence evidence;
};

static void tell(struct prediction *prediction, const char *name, const struct module *module,
                 const struct module *needer)
{
    struct eltool_process *process = prediction->process;
    const struct eltool_object *object = &module->public;
    bool is_new = object->path || map_add(&process->arena, &prediction->missed, name, prediction);
    if (is_new && !process_failed(process))
        prediction->visit(&(struct eltool_runtime){name, object->path, object->found_by,
                                                   needer->public.path, prediction->evidence},
                          prediction->data);
}

/* A new name has a row even if it leads to a file that is loaded. */
static void open_library(struct prediction *prediction, struct module *opener, const char *name)
{
    struct eltool_process *process = prediction->process;
    const struct module *module = TAILQ_LAST(&process->queue, module_queue);
    if (process->rules->find_loaded(process, name))
        return;
    name = arena_text(&process->arena, name);
    const struct module *root = dlopen_from(process, opener, name);
    if (root && (root->load == last_load(process) || !strchr(name, '/')))
        tell(prediction, name, root, opener);
    while (root && (module = TAILQ_NEXT(module, order)))
        if (module != root)
            tell(prediction, module->public.name, module, module_of(module->public.needed_by));
}

static void open_optional(const struct eltool_optional *optional, void *data)
{
    struct prediction *prediction = data;
    open_library(prediction, prediction->opener, optional->name);
}

/* Each folder's subfolders that fit a part of a pattern, in which %s stands for any one. */
static text_list step_down(struct eltool_process *process, text_list folders, const char *part)
{
    text_list paths = {0};
    list_each (folder, folders) {
        text_list names = {0};
        if (strchr(part, '%'))
            names = root_names(&process->target->root, &process->arena, *folder, "[!.]*");
        else
            list_add(&process->arena, &names, part);
        list_each (name, names)
            if (paths.count < MOST_MATCHES)
                list_add(&process->arena, &paths, arena_join(&process->arena, *folder, "/", *name));
    }
    return paths;
}

/* Says whether the folders of a mention, taken from this home, lead to any such file. */
static bool open_under(struct prediction *prediction, const char *home, text_list parts,
                       const char *name)
{
    struct eltool_process *process = prediction->process;
    const struct root *root = &process->target->root;
    text_list paths = {0};
    struct found found;
    bool any = false;
    list_add(&process->arena, &paths, home);
    list_each (part, parts)
        paths = step_down(process, paths, *part);
    paths = step_down(process, paths, name);
    list_each (path, paths) {
        if (root_find_real(root, *path, &found) || !S_ISREG(found.file.status.mode))
            continue;
        open_library(prediction, prediction->opener, root_strip(root, found.file.path));
        any = true;
    }
    return any;
}

/* What stands before the first slash of %s/lib/libjvm.so is taken for the product's home. */
static bool open_by_pattern(struct prediction *prediction, const struct mention *mention)
{
    struct eltool_process *process = prediction->process;
    const char *start = mention->path + (*mention->path == '%' ? strcspn(mention->path, "/") : 0);
    size_t length = start < mention->name ? (size_t)(mention->name - start) : 0;
    text_list parts =
        split_text(&process->arena, arena_copy(&process->arena, start, length), "/", false);
    const char *home = module_origin(process, prediction->opener);
    for (int steps = 0; home && steps <= MOST_STEPS_UP; steps++) {
        if (open_under(prediction, home, parts, mention->name))
            return true;
        home = arena_join(&process->arena, home, "/", "..");
    }
    return false;
}

static void open_mentioned(struct prediction *prediction, const struct mention *mention)
{
    struct eltool_process *process = prediction->process;
    bool is_literal = !strchr(mention->path, '%');
    bool is_as_it_stands =
        mention->name == mention->path ||
        (is_literal && find_for_dlopen(process, prediction->opener, mention->path).path);
    if (is_as_it_stands || !open_by_pattern(prediction, mention))
        open_library(prediction, prediction->opener, is_literal ? mention->path : mention->name);
}

static void open_mentions(struct prediction *prediction)
{
    struct eltool_process *process = prediction->process;
    struct object *object = prediction->opener->object;
    mention_list mentions = {0};
    if (!object_opens_with(object) ||
        !read_mentions(object, &process->arena, &mentions, &process->failure))
        return;
    list_each (mention, mentions)
        if (!same_text((*mention)->name, object->dynamic.soname) && !process_failed(process))
            open_mentioned(prediction, *mention);
}

static void open_for(struct prediction *prediction, struct module *module)
{
    struct eltool_process *process = prediction->process;
    struct eltool_error error;
    prediction->opener = module;
    prediction->evidence = ELTOOL_EVIDENCE_NOTE;
    if (!eltool_process_optionals(process, &module->public, open_optional, prediction, &error))
        fail_process(process, &error);
    if (!open_scopes(process))
        return;
    prediction->evidence = ELTOOL_EVIDENCE_LIBC;
    libc_part_list parts = libc_parts_for(process, module);
    list_each (part, parts)
        open_library(prediction, part->opener, part->name);
    prediction->evidence = ELTOOL_EVIDENCE_NAME;
    open_mentions(prediction);
}

bool eltool_process_runtime(struct eltool_process *original, eltool_runtime_visitor *visit,
                            void *data, struct eltool_error *error)
{
    const char *path = original->file->public.name;
    if (original->info.kind == ELTOOL_KIND_STATIC_PROGRAM)
        return true;
    struct eltool_process *process = build_process(original->target, path);
    struct prediction prediction = {.process = process, .visit = visit, .data = data};
    if (!process)
        return fail_memory(error, path);
    for (size_t i = 0; i < process->modules.count && !process_failed(process); i++)
        open_for(&prediction, process->modules.items[i]);
    bool answered = process_answered(process, error);
    eltool_process_close(process);
    return answered;
}
