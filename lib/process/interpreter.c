/* The loader itself, which the kernel maps beside the program. */
#include "process/modules.h"
#include "process/search.h"
#include "system/running.h"

static void report_interpreter(struct eltool_process *process, struct module *module)
{
    const struct binary *binary = process->loader->file.binary;
    const struct object *program = process->program->object;
    struct reason refusal = binary ? why_unusable(binary) : (struct reason){0};
    if (process->loader->is_stub)
        refusal = (struct reason){.text = "is a static program, which stands in for a loader"};
    if (binary && !refusal.text)
        refusal = why_foreign(process, binary);
    module->opened_as = process->loader->file.path;
    /* A library does not choose its loader, so its answer is only less sure. */
    bool fatal = program->kind == ELTOOL_KIND_PROGRAM && program->interpreter;
    add_problem(process, (struct problem){.kind = refusal.text ? ELTOOL_PROBLEM_BAD_LIBRARY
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

/* A tree that was unpacked without any modes says nothing about the real modes. */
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

static void check_own_search_path(struct eltool_process *process, struct module *interpreter)
{
    const struct dynamic *dynamic = &interpreter->object->dynamic;
    if (process->traits->refuses_own_search_path && (dynamic->rpath || dynamic->runpath))
        add_start_up_problem(
            process, process->program, "DT_RUNPATH",
            "restore the loader, and leave it out when you set search paths",
            say(process,
                "has the interpreter %s, which aborts because it has been given a search path",
                interpreter->public.path));
}

static void add_mapped_interpreter(struct eltool_process *process, struct module *module,
                                   const char *path)
{
    if (!process->running->interpreter) {
        (void)fail(&process->failure, ELTOOL_MALFORMED, NULL,
                   "process %d does not have its loader in its list of loaded objects",
                   process->running->procfs.pid);
        return;
    }
    module->public.found_by = ELTOOL_FOUND_BY_INTERPRETER;
    attach_mapped(process, module, process->running->interpreter);
    map_add(&process->arena, &process->by_name, path, module);
}

void add_interpreter(struct eltool_process *process)
{
    const struct loader *loader = process->loader;
    if (loader->file.binary && same_file(loader->file.binary->id, process->program->binary->id)) {
        process->interpreter = process->program;
        return;
    }
    struct module *module = new_module(process, loader->name, NULL, ELTOOL_NEED_INTERPRETER);
    if (!(process->interpreter = module))
        return;
    const char *path = root_join(&process->target->root, &process->arena, loader->name);
    if (process->running) {
        add_mapped_interpreter(process, module, path);
        return;
    }
    if (!loader_object(loader)) {
        if (process->program->object->interpreter || process->program->object->dynamic.needs.count)
            report_interpreter(process, module);
        return;
    }
    module->public.found_by = ELTOOL_FOUND_BY_INTERPRETER;
    check_interpreter_mode(process);
    attach_binary(process, module, &loader->file, path);
    map_add(&process->arena, &process->by_name, path, module);
    check_own_search_path(process, module);
}
