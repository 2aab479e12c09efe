/*
 * Building a process. The program starts, with its preloads and libraries. If it is a host, it
 * then opens the file, which loads in the same way on top of what is there.
 */
#include "loader/process.h"

#include <errno.h>

#include "loader/rules.h"

bool process_sound(const struct eltool_process *process, struct eltool_error *error)
{
    const char *path = process->file ? process->file->public.name : NULL;
    if (process->failure.status) {
        copy_error(error, &process->failure);
        return false;
    }
    return arena_held(&process->arena, path, error) &&
           arena_held(&process->target->known.arena, path, error);
}

void add_problem(struct eltool_process *process, struct problem problem)
{
    list_add(&process->arena, &process->problems, problem);
    process->info.loads &= !problem.fatal;
}

/* A program is used once, so the file is not remembered. The host is used for every file. */
static bool read_named(struct eltool_process *process, const char *path, bool remember,
                       struct candidate *file)
{
    struct eltool_error *error = &process->failure;
    char resolved[PATH_MAX];
    struct eltool_target *target = process->target;
    struct found_file found;
    if (!find_typed_file(&target->root, path, resolved, &found, error) ||
        (remember && !target_probe(target, resolved, false, file, error)))
        return false;
    struct binary *binary = target_known_binary(target, file_id_of(&found.status));
    if (!binary || !binary->object) {
        binary = &process->own_binaries[remember];
        struct eltool_error cause;
        if (!read_binary(target, binary, &found, true, &cause))
            copy_error(error, &cause);
    }
    ensure_closed(&found);
    /* A known binary has the path by which it was first opened, which may be another link. */
    *file = (struct candidate){.path = arena_text(&process->arena, resolved), .binary = binary};
    return binary->object && object_is_loadable(binary->object, error);
}

/* Under a root the folder is resolved, so that the typed `..` is not taken for the target's. */
static const char *path_as_opened(struct eltool_process *process, const char *path)
{
    const struct root *root = &process->target->root;
    char folder[PATH_MAX];
    const char *name = base_name(path);
    if (!root->length ||
        root_resolve_typed(root, say(process, "%.*s.", (int)(name - path), path), folder) != 0)
        return path;
    return say(process, "%s/%s", folder, name);
}

static struct module *add_named(struct eltool_process *process, const char *path,
                                const struct candidate *file)
{
    path = arena_text(&process->arena, path);
    struct module *module = new_module(process, path, NULL, ELTOOL_NEED_NEEDED);
    if (!module)
        return NULL;
    attach_binary(process, module, file->path, path_as_opened(process, path), file->binary);
    place_module(process, module);
    return module;
}

static void report_interpreter(struct eltool_process *process, struct module *module)
{
    const struct binary *binary = process->loader->file.binary;
    const struct object *program = process->program->object;
    const char *refusal = binary ? why_unusable(process, binary) : NULL;
    if (binary && !refusal)
        refusal = why_foreign(process, binary);
    module->opened_as = process->loader->file.path;
    /* A library does not choose its loader, so its answer is only less sure. */
    bool fatal = program->kind == ELTOOL_KIND_PROGRAM && program->interpreter;
    add_problem(process, (struct problem){.kind = refusal ? ELTOOL_PROBLEM_BAD_LIBRARY
                                                          : ELTOOL_PROBLEM_MISSING_LIBRARY,
                                          .fatal = fatal,
                                          .object = process->program,
                                          .library = module,
                                          .subject = module->public.name,
                                          .refusal = refusal});
    if (fatal) {
        module->public.needed_by = &process->program->public;
        add_need(process, process->program, module->public.name, ELTOOL_NEED_INTERPRETER, module);
        place_module(process, module);
    }
}

/* A tree that was unpacked without any modes says nothing about the real ones. */
static void check_interpreter_mode(struct eltool_process *process)
{
    struct module *program = process->program;
    mode_t executable = S_IXUSR | S_IXGRP | S_IXOTH;
    if (process->loader->file.binary->mode & executable ||
        program->object->kind != ELTOOL_KIND_PROGRAM || !(program->binary->mode & executable))
        return;
    add_problem(process,
                (struct problem){
                    .kind = ELTOOL_PROBLEM_BAD_LIBRARY,
                    .fatal = true,
                    .object = program,
                    .library = program,
                    .subject = process->loader->name,
                    .message = say(process, "needs the interpreter %s, which may not be executed",
                                   process->loader->file.path),
                    .advice = "chmod +x the interpreter"});
}

static void add_interpreter(struct eltool_process *process)
{
    const struct loader *loader = process->loader;
    if (loader->file.binary && same_file(loader->file.binary->id, process->program->binary->id)) {
        process->interpreter = process->program;
        return;
    }
    struct module *module = new_module(process, loader->name, NULL, ELTOOL_NEED_INTERPRETER);
    if (!(process->interpreter = module))
        return;
    if (!loader_object(loader)) {
        if (process->program->object->interpreter || process->program->object->dynamic.needs.count)
            report_interpreter(process, module);
        return;
    }
    const char *path = root_join(&process->target->root, &process->arena, loader->name);
    module->public.found_by = ELTOOL_FOUND_BY_INTERPRETER;
    check_interpreter_mode(process);
    attach_binary(process, module, loader->file.path, path, loader->file.binary);
    map_add(&process->arena, &process->by_name, path, module);
}

/* Takes the modules that were just loaded into the scope. */
static void settle(struct eltool_process *process, size_t first_loaded)
{
    size_t first = process->scope.count;
    struct module *module;
    list_reserve(&process->arena, &process->scope, process->loaded.count);
    TAILQ_FOREACH(module, &process->queue, order)
    {
        if (module->object && !module->public.in_host)
            list_add(&process->arena, &process->scope, module);
    }
    if (process_failed(process))
        return;
    check_demands(process, first);
    number_tls_modules(process, first_loaded);
}

void order_process(struct eltool_process *process)
{
    size_t first = process->ordered_count;
    module_list fresh = {process->scope.items + first, process->scope.count - first, 0};
    process->ordered_count = process->scope.count;
    if (fresh.count && !process_failed(process))
        process->loader->rules->order(
            process, process->opening_plugin ? process->file : process->program, fresh);
}

static void start_program(struct eltool_process *process, const char *path,
                          const struct candidate *file)
{
    const struct binary *binary = file->binary;
    process->loader = loader_for(process->target, binary->object, &process->failure);
    if (!process->loader || !(process->program = add_named(process, path, file)))
        return;
    if (binary->object->kind != ELTOOL_KIND_STATIC_PROGRAM) {
        add_interpreter(process);
        process->loader->rules->read_paths(process, NULL);
        load_preloads(process);
        load_dependencies(process);
    }
    settle(process, 0);
    process->loader->rules->place_tls(process);
}

static void open_plugin(struct eltool_process *process, const char *path,
                        const struct candidate *file)
{
    const char *refusal = NULL;
    size_t first_loaded = process->loaded.count;
    struct module *module;
    TAILQ_FOREACH(module, &process->queue, order)
    {
        module->public.in_host = true;
    }
    order_process(process);
    process->host_count = process->scope.count;
    process->opening_plugin = true;
    process->info.host = &process->program->public;
    if ((process->file = loaded_as(process, file->binary)))
        return;
    process->loader->rules->judge(process, file, &refusal);
    if (!(module = process->file = add_named(process, path, file)))
        return;
    module->parent = process->program;
    map_add_bytes(&process->arena, &process->by_file, &file->binary->id, sizeof file->binary->id,
                  module);
    if (refusal) {
        add_problem(process, (struct problem){.kind = ELTOOL_PROBLEM_BAD_LIBRARY,
                                              .fatal = true,
                                              .object = process->program,
                                              .library = module,
                                              .subject = module->public.name,
                                              .refusal = refusal});
        return;
    }
    load_dependencies(process);
    settle(process, first_loaded);
    /* Only the relocations show whether the spare static TLS is enough. */
    if (process->info.loads && process->tls.modules > process->tls.startup_modules)
        bind_process(process);
}

static void publish_order(struct eltool_process *process)
{
    const struct eltool_object **link = &process->info.objects;
    struct module *module;
    TAILQ_FOREACH(module, &process->queue, order)
    {
        module->public.index = process->info.object_count++;
        *link = &module->public;
        link = &module->public.next;
    }
    process->info.file = public_of(process->file);
}

static void build(struct eltool_process *process, const char *path)
{
    const char *host = process->target->host;
    struct candidate file, program;
    if (!read_named(process, path, false, &file))
        return;
    if (host && !read_named(process, host, true, &program)) {
        /* A bad host must not pass for a file that is merely not ELF. */
        if (process->failure.status == ELTOOL_WRONG_KIND)
            process->failure.status = ELTOOL_INVALID;
        return;
    }
    process->info.kind = file.binary->object->kind;
    /* A tree of plugins may hold programs too, which are not opened by the host but run. */
    bool hosted = host && process->info.kind == ELTOOL_KIND_LIBRARY;
    if (hosted && program.binary->object->kind == ELTOOL_KIND_STATIC_PROGRAM) {
        (void)fail(&process->failure, ELTOOL_UNSUPPORTED, host,
                   "is linked statically, and dlopen from such a program is not modelled");
        return;
    }
    start_program(process, hosted ? host : path, hosted ? &program : &file);
    if (!hosted)
        process->file = process->program;
    else if (!process_failed(process))
        open_plugin(process, path, &file);
    publish_order(process);
}

struct eltool_process *eltool_process_open(struct eltool_target *target, const char *path,
                                           struct eltool_error *error)
{
    target_forget_if_full(target);
    struct eltool_process *process = arena_bootstrap(sizeof *process);
    if (!process) {
        set_system_error(error, path, ENOMEM);
        return NULL;
    }
    process->target = target;
    process->earlier_root_steps = *target->root.steps;
    process->info.loads = true;
    target->open_processes++;
    TAILQ_INIT(&process->queue);
    build(process, path);
    if (process_sound(process, error))
        return process;
    eltool_process_close(process);
    return NULL;
}

void eltool_process_close(struct eltool_process *process)
{
    if (!process)
        return;
    process->target->open_processes--;
    for (size_t i = 0; i < COUNT_OF(process->own_binaries); i++)
        object_close(process->own_binaries[i].object);
    arena_release(&process->arena);
}

const struct eltool_process_info *eltool_process_info(const struct eltool_process *process)
{
    return &process->info;
}
